package javascript

import (
	"slices"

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
	case n.Is("if_statement") && n.Child("alternative") == nil && guardsTests(n):
		return true
	case n.Parent.Is("if_statement"):
		return n.Field != "alternative" && guardsTests(n.Parent)
	case n.Is("expression_statement") && n.Parent.Is("program"):
		root, _ := testCall(n)
		return needsTestFlag(n.First()) || isTestFlag(root) || root.Spells("Deno.test") || testModules[r.moduleOf(root)]
	}
	return false
}

// guardsTests knows an `if` by its flag, or at the top of a file by the tests that it defines.
func guardsTests(statement *node) bool {
	if needsTestFlag(statement.Child("condition")) {
		return true
	}
	return statement.Parent.Is("program") && slices.ContainsFunc(statement.Child("consequence").Parts(), func(inner *node) bool {
		root, isTitled := testCall(inner)
		return isTitled && root.Is("identifier") && testWords[root.Text]
	})
}

// maxConjuncts keeps a long chain of conditions cheap.
const maxConjuncts = 8

// needsTestFlag reports whether a condition is false without a runner's flag.
func needsTestFlag(n *node) bool {
	for range maxConjuncts {
		if n = unwrap(n); !n.Child("operator").Is("&&") {
			break
		}
		if isSetTestFlag(n.Child("right")) {
			return true
		}
		n = n.Child("left")
	}
	return isSetTestFlag(n)
}

// isSetTestFlag finds a flag alone, or one that is told from nothing, as in `typeof import.meta.vitest !== "undefined"`.
func isSetTestFlag(n *node) bool {
	if n = unwrap(n); !n.Child("operator").Is("!=", "!==") {
		return isTestFlag(n)
	}
	flag, nothing := n.Child("left"), n.Child("right")
	if flag.Is("null", "undefined") {
		flag, nothing = nothing, flag
	}
	if flag.Child("operator").Is("typeof") {
		flag = flag.Child("argument")
	}
	return isTestFlag(flag) && nothing.Spells("null", "undefined", `"undefined"`, `'undefined'`)
}

func isTestFlag(n *node) bool {
	owner := unwrap(n).Child("object").Inside("parenthesized_expression", "as_expression")
	return owner.Spells("import.meta") && testFlags[lastName(n)]
}

// testCall takes a statement that hands a function to a call, such as `test.each(rows)("title", () => {})`. It returns
// what the call starts from, or nil, and whether a title comes first.
func testCall(statement *node) (root *node, isTitled bool) {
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
	for root.Is("call_expression", "member_expression") && !isTestFlag(root) && !root.Spells("Deno.test") {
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
