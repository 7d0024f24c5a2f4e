// Package page builds the HTML report: one file that holds its style, its script and its data.
package page

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"regexp"
	"strings"
)

//go:embed assets
var assets embed.FS

// modules are joined into one script, each after those that it imports.
var modules = []string{"dom", "model", "highlight", "state", "virtual", "widgets", "scope", "overview", "gaps", "run", "source", "list", "detail", "filters", "main"}

// moduleSyntax matches what ties the modules together for the linters. In one script they share a scope.
var moduleSyntax = regexp.MustCompile(`(?m)^import .*;\r?\n|^export `)

// Frame returns the page before and after the report's JSON, in which every "<" must be escaped.
// words is the wording that the script shares with the terminal.
func Frame(words any) (before, after string, err error) {
	read := func(name string) string {
		data, readErr := assets.ReadFile("assets/" + name)
		err = cmp.Or(err, readErr)
		// A browser hashes the text after it has turned CRLF, as from a checkout on Windows, into LF.
		return strings.ReplaceAll(string(data), "\r\n", "\n")
	}
	encodedWords, err := json.Marshal(words)
	var script strings.Builder
	for _, name := range modules {
		script.WriteString(moduleSyntax.ReplaceAllString(read(name+".js"), ""))
	}
	style := read("theme.css") + read("layout.css") + read("code.css")
	fill := strings.NewReplacer(
		"{{style}}", style, "{{style-hash}}", hash(style),
		"{{script}}", script.String(), "{{script-hash}}", hash(script.String()),
		"{{words}}", string(encodedWords),
	)
	before, after, _ = strings.Cut(read("page.html"), "{{report}}")
	return fill.Replace(before), fill.Replace(after), err
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
