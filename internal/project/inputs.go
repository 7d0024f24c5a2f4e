package project

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"mutbox/internal/secrets"
	"mutbox/mutators"
	"mutbox/reports"
)

// maxListedInputs keeps the run's record within what a report may hold. Past it, one digest stands for all the code.
const maxListedInputs = 100_000

// allCode is the name of that one digest, as a message would call it.
const allCode = "the project's code"

var (
	// incidental files lie among the code without being read by the tests.
	incidental = Names{"*.md", "*.log", ".*", "*.bak", "*.orig", "*~"}
	// byproducts are git-ignored files and folders that a run of the tests or an installation writes anew.
	byproducts = Names{".*", "coverage", "htmlcov", "*.egg-info", "*.pyc", "tmp", "log", "logs"}
	// documents may hold examples that run as tests, wherever they lie.
	documents = Names{"*.md", "*.rst", "*.txt"}
	example   = regexp.MustCompile("(?m)^\\s*(>>> |```rust)")
)

// Inputs takes the digests of the files that verdicts rest on. isOwn knows the files that mutbox itself writes, and
// shapesResults knows the keys of its settings that count.
func (t *Tree) Inputs(globs []string, isOwn, shapesResults func(name string) bool) *reports.Inputs {
	inputs := &reports.Inputs{Globs: globs, Code: map[string]string{}, Data: map[string]string{}, Ignored: map[string]string{}}
	holdsCode, isNamed := t.codeFolders(), t.namedByCode()
	for _, name := range t.SourceFiles {
		_, isSource := mutators.LanguageOf(name)
		switch base := path.Base(name); {
		case base == "mutbox.toml", base == "pyproject.toml":
			if rest := t.lastingSettings(name, shapesResults); rest != "{}" {
				inputs.Code[name] = shortDigest([]byte(rest))
			}
		case isSource || t.IsSettings(name):
			inputs.Code[name] = t.digest(name)
		case !t.mayBeRead(name, holdsCode, isNamed):
		case isOwn(name):
			inputs.Outputs = append(inputs.Outputs, name)
		default:
			inputs.Data[name] = t.digest(name)
		}
	}
	for _, name := range t.Ignored {
		switch kind := secrets.KindOf(name); {
		case kind == secrets.Variables || kind != secrets.Ordinary && t.mayBeRead(name, holdsCode, isNamed):
			// A digest would let a reader of the report test guesses at a password.
			inputs.Ignored[name] = t.stamp(name)
		case slices.ContainsFunc(strings.Split(name, "/"), byproducts.Match) && !isNamed(path.Base(name)), !t.mayBeRead(name, holdsCode, isNamed):
		case isOwn(name):
			inputs.Outputs = append(inputs.Outputs, name)
		default:
			inputs.Ignored[name] = t.digest(name)
		}
	}
	if len(inputs.Ignored) > maxListedInputs {
		inputs.Ignored = map[string]string{"a git-ignored file": digestOfAll(inputs.Ignored)}
	}
	if len(inputs.Code)+len(inputs.Data) > maxListedInputs {
		inputs.Code, inputs.Data = map[string]string{allCode: digestOfAll(inputs.Code)}, nil
	}
	return inputs
}

func digestOfAll(digests map[string]string) string {
	var all []byte
	for _, name := range slices.Sorted(maps.Keys(digests)) {
		all = fmt.Appendf(all, "%q %s\n", name, digests[name])
	}
	return shortDigest(all)
}

// mayBeRead reports whether the tests may read a file that is neither code nor settings.
func (t *Tree) mayBeRead(name string, holdsCode map[string]bool, isNamed func(name string) bool) bool {
	base := path.Base(name)
	isData := !incidental.Match(base) && (liesAmongCode(name, holdsCode) || isNamed(name))
	if !isData && !documents.Match(base) {
		return false
	}
	raw, _ := readFile(t.Root, name, MaxSettingsSize) // one that is too large is taken for data
	return (isData || example.Match(raw)) && !reports.IsReport(bytes.NewReader(raw))
}

// namedByCode returns a test of whether some source file spells out the name of a file, or of a folder above it, between
// quotes or slashes. That finds data which lies apart from the code, as in open("data/rates.csv").
func (t *Tree) namedByCode() func(name string) bool {
	named := map[string]bool{}
	for _, name := range slices.Concat(t.SourceFiles, t.Ignored) {
		for part := range strings.SplitSeq(name, "/") {
			named[part] = false
		}
	}
	for _, name := range t.SourceFiles {
		if _, isSource := mutators.LanguageOf(name); !isSource {
			continue
		}
		raw, _ := readFile(t.Root, name, MaxSettingsSize) // one that cannot be read gets a notice where it matters
		for word := range bytes.FieldsFuncSeq(raw, func(r rune) bool { return r == '"' || r == '\'' || r == '`' || r == '/' }) {
			if seen, exists := named[string(word)]; exists && !seen {
				named[string(word)] = true
			}
		}
	}
	return func(name string) bool {
		return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return named[part] })
	}
}

// IsSettings reports whether a file is a manifest, or the settings of a test runner.
func (t *Tree) IsSettings(name string) bool {
	return slices.Contains([]string{".toml", ".ini", ".cfg"}, path.Ext(name)) ||
		slices.ContainsFunc(t.layouts, func(l *layout) bool { return l.SettingsFiles != nil && l.SettingsFiles.MatchString(name) })
}

// codeFolders is true for each folder with source files in or below it, but false for a package's own folder, where
// logs and reports collect.
func (t *Tree) codeFolders() map[string]bool {
	holdsCode := map[string]bool{".": false}
	for _, packages := range t.Packages {
		for _, p := range packages {
			holdsCode[p.Dir] = false
		}
	}
	for _, name := range t.SourceFiles {
		if _, isSource := mutators.LanguageOf(name); !isSource {
			continue
		}
		for dir := path.Dir(name); ; dir = path.Dir(dir) {
			if _, known := holdsCode[dir]; known {
				break
			}
			holdsCode[dir] = true
		}
	}
	return holdsCode
}

// testData are the usual names of folders that hold what tests read, and may hold no source file.
var testData = Names{"test", "tests", "spec", "testdata", "test[-_]data", "*fixtures*", "*snapshots*"}

func liesAmongCode(name string, holdsCode map[string]bool) bool {
	for dir := path.Dir(name); ; dir = path.Dir(dir) {
		if holds, known := holdsCode[dir]; known || testData.Match(path.Base(dir)) {
			return holds || !known
		}
	}
}

// digest is the same whichever line ends the checkout has. A file that is too large to read counts by its size,
// and by its time too if git ignores it.
func (t *Tree) digest(name string) string {
	raw, err := readFile(t.Root, name, MaxSettingsSize)
	if err != nil && t.isIgnored(name) {
		return t.stamp(name)
	} else if err != nil {
		if info, err := os.Lstat(filepath.Join(t.Root, name)); err == nil {
			raw = fmt.Append(nil, info.Size())
		}
	}
	return shortDigest(bytes.ReplaceAll(raw, []byte("\r\n"), []byte("\n")))
}

// stamp changes whenever a file is written, and says nothing of its contents.
func (t *Tree) stamp(name string) string {
	var written []byte
	if info, err := os.Stat(filepath.Join(t.Root, name)); err == nil {
		written = fmt.Append(nil, info.Size(), info.ModTime().UnixNano())
	}
	return shortDigest(written)
}

// lastingSettings returns a TOML file as JSON, without those of mutbox's keys that change no result. So the user may set
// the gate's rules after a run, but not widen its scope.
func (t *Tree) lastingSettings(name string, shapesResults func(key string) bool) string {
	text, err := ReadText(t.Root, name)
	document := map[string]any{}
	if err != nil || toml.Unmarshal([]byte(text), &document) != nil {
		return t.digest(name)
	}
	own, tools := document, map[string]any{}
	if path.Base(name) == "pyproject.toml" {
		tools, _ = document["tool"].(map[string]any)
		own, _ = tools["mutbox"].(map[string]any)
	}
	if maps.DeleteFunc(own, func(key string, _ any) bool { return !shapesResults(key) }); len(own) == 0 {
		if delete(tools, "mutbox"); len(tools) == 0 {
			delete(document, "tool")
		}
	}
	rest, err := json.Marshal(document)
	if err != nil {
		return t.digest(name)
	}
	return string(rest)
}

func shortDigest(data []byte) string { return fmt.Sprintf("%.8x", sha256.Sum256(data)) }
