package python

import (
	"slices"
	"strings"

	g "mutbox/mutators/internal/grammar"
)

// unittestHooks are the functions of a module that only unittest calls.
var unittestHooks = g.Set("setUpModule", "tearDownModule", "load_tests", "setup_module", "teardown_module")

// findTests returns the definitions in a source file that are tests, and the fixtures that serve them.
// Production code has such names too, as in test_connection, so a name alone is never enough.
func (r *reader) findTests(root *node) map[*node]bool {
	tests := map[*node]bool{}
	if !strings.Contains(r.text, "test") && !strings.Contains(r.text, "Test") {
		return tests
	}
	var definitions []*node
	called := map[string]bool{}
	root.Walk(func(n *node) {
		switch {
		case n.Is("class_definition", "function_definition") && n.Within("class_definition", "function_definition") == nil:
			definitions = append(definitions, n)
		case n.Is("call") && n.Child("function").Is("identifier") && !underMainGuard(n):
			called[n.Child("function").Text] = true
		}
	})
	testCases, wanted := map[string]bool{}, map[string]bool{}
	for _, n := range definitions {
		name := n.Child("name").Text
		testCases[name] = slices.ContainsFunc(n.Child("superclasses").Parts(), func(base *node) bool {
			return testCases[base.Text] || strings.HasSuffix(r.resolve(base), "TestCase")
		})
		if r.isTestClass(n, testCases[name]) || r.isTestFunction(n) && !called[name] {
			tests[withDecorators(n)] = true
			noteNames(withDecorators(n), wanted)
		}
	}
	if len(tests) == 0 {
		return tests
	}
	// With no test beside it, a fixture or a base class is what a library offers.
	for _, n := range slices.Backward(definitions) {
		name := n.Child("name").Text
		if unittestHooks[name] || wanted[name] && testCases[name] || r.hasTestDecorator(n) && (wanted[name] || servesUnnamed(n, wanted)) {
			tests[withDecorators(n)] = true
			noteNames(withDecorators(n), wanted)
		}
	}
	return tests
}

// noteNames adds the names that a definition uses. A string may be one too, as in usefixtures("name").
func noteNames(definition *node, wanted map[string]bool) {
	definition.Walk(func(n *node) {
		if wanted[lastName(n)] = true; n.Is("string") {
			wanted[strings.Trim(n.Text, `"'`)] = true
		}
	})
}

// servesUnnamed finds a fixture that tests get without its function's name: with autouse, or under a name of its own.
func servesUnnamed(definition *node, wanted map[string]bool) (serves bool) {
	for _, decorator := range withDecorators(definition).Children {
		if !decorator.Is("decorator") {
			continue
		}
		for _, argument := range decorator.First().Child("arguments").Parts() {
			key, value := argument.Child("name"), argument.Child("value")
			serves = serves || key.Spells("autouse") && value.Spells("True") || key.Spells("name") && wanted[strings.Trim(value.Text, `"'`)]
		}
	}
	return serves
}

func (r *reader) isTestClass(n *node, isTestCase bool) bool {
	if !n.Is("class_definition") || !isTestCase && !strings.HasPrefix(n.Child("name").Text, "Test") {
		return false
	}
	hasTests, hasConstructor := false, false
	for _, member := range n.Child("body").Parts() {
		if member.Is("decorated_definition") {
			member = member.Child("definition")
		}
		hasConstructor = hasConstructor || member.Child("name").Spells("__init__")
		hasTests = hasTests || r.isTestFunction(member) || isTestCase && (isNamedLikeATest(member) || member.Child("name").Spells("runTest"))
	}
	// pytest passes over a plain class with a constructor.
	return hasTests && (isTestCase || !hasConstructor)
}

func isNamedLikeATest(n *node) bool {
	return n.Is("function_definition") && strings.HasPrefix(n.Child("name").Text, "test")
}

// isTestFunction wants a framework's decorator, or a body that checks something and returns nothing.
func (r *reader) isTestFunction(n *node) bool {
	if !isNamedLikeATest(n) {
		return false
	}
	checks, returns := false, false
	n.Child("body").Walk(func(inner *node) {
		switch {
		case inner.Is("assert_statement"):
			checks = true
		case inner.Is("call"):
			function := inner.Child("function")
			checks = checks || strings.HasPrefix(lastName(function), "assert") || r.isFrom(testFrameworks, function)
		case inner.Is("return_statement") && inner.First() != nil, inner.Is("yield"):
			returns = returns || inner.Within("function_definition") == n
		}
	})
	return !returns && (checks && withDecorators(n) == n || r.hasTestDecorator(n))
}

func (r *reader) hasTestDecorator(definition *node) bool {
	return slices.ContainsFunc(withDecorators(definition).Children, func(n *node) bool {
		if !n.Is("decorator") {
			return false
		}
		if n = n.First(); n.Is("call") {
			n = n.Child("function")
		}
		return r.isFrom(testFrameworks, n)
	})
}

var testFrameworks = g.Set("pytest", "pytest_asyncio", "unittest", "mock", "hypothesis")

func withDecorators(definition *node) *node {
	if definition.Parent.Is("decorated_definition") {
		return definition.Parent
	}
	return definition
}

// underMainGuard finds the code by which a file runs its own tests.
func underMainGuard(n *node) bool {
	guard := n.Within("if_statement")
	return guard != nil && mainGuard.MatchString(guard.Child("condition").Text)
}
