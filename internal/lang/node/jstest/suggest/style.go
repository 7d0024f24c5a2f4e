package suggest

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/lang"
	"mutbox/mutators"
)

// Frameworks are the modules from which tests take their own functions, whether or not a package lists them.
var Frameworks = []string{"@jest/globals", "vitest", "mocha", "chai", "expect"}

// A Style is how a test file is written. The scripts of the search read its exported fields.
type Style struct {
	// Test is the function that defines a test, and Assertions names a set of forms in reporters/search/testcode.cjs.
	Test       string `json:"test"`
	Assertions string `json:"assertions"`
	Quote      string `json:"quote"`
	Semicolon  string `json:"semicolon"`
	Indent     string `json:"indent"`
	Typed      bool   `json:"typed"`

	// group is the function that defines a group of tests, if they are put in one.
	group    string
	isModule bool
	// tools has the imports of the functions above, where they are not global.
	tools []binding
	// environment is the comment that gives the file a DOM or the like, if any.
	environment string
}

var (
	indentation        = regexp.MustCompile(`(?m)^(\t| {2,4})[^\s*]`)
	environmentComment = regexp.MustCompile(`@(jest|vitest)-environment +[\w@./-]+`)
	chaiExpectation    = regexp.MustCompile(`\)\s*\.(not\.)?to\.`)
	assertModule       = regexp.MustCompile(`^(node:)?assert(/strict)?$`)
)

func styleOf(name string, file *mutators.Outline, framework string) Style {
	kind, _ := mutators.LanguageOf(name)
	bindings, isModule := bindingsIn(file.Root)
	s := Style{Quote: `"`, Indent: "  ", Typed: kind == mutators.TypeScript, isModule: isModule, environment: environmentComment.FindString(file.Text)}
	if match := indentation.FindStringSubmatch(file.Text); match != nil {
		s.Indent = match[1]
	}
	calls, singleQuotes, semicolons := map[string]int{}, 0, 0
	vote := func(votes *int, inFavour bool) {
		if *votes--; inFavour {
			*votes += 2
		}
	}
	file.Root.Walk(func(n *mutators.Node) {
		switch {
		case n.Is("string"):
			vote(&singleQuotes, n.Text[0] == '\'')
		case n.Is("expression_statement", "import_statement", "lexical_declaration", "variable_declaration"):
			vote(&semicolons, strings.HasSuffix(n.Text, ";"))
		case n.Is("call_expression"):
			calls[n.Child("function").FirstToken().Text]++
		}
	})
	if singleQuotes > 0 {
		s.Quote = "'"
	}
	if semicolons >= 0 {
		s.Semicolon = ";"
	}
	s.chooseDefinitions(calls, bindings, framework)
	s.chooseAssertions(file.Text, calls, bindings, framework)
	return s
}

func (s *Style) chooseDefinitions(calls map[string]int, bindings []binding, framework string) {
	if s.Test = "it"; calls["test"] > calls["it"] || framework == "node" && calls["it"] == 0 {
		s.Test = "test"
	}
	switch {
	case calls["suite"] > calls["describe"], framework == "mocha" && s.Test == "test" && calls["describe"] == 0:
		s.group = "suite"
	case calls["describe"] > 0, framework == "mocha":
		s.group = "describe"
	}
	for _, name := range []string{s.group, s.Test} {
		if b, isImported := named(bindings, name); isImported {
			s.tools = append(s.tools, b)
		} else if framework == "node" && name != "" {
			s.tools = append(s.tools, binding{name, "node:test", name})
		}
	}
}

// chooseAssertions falls back on those of Node.js, which serve under any framework.
func (s *Style) chooseAssertions(text string, calls map[string]int, bindings []binding, framework string) {
	expect, importsExpect := named(bindings, "expect")
	assert, importsAssert := named(bindings, "assert")
	switch expects := calls["expect"] > calls["assert"]; {
	case expects && chaiExpectation.MatchString(text) && (importsExpect || framework != "vitest"):
		s.Assertions, s.tools = "chai", append(s.tools, cmp.Or(expect, binding{"expect", "chai", "expect"}))
	case expects && importsExpect && slices.Contains(Frameworks, expect.module):
		s.Assertions, s.tools = "jest", append(s.tools, expect)
	case !importsAssert && !importsExpect && (framework == "jest" || framework == "vitest"):
		s.Assertions = "jest"
	case slices.Contains(Frameworks, assert.module):
		s.Assertions, s.tools = "chaiAssert", append(s.tools, assert)
	case assertModule.MatchString(assert.module) && assert.export != "strict" && path.Base(assert.module) != "strict":
		s.Assertions, s.tools = "node", append(s.tools, assert)
	case assertModule.MatchString(assert.module):
		s.Assertions, s.tools = "nodeStrict", append(s.tools, assert)
	default:
		s.Assertions, s.tools = "nodeStrict", append(s.tools, binding{"assert", "node:assert", "strict"})
	}
}

func named(bindings []binding, name string) (binding, bool) {
	if at := slices.IndexFunc(bindings, func(b binding) bool { return b.name == name }); at >= 0 {
		return bindings[at], true
	}
	return binding{}, false
}

// testFileName matches the parts of a file's name by which a framework may know that it holds tests.
var testFileName = regexp.MustCompile(`^((?:test|spec)[-_])?.*?((?:\.(?:unit|node|browser))?(?:[._-](?:test|spec)s?|Test|Spec))?(\.\w+)$`)

// besides returns the path for new tests, which the patterns that find the model should find too.
func besides(model string) string {
	match := testFileName.FindStringSubmatch(path.Base(model))
	if match[0] == "test"+match[3] {
		match[2] = ".test"
	}
	return path.Join(path.Dir(model), match[1]+lang.SuggestedTests+match[2]+match[3])
}
