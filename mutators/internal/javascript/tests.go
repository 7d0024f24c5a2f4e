package javascript

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	g "mutbox/mutators/internal/grammar"
)

var (
	// testFlags are the properties of import.meta that exist only while a runner collects the file's own tests.
	testFlags   = g.Set("vitest", "rstest")
	testModules = g.Set("node:test", "bun:test", "vitest", "@jest/globals", "@rstest/core", "mocha", "ava", "tape", "tap", "uvu")
	testWords   = g.Set("describe", "suite", "it", "test")
)

// isTestCode finds the tests that stand in a source file. The `else` of their guard is production code.
func (r *reader) isTestCode(n *node) bool {
	switch {
	case n.Is("if_statement") && n.Child("alternative") == nil && r.guardsTests(n):
		return true
	case n.Parent.Is("if_statement"):
		return n.Field != "alternative" && r.guardsTests(n.Parent)
	case n.Is("expression_statement") && n.Parent.Is("program"):
		root, _ := r.testCall(n)
		return r.needsTestFlag(n.First()) || r.isTestFlag(root) || root.Spells("Deno.test") || testModules[r.moduleOf(root)]
	}
	return false
}

// guardsTests knows an `if` by its flag, or at the top of a file by the tests that it defines.
func (r *reader) guardsTests(statement *node) bool {
	if r.needsTestFlag(statement.Child("condition")) {
		return true
	}
	return statement.Parent.Is("program") && slices.ContainsFunc(statement.Child("consequence").Parts(), func(inner *node) bool {
		root, isTitled := r.testCall(inner)
		return isTitled && root.Is("identifier") && testWords[root.Text]
	})
}

// maxConjuncts keeps a long chain of conditions cheap.
const maxConjuncts = 8

// needsTestFlag reports whether a condition is false without a runner's flag.
func (r *reader) needsTestFlag(n *node) bool {
	for range maxConjuncts {
		if n = unwrap(n); !n.Child("operator").Is("&&") {
			break
		}
		if r.isSetTestFlag(n.Child("right")) {
			return true
		}
		n = n.Child("left")
	}
	return r.isSetTestFlag(n)
}

// isSetTestFlag finds a flag alone, or one that is told from nothing, as in `typeof import.meta.vitest !== "undefined"`.
func (r *reader) isSetTestFlag(n *node) bool {
	if n = unwrap(n); !n.Child("operator").Is("!=", "!==") {
		return r.isTestFlag(n)
	}
	flag, nothing := n.Child("left"), n.Child("right")
	if flag.Is("null", "undefined") {
		flag, nothing = nothing, flag
	}
	if flag.Child("operator").Is("typeof") {
		flag = flag.Child("argument")
	}
	return r.isTestFlag(flag) && nothing.Spells("null", "undefined", `"undefined"`, `'undefined'`)
}

func (r *reader) isTestFlag(n *node) bool {
	if unwrap(n).Is("identifier") {
		return r.flagAliases[unwrap(n).Text]
	}
	owner := unwrap(n).Child("object").Inside("parenthesized_expression", "as_expression")
	return owner.Spells("import.meta") && testFlags[lastName(n)]
}

// testCall takes a statement that hands a function to a call, such as `test.each(rows)("title", () => {})`. It returns
// what the call starts from, or nil, and whether a title comes first.
func (r *reader) testCall(statement *node) (root *node, isTitled bool) {
	if !statement.Is("expression_statement") {
		return nil, false
	}
	if root = statement.First(); root.Is("await_expression") {
		root = root.First()
	}
	arguments := root.Child("arguments")
	if !root.Is("call_expression") || !slices.ContainsFunc(arguments.Parts(), func(n *node) bool { return n.Is(functionKinds...) }) {
		return nil, false
	}
	for root.Is("call_expression", "member_expression") && !r.isTestFlag(root) && !root.Spells("Deno.test") {
		root = root.First()
	}
	return root, arguments.First().Is("string", "template_string")
}

// learnTestNames notes the names in `const { test } = require("node:test")`.
func (r *reader) learnTestNames(n *node) {
	if !n.Is("variable_declarator") || !n.Child("name").Is("object_pattern") || !testModules[r.moduleOf(n.Child("value"))] {
		return
	}
	n.Child("name").Walk(func(name *node) {
		if name.Is("identifier", "shorthand_property_identifier_pattern") {
			r.modules[name.Text] = r.moduleOf(n.Child("value"))
		}
	})
}

// learnFlagAliases notes the constants at the top of a file that stand for a runner's flag, as in
// `const { vitest } = import.meta`. A name that the file also declares elsewhere may mean something else there.
func (r *reader) learnFlagAliases(root *node) {
	if !strings.Contains(r.text, "import.meta") {
		return
	}
	declared := map[string]int{}
	root.Walk(func(n *node) {
		if n.Is("shorthand_property_identifier_pattern") || n.Is("identifier") && isDeclared(n) {
			declared[n.Text]++
		}
		if !n.Is("variable_declarator") || !n.Parent.Parent.Is("program", "export_statement") || !strings.HasPrefix(n.Parent.Text, "const") {
			return
		}
		name, value := n.Child("name"), n.Child("value")
		if name.Is("identifier") && r.isSetTestFlag(value) {
			r.flagAliases[name.Text] = true
		}
		if !name.Is("object_pattern") || !value.Inside("parenthesized_expression", "as_expression").Spells("import.meta") {
			return
		}
		for _, part := range name.Parts() {
			if testFlags[cmp.Or(part.Child("key"), part).Text] {
				r.flagAliases[cmp.Or(part.Child("value"), part).Text] = true
			}
		}
	})
	maps.DeleteFunc(r.flagAliases, func(name string, _ bool) bool { return declared[name] != 1 })
}

// isDeclared reports whether an identifier is the name of a variable, a function or a parameter.
func isDeclared(n *node) bool {
	return n.Field == "name" || n.Field == "parameter" || n.Field == "pattern" ||
		n.Parent.Is("formal_parameters", "array_pattern", "rest_pattern", "pair_pattern") ||
		n.Field == "left" && n.Parent.Is("assignment_pattern", "for_in_statement")
}
