package javascript

import "mutbox/mutators/internal/syntax"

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

func isWholeBody(n *syntax.Node) bool {
	return n.Parent.Is("if_statement", "else_clause") || n.Parent.Is("for_statement", "for_in_statement", "while_statement") && n.Parent.Child("body") == n
}
