package javascript

import (
	"regexp"

	"mutbox/mutators/internal/syntax"
)

// runsInPlace leaves out directives, which must stay first, and all that may be hoisted.
func runsInPlace(n *syntax.Node) bool {
	if !n.Parent.Is("program", "statement_block", "switch_case", "switch_default") && !isWholeBody(n) {
		return false
	}
	if n.Is("expression_statement") {
		return !n.First().Is("string")
	}
	return n.Is("lexical_declaration", "variable_declaration", "if_statement", "switch_statement", "for_statement", "for_in_statement",
		"while_statement", "do_statement", "try_statement", "return_statement", "throw_statement", "break_statement", "continue_statement")
}

// mayStartStatement matches a line that the parser takes to go on with the one before, even after a bare return.
var mayStartStatement = regexp.MustCompile("\\n\\s*([-+\\[(`]|/[^/*])")

// isWholeBody takes the branches of an if. It leaves out those in loops, where one more probe in each turn can make
// tracing slow, and a statement whose end is in doubt, since a brace there would take in the next one.
func isWholeBody(n *syntax.Node) bool {
	return n.Parent.Is("if_statement", "else_clause") && n.Within("for_statement", "for_in_statement", "while_statement", "do_statement") == nil &&
		!mayStartStatement.MatchString(n.Text)
}
