// Package suggest writes the JavaScript for a search for tests: test files that record their calls, sources with a
// switch for each mutant, and new test files in the project's own style. The search itself is in reporters/search.
package suggest

import (
	"cmp"
	_ "embed"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mutbox/internal/lang"
	"mutbox/mutators"
)

// Group is the title of the group around the new tests.
const Group = "suggested by mutbox"

//go:embed search.js.tmpl
var searchText string

var fill = lang.Templates(searchText)

// Tests are the project's test files from which new tests are made. The first is the model for their style and place.
type Tests struct {
	Style Style
	Files []File

	isLibrary func(module string) bool
	// imports has what all the files take from the project, as a file beside the model would, each under a name of its own.
	imports []binding
	// mistyped has the lines of new tests that TypeScript has rejected.
	mistyped map[string]bool
}

// A File is one of the project's test files.
type File struct {
	name    string
	outline *mutators.Outline
	// own has its expressions for the project's code, by those in Tests.imports. foreign has its other imports.
	own     map[string]string
	foreign []string
}

// NewTests starts with the model.
func NewTests(name string, model *mutators.Outline, framework string, isLibrary func(module string) bool) *Tests {
	t := &Tests{Style: styleOf(name, model, framework), isLibrary: isLibrary, mistyped: map[string]bool{}}
	t.Add(name, model)
	return t
}

// Add passes over a file whose imports might not work in one like the model.
func (t *Tests) Add(name string, outline *mutators.Outline) {
	bindings, isModule := bindingsIn(outline.Root)
	if kind, _ := mutators.LanguageOf(name); isModule != t.Style.isModule || (kind == mutators.TypeScript) != t.Style.Typed {
		return
	}
	file := File{name: name, outline: outline, own: map[string]string{}}
	folder := path.Dir(append(t.Files, file)[0].name)
	// A name that is used only as a type is not there at run time.
	values := map[string]bool{}
	for _, statement := range outline.Root.Parts() {
		statement.Walk(func(n *mutators.Node) {
			if n.Is("identifier", "shorthand_property_identifier") && !statement.Is("import_statement") {
				values[n.Text] = true
			}
		})
	}
	inner, expressions := innerBindings(outline.Root)
	if !isModule {
		bindings = append(bindings, inner...)
	}
	for _, b := range bindings {
		if _, isTool := named(t.Style.tools, b.name); isTool || t.isLibrary(b.module) {
			file.foreign = append(file.foreign, b.name)
		} else if values[b.name] {
			file.own[t.nameFor(binding{b.name, moved(b.module, path.Dir(name), folder), b.export})] = cmp.Or(expressions[b], b.name)
		}
	}
	t.Files = append(t.Files, file)
}

// setsGlobal matches the assignment of a module of the project to a global variable, and has that variable's name.
var setsGlobal = regexp.MustCompile(`(?m)^(?:\s*global(?:This)?\.)?([A-Za-z_$][\w$]*) *= *require\(['"]\.`)

// AddHelper takes a file that the tests may share. It may hand them the project's code as global variables.
func (t *Tests) AddHelper(name, text string) {
	module := moved("./"+path.Base(name), path.Dir(name), path.Dir(t.Files[0].name))
	for _, match := range setsGlobal.FindAllStringSubmatch(text, -1) {
		if _, isTaken := named(t.imports, match[1]); !isTaken {
			t.imports = append(t.imports, binding{match[1], module, globalOfModule})
			for _, file := range t.Files {
				file.own[match[1]] = "globalThis." + match[1]
			}
		}
	}
}

// ownVariable matches the names that reporters/search/scenario.cjs gives to the variables of a test.
var ownVariable = regexp.MustCompile(`^(calls|callback|input)\d*$`)

// nameFor adds a number if another file has given the binding's name to something else, and a word if a new test may do so.
func (t *Tests) nameFor(b binding) string {
	if ownVariable.MatchString(b.name) {
		b.name += "Import"
	}
	stem := b.name
	for number := 2; !slices.Contains(t.imports, b); number++ {
		if _, isTaken := named(t.imports, b.name); isTaken {
			b.name = stem + strconv.Itoa(number)
		} else {
			t.imports = append(t.imports, b)
		}
	}
	return b.name
}

// SearchFile returns a file whose one test is the search. load is an expression for search.cjs, and task one for a path.
// It imports only what the recorded calls need, since a test file may require another module only if that is there.
func (t *Tests) SearchFile(load, task, calls string) (name, text string) {
	var names []string
	for _, b := range t.imports {
		if strings.Contains(calls, `"needs":"`+b.name+`"`) {
			names = append(names, b.name)
		}
	}
	return t.TestFile(names, []string{fill("search", map[string]any{"Test": t.Style.Test, "Load": load, "Task": task, "Imports": names})})
}

// TestFile imports those of the project's names that the tests need.
func (t *Tests) TestFile(needs, tests []string) (name, text string) {
	s := t.Style
	var lines []string
	if s.environment != "" {
		lines = append(lines, "/** "+s.environment+" */")
	}
	needed := slices.DeleteFunc(slices.Clone(t.imports), func(b binding) bool { return !slices.Contains(needs, b.name) })
	lines = append(append(lines, s.importLines(slices.Concat(s.tools, needed))...), "")
	margin := ""
	if s.group != "" {
		lines, margin = append(lines, s.group+"("+s.Quote+Group+s.Quote+", () => {"), s.Indent
	}
	for _, line := range strings.Split(strings.Join(tests, "\n\n"), "\n") {
		if t.mistyped[strings.TrimSpace(line)] {
			lines = append(lines, margin+s.Indent+"// @ts-expect-error: the declared types do not allow for this")
		}
		lines = append(lines, strings.TrimRight(margin+line, " \t"))
	}
	if s.group != "" {
		lines = append(lines, "})"+s.Semicolon)
	}
	return besides(t.Files[0].name), strings.Join(lines, "\n") + "\n"
}

var (
	colours = regexp.MustCompile(`\x1b\[\d+m`)
	// typeError has the number of a line of new tests, as ts-jest, ts-node and tsc give it.
	typeError = regexp.MustCompile(lang.SuggestedTests + `[\w.-]*[:(](\d+)[:,]\d+(?:\):| -) error TS`)
)

// Mend marks each line that TypeScript rejects, since one such line keeps all tests of the file from running.
func (t *Tests) Mend(text string, output []byte) bool {
	lines, before := strings.Split(text, "\n"), len(t.mistyped)
	for _, match := range typeError.FindAllSubmatch(colours.ReplaceAll(output, nil), -1) {
		if number, _ := strconv.Atoi(string(match[1])); number > 0 && number <= len(lines) {
			t.mistyped[strings.TrimSpace(lines[number-1])] = true
		}
	}
	return len(t.mistyped) > before
}
