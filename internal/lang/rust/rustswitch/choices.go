package rustswitch

import (
	"regexp"
	"strings"

	"mutbox/mutators"
)

// A copy for each mutant makes a function's text grow with the square of its size. So in a large function, a mutant that
// leaves all types as they are becomes a choice where it stands: (match active() { 7 => a - b, _ => a + b }).
// If the compiler objects to a choice, the mutant gets a copy after all, and only that can reject it.

// choiceSite returns the expression that holds a mutant, if the mutant can be a choice.
func choiceSite(body *mutators.Node, m mutators.Mutant) (found site, ok bool) {
	mutated := mutators.Span{Start: m.Start, End: m.End}
	for n := body; n != nil && !takesNoProbes(n); n = childAround(n, mutated) {
		if operator := n.Child("operator"); operator != nil && operator.Span == mutated && n.Is("binary_expression", "compound_assignment_expr") {
			kind := operatorKinds[operator.Text]
			// A second copy of several lines would move those after it.
			return n.Span, kind != 0 && kind == operatorKinds[m.Replacement] && !inferredCall.MatchString(n.Text) && !strings.Contains(n.Text, "\n")
		}
		if n.Span == mutated && n.Is("integer_literal", "float_literal", "boolean_literal") {
			return n.Span, isPlainValue(n) && literalKind(n.Text) != "" && literalKind(n.Text) == literalKind(m.Replacement)
		}
	}
	return found, false
}

// operatorKinds gives one number to the operators that bind alike, and from which the compiler infers the same types.
var operatorKinds = map[string]int{
	"+": 1, "-": 1, "*": 2, "/": 2, "%": 2, "<<": 3, ">>": 3, "<": 4, "<=": 4, ">": 4, ">=": 4, "==": 5, "!=": 5,
	"+=": 6, "-=": 6, "*=": 6, "/=": 6, "%=": 6, "&=": 6, "|=": 6, "^=": 6, "<<=": 7, ">>=": 7,
}

// inferredCall matches a call whose type the operator may decide. The original operator would then decide it for the mutant too.
var inferredCall = regexp.MustCompile(`\b(into|try_into|parse|default|sum|product|collect)\s*\(`)

var literalForms = []*regexp.Regexp{
	regexp.MustCompile(`^(?:true|false)()$`),
	regexp.MustCompile(`^(?:0x[[:xdigit:]_]+|(?:0[ob])?[\d_]+)((?:[iu]\w+|f\d+)?)$`),
	regexp.MustCompile(`^\d[\d_]*(?:\.[\d_]*)?(?:[eE][-+]?[\d_]+)?((?:f\d+)?)$`),
}

// literalKind is the same for literals of one type, and "" for any other text.
func literalKind(text string) string {
	for i, form := range literalForms {
		if match := form.FindStringSubmatch(text); match != nil {
			return string(rune('a'+i)) + match[1]
		}
	}
	return ""
}

// isPlainValue reports whether any expression of a literal's type could stand in its place. That is not so under a cast, which gives
// it a type, or a minus, which lets it be one too large, or in a pattern, or in an array that may live for ever.
func isPlainValue(literal *mutators.Node) bool {
	n := literal.Outermost("parenthesized_expression", "block", "unsafe_block")
	return n.Parent.Is("binary_expression", "compound_assignment_expr", "assignment_expression", "arguments", "index_expression",
		"range_expression", "return_expression", "if_expression", "else_clause", "function_item") ||
		n.Field == "value" && n.Parent.Is("let_declaration", "match_arm", "field_initializer")
}
