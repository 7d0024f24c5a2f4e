package ruby

import (
	"regexp"
	"slices"
	"strings"
)

var testBase = regexp.MustCompile(`^(::)?(Mini[Tt]est::(Test|Spec)|(\w+::)+(\w*TestCase|IntegrationTest))$`)

// isTestCode finds the tests that stand in a source file, and an `if` that holds nothing else.
func isTestCode(n *node) bool {
	if n.Is("if", "unless") && n.Child("alternative") == nil {
		code := codeOf(n.Child("consequence")).Parts()
		return slices.ContainsFunc(code, isSuite) && !slices.ContainsFunc(code, func(statement *node) bool {
			return !isSuite(statement) && !callsPlainly(statement, "require", "require_relative")
		})
	}
	return isSuite(n)
}

// isSuite wants a test inside. A subclass with none is a base class that a library offers, and other
// libraries have a `describe` too.
func isSuite(n *node) bool {
	switch {
	case n.Is("class"):
		base := n.Child("superclass").First()
		return base != nil && testBase.MatchString(base.Text) && holdsTests(n)
	case n.Is("call") && n.Child("block") != nil && n.Child("receiver").Spells("RSpec", "::RSpec"):
		return n.Child("method").Spells("describe", "context", "feature")
	}
	return n.Is("call") && callsPlainly(n, "describe") && n.Within("class", "method", "singleton_method", "call") == nil && holdsTests(n)
}

func holdsTests(suite *node) bool {
	return suite.Any(func(n *node) bool {
		return n.Is("method") && strings.HasPrefix(n.Child("name").Text, "test_") ||
			n.Child("block") != nil && callsPlainly(n, "it", "specify", "test", "should")
	})
}
