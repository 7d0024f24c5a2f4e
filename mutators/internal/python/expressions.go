package python

import (
	"strings"

	g "mutbox/mutators/internal/grammar"
)

func (r *reader) binary(n *node) {
	for i := 1; i+1 < len(n.Children); i += 2 {
		operator := n.Children[i]
		r.Add(precedence.Operator(g.Binary, operator, binaryTokens[operator.Kind], n.Children[i-1], n.Children[i+1]))
	}
	if n.Is("boolean_operator") {
		r.clauses(n)
	}
}

func (r *reader) prefix(n *node) {
	operator, operand := n.Children[0], n.Child("argument")
	if operator.Is("+", "-") && operand.Spells("0") {
		return
	}
	r.Add(precedence.Operator(g.Prefix, operator, prefixTokens[operator.Kind], operand))
}

func (r *reader) compound(n *node) {
	operator := n.Child("operator")
	r.Add(g.Site{Role: g.Compound, Span: operator.Span, Token: binaryTokens[strings.TrimSuffix(operator.Kind, "=")]})
}

func (r *reader) condition(n *node) {
	s := siteOf(g.Condition, n)
	s.Slot, s.Operands = slotOf(n), []g.Operand{precedence.Operand(n)}
	if n.Is("not_operator") {
		s.Token, s.Operands[0] = g.Not, precedence.Operand(n.Child("argument"))
	}
	r.Add(s)
}

func (r *reader) ternaryPart(n *node) {
	if n.Previous().Is("if") {
		r.condition(n)
		if !isStarred(n.Parent) {
			r.Branches(precedence.Operand(n.PreviousPart()), precedence.Operand(n.NextPart()))
		}
	}
}

// isStarred goes by the text, since tree-sitter may hang the star of `*a.b()` on the `a`.
func isStarred(n *node) bool { return strings.HasPrefix(n.Text, "*") }

func numeralOf(n *node) *g.Numeral {
	if !n.Is("integer", "float") {
		return nil
	}
	return g.Notation{Infinite: true}.Parse(n.Text, strings.TrimRight(n.Text, "jJ"))
}

func (r *reader) number(n *node) {
	s := g.Site{Role: g.Number, Span: n.Span, Slot: slotOf(n), Numeral: numeralOf(n)}
	if (n.Previous().Is("-") && !n.Parent.Is("binary_operator")) || n.Parent.Is("complex_pattern") {
		s.Token = g.Minus
	}
	if s.Numeral != nil {
		r.Add(s)
	}
}

func emptied(empty string) func(*reader, *node) {
	return func(r *reader, n *node) {
		if n.First() != nil && !isTarget(n) {
			r.Removable(g.Collection, n, n.Span, empty)
		}
	}
}

// isTarget finds the lists and tuples of `del (a, b)` and `with f() as (a, b)`, which hold no values.
func isTarget(n *node) bool {
	return n.Outermost("list", "tuple", "expression_list", "parenthesized_expression", "list_splat").Parent.Is("delete_statement", "as_pattern_target")
}

func (r *reader) defaultValue(n *node) {
	if !n.Is("ellipsis") {
		s := siteOf(g.Default, n)
		s.Numeral, s.Literal = numeralOf(n), literalOf(n)
		r.Add(s)
	}
}

// sliceBound leaves alone a bound that says what leaving it out would.
func (r *reader) sliceBound(n *node) {
	var bounds [3]*node
	position := 0
	for _, child := range n.Parent.Children {
		if child.Named {
			bounds[position] = child
		} else {
			position++
		}
	}
	start, step := bounds[0], bounds[2]
	if !n.Is("none") && (n != start || !n.Spells("0") || step != nil) && (n != step || !n.Spells("1")) {
		r.Removable(g.SliceBound, n, n.Span, "")
	}
}
