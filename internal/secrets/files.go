package secrets

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileSize bounds a file that is read for its secrets.
const MaxFileSize = 1 << 20

// A Kind says what a file's name tells about its contents.
type Kind int

const (
	// Ordinary files are not read.
	Ordinary Kind = iota
	// Settings may have a secret under a key such as "password". They count only if git ignores them.
	Settings
	// Credentials hold little but secrets. They count only if git ignores them.
	Credentials
	// Variables are .env and its kin. They count whatever git does with them.
	Variables
)

var (
	variablesFile   = regexp.MustCompile(`^\.env([._-].*)?$|.\.env(\.local)?$|^\.(envrc|flaskenv|dev\.vars)$`)
	templateFile    = regexp.MustCompile(`[._-](example|sample|template|tpl|dist|defaults?|schema)([._-]|$)`)
	credentialsFile = regexp.MustCompile(`^([._](netrc|pgpass)|\.git-credentials|id_(rsa|dsa|ecdsa|ed25519))$|\.(pem|key|tfvars)$|` +
		`(^|[._-])(secrets?|credentials?|tokens?|passwords?|api[_-]?keys?)(\.(json|ya?ml|toml|ini|cfg|conf|txt|properties|sh))?$`)
	settingsFile = regexp.MustCompile(`\.(json|ya?ml|toml|ini|cfg|conf|properties)$|^\.(npmrc|yarnrc|pypirc)$|` +
		`(^|[._-])(secrets?|credentials?|local|settings|config)([._-]\w+)?\.(py|rb|[cm]?[jt]s)$`)
	secretKey = regexp.MustCompile(`(?i)(pass(word|wd|phrase)?|pwd|secret|token|auth|credentials?|(api|access|private|secret|signing|encryption)[_.-]?key|[_.-]key(_base)?|dsn)$`)
	// credentialsFolder matches the path of a file with any name, such as secrets/database.
	credentialsFolder = regexp.MustCompile(`(?i)(^|/)\.?(secrets|credentials)/[^/.]+(\.txt)?$`)
)

// KindOf goes by a file's slash path alone.
func KindOf(name string) Kind {
	switch base := strings.ToLower(path.Base(name)); {
	case templateFile.MatchString(base):
		return Ordinary
	case variablesFile.MatchString(base):
		return Variables
	case credentialsFile.MatchString(base), credentialsFolder.MatchString(name):
		return Credentials
	case settingsFile.MatchString(base):
		return Settings
	}
	return Ordinary
}

// assignment matches a key with its value in the formats of .env, INI, TOML, YAML, JSON and .netrc. It is generous on
// purpose: a parser for one format would give up on a line that the tests' own loader reads or prints.
var assignment = regexp.MustCompile(`(?:["']?([\w.-]+)["']?[ \t]*(?:=|:[ \t]|:\B)|\b(password)[ \t])[ \t]*` +
	`(?:"((?:[^"\\]|\\(?s:.))*)"\B|'([^']*)'\B|((?:[^\s{]|\{[^\s"'{}]).*))`)

var (
	jsonMember      = regexp.MustCompile(`"[\w.-]+"\s*:`)
	trailingComment = regexp.MustCompile(`\s+#.*|[,;]$`)
	escapes         = strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\\`, `\`, `\$`, "$", `\t`, "\t")
	// bareToken is a line of a key file, or a file that holds one token and nothing else.
	bareToken = regexp.MustCompile(`(?m)^[ \t]*([^\s=#\[-][^\s=]*[^\s=:]=*)[ \t]*$`)
	// versionRange matches what a lock file has for a package such as path-key.
	versionRange = regexp.MustCompile(`^([\^~<>=| ]*\d{1,3}\.\d{1,3}\.\d{1,3}(-(alpha|beta|rc)[.\d]*)?)+$`)
	withLogin    = regexp.MustCompile(`://[^/@:\s]*:[^/\s]+@`)
)

// InFile returns the secrets in a file of this name.
func InFile(name string, contents []byte) (values []Value) {
	kind := KindOf(name)
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), contents)
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded))
	if strings.EqualFold(path.Ext(name), ".json") {
		// A value with no quotes is taken to the end of its line, so each member needs a line of its own.
		text = jsonMember.ReplaceAllString(text, "\n$0")
	}
	for _, found := range assignment.FindAllStringSubmatch(text, -1) {
		key, quoted, bare := found[1]+found[2], found[3]+found[4], strings.TrimSpace(found[5])
		if kind == Settings && (!secretKey.MatchString(key) || versionRange.MatchString(quoted+bare)) && !withLogin.MatchString(quoted+bare) {
			continue
		}
		// A loader may or may not take a # for the start of a comment.
		uncommented, _, _ := strings.Cut(bare, "#")
		for _, spelling := range []string{escapes.Replace(quoted), quoted, trailingComment.ReplaceAllString(bare, ""), strings.TrimSpace(uncommented)} {
			values = append(values, Value{key, spelling})
		}
	}
	if kind != Settings {
		for _, found := range bareToken.FindAllStringSubmatch(text, -1) {
			values = append(values, Value{path.Base(name), found[1]})
		}
	}
	return slices.DeleteFunc(values, isTrivial)
}

// InVariables returns the values of variables that are given as NAME=VALUE.
func InVariables(variables []string) (values []Value) {
	for _, variable := range variables {
		name, text, _ := strings.Cut(variable, "=")
		values = append(values, Value{name, text})
	}
	return slices.DeleteFunc(values, isTrivial)
}

// everyday are settings that tell nothing, and would make messages hard to read if they were masked.
var everyday = []string{
	"development", "production", "staging", "testing", "localhost", "127.0.0.1", "0.0.0.0", "default", "enabled", "disabled",
	"docker", "python", "warning", "verbose", "c.utf-8", "en_us.utf-8",
}

func isTrivial(value Value) bool {
	return len(value.Text) < Shortest || slices.Contains(everyday, strings.ToLower(value.Text))
}
