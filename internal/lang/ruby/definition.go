package ruby

import (
	"regexp"
	"strings"

	"mutbox/internal/model"
	"mutbox/mutators"
)

// A definition is what a warm process needs to define a mutant's method again. shim/mutbox_shim/switch.rb reads it.
type definition struct {
	File int    `json:"file"`
	Line int    `json:"line"`
	Name string `json:"name"`
	// Scope has the lines of the class or module around it, up to its first statement. Ruby may give any of them as its start.
	Scope [2]int `json:"scope,omitzero"`
	// Header has the file's magic comments.
	Header string `json:"header"`
	// Text is the method as an instance method, and Mutated the same with the mutant.
	Text    string `json:"text"`
	Mutated string `json:"mutated"`
	Super   bool   `json:"super"`
}

var (
	leadingComments = regexp.MustCompile(`\A(?:[ \t]*(?:#.*)?\r?\n)*`)
	frozenStrings   = regexp.MustCompile(`(?im)^[ \t]*#.*frozen[_-]string[_-]literal.*\n`)
	declaredCoding  = regexp.MustCompile(`(?i)coding\s*[:=]\s*([\w.-]+)`)
	// refines matches a file whose methods depend on where in it they stand.
	refines = regexp.MustCompile(`(?m)^[^#\n]*\b(using|refine)[ (]+[A-Z:]`)
	// needsItsFile matches a method that asks for its file's folder.
	needsItsFile = regexp.MustCompile(`\b(require_relative|__dir__)\b`)
)

// definitionOf returns nil for a mutant that only a new load of its file can apply.
func (c *codeMap) definitionOf(m *model.Mutant) *definition { return c.fileOf(m).definitionOf(m) }

func (f *file) definitionOf(m *model.Mutant) *definition {
	var method *mutators.Node
	for n, _ := f.around(m); n != nil; n = n.Parent {
		if isMethod(n) {
			method = n
		}
	}
	name := method.Child("name")
	if name == nil || m.Start < name.End || m.End > method.End || !f.standsAlone(method) {
		return nil
	}
	text := f.source.Text
	d := &definition{
		File: f.number, Line: f.lineOf(method.Start), Name: name.Text, Header: frozenStrings.FindString(leadingComments.FindString(text)),
		Text: "def " + text[name.Start:method.End], Mutated: "def " + text[name.Start:m.Start] + m.Replacement + text[m.End:method.End],
		Super: strings.Contains(method.Text, "super"),
	}
	if scope := method.Within("class", "module", "singleton_class"); scope != nil {
		d.Scope = [2]int{f.lineOf(scope.Start), f.lineOf(scope.Start)}
		if body := scope.Child("body"); body != nil {
			d.Scope[1] = max(d.Scope[0], f.lineOf(body.Start)-1)
		}
	}
	return d
}

// standsAlone reports whether a method means the same when it is compiled apart from its file.
func (f *file) standsAlone(method *mutators.Node) bool {
	alone := !f.dependsOnPlace && !needsItsFile.MatchString(method.Text)
	// That mark is set on the compiled method, and matters only for a splat.
	if parameters := method.Child("parameters"); parameters.ChildOfKind("splat_parameter") != nil && strings.Contains(f.source.Text, "ruby2_keywords") {
		return false
	}
	method.Walk(func(n *mutators.Node) { alone = alone && (n == method || !n.Is("method", "alias", "undef")) })
	return alone
}

// dependsOnPlace reports whether a file has refinements, or strings in another encoding than UTF-8.
func dependsOnPlace(text string) bool {
	coding := declaredCoding.FindStringSubmatch(leadingComments.FindString(text))
	return coding != nil && !strings.EqualFold(coding[1], "utf-8") || refines.MatchString(text)
}
