package rust

import (
	"strings"

	g "mutbox/mutators/internal/grammar"
)

func bindingOf(n *node) g.Binding {
	switch n.Kind {
	case "binary_expression":
		return bindings[binaryTokens[n.Child("operator").Kind]]
	case "type_cast_expression":
		return cast
	case "unary_expression", "reference_expression":
		return sign
	case "assignment_expression", "compound_assignment_expr", "range_expression", "closure_expression",
		"return_expression", "break_expression", "yield_expression":
		return bare
	}
	return g.Tightest
}

// slotOf returns the loosest binding that may stand in the place of n.
func slotOf(n *node) g.Binding {
	switch parent := n.Parent; parent.Kind {
	case "binary_expression":
		if binding := bindingOf(parent); n.Field == "left" && binding != comparison { // comparisons do not chain
			return binding
		}
		return bindingOf(parent) + 1
	case "type_cast_expression", "unary_expression", "reference_expression":
		return bindingOf(parent)
	case "let_chain", "let_condition":
		return comparison
	case "range_expression":
		return disjunction
	case "field_expression", "try_expression", "await_expression", "call_expression", "index_expression":
		if n == parent.Children[0] {
			return g.Tightest
		}
	}
	return bare
}

// operatorOf returns the operator of a binary expression or a compound assignment, or nil. It does not search a long list.
func operatorOf(n *node) *node {
	if !n.Is("binary_expression", "compound_assignment_expr") {
		return nil
	}
	return n.Child("operator")
}

var precedence = g.Precedence{BindingOf: bindingOf, SlotOf: slotOf}

func (r *reader) binary(n *node) {
	left, operator := n.Child("left"), n.Child("operator")
	if operator.Is("&&") && n.Parent.Is("let_condition") { // a link of a let chain
		return
	}
	if endsStatement(left) {
		return
	}
	if operator.Is("&&", "||") {
		r.clauses(n)
	}
	s := precedence.Operator(g.Binary, operator, binaryTokens[operator.Kind], left, n.Child("right"))
	s.Spell = r.operatorsFor(n)
	for left.Is("binary_expression") {
		left = left.Child("right")
	}
	if left.Is("type_cast_expression") {
		r.afterCast(s, left)
	}
	r.Add(s)
}

func isBlockLike(n *node) bool {
	return n.Is("block", "unsafe_block", "const_block", "if_expression", "match_expression", "loop_expression", "while_expression", "for_expression")
}

// endsStatement finds the `if` of `if a {} || b`, which tree-sitter takes for an operand.
func endsStatement(n *node) bool {
	if !isBlockLike(n) {
		return false
	}
	for n.Field == "left" {
		n = n.Parent
	}
	return n.Parent.Is("expression_statement", "block")
}

// afterCast moves `<` and `<<` to a site that puts the cast in parentheses, since `as T <` opens the type's arguments.
func (r *reader) afterCast(s g.Site, cast *node) {
	spellings := map[g.Token]string{}
	for _, token := range binaryTokens {
		spellings[token] = ""
	}
	for _, token := range []g.Token{g.Less, g.ShiftLeft} {
		text, overridden := s.Spell[token]
		if !overridden {
			text = spell[token]
		}
		if s.Spell[token] = ""; text != "" {
			spellings[token] = "(" + cast.Text + ")" + r.Text[cast.End:s.Start] + text
		}
	}
	s.Start, s.Spell = cast.Start, spellings
	r.Add(s)
}

// operatorsFor rules out the operators that the operands of n do not have.
func (r *reader) operatorsFor(n *node) map[g.Token]string {
	operator, spellings := n.Child("operator"), map[g.Token]string{}
	// `a**b` must not become `a/*b`, nor `a<=-1` become `a<-1`.
	if n.Is("binary_expression") && strings.ContainsAny(r.Text[operator.End:operator.End+1], "*/-&|<") {
		spellings = g.Padded(spell)
	}
	left, right := r.typeOf(n.Child("left")), r.typeOf(n.Child("right"))
	if left == "String" || right == "String" || right == "str" || n.Child("right").Is("reference_expression") && integerBits[left] == 0 {
		spellings[g.Subtract], spellings[g.Assign] = "", ""
	}
	if isMoment(right) {
		spellings[g.Add] = ""
	}
	if right == "Duration" {
		spellings[g.Divide] = ""
	}
	if left != right && (isMoment(left) || left == "Duration" && !operator.Is("+=", "-=") || left != "" && right != "" && operator.Is("<<=", ">>=")) {
		spellings[g.Assign] = ""
	}
	return spellings
}

func (r *reader) compound(n *node) {
	operator := n.Child("operator")
	r.Add(g.Site{
		Role: g.Compound, Span: operator.Span, Token: binaryTokens[strings.TrimSuffix(operator.Kind, "=")], Spell: r.operatorsFor(n),
	})
	r.bareAssignment(n)
}

func (r *reader) prefix(n *node) {
	operator, operand := n.Children[0], precedence.Operand(n.First())
	if operator.Is("*") || operator.Is("-") && n.First().Spells("0") {
		return
	}
	if slotOf(n) > bare && isBlockLike(n.First()) { // it could end the statement
		operand.Binding = bare
	}
	// With no `+x` to swap it for, a minus is dropped as a negation is.
	r.Add(g.Site{Role: g.Prefix, Span: operator.Span, Token: g.Not, Slot: slotOf(n), Operands: []g.Operand{operand}})
}

// bindsNames finds `if let`, which no constant can replace.
func bindsNames(condition *node) bool { return condition.Is("let_condition", "let_chain") }

func (r *reader) condition(n *node) {
	if bindsNames(n) {
		return
	}
	s := g.Site{Role: g.Condition, Span: n.Span, Token: constantTokens[unwrap(n).Text], Operands: []g.Operand{precedence.Operand(n)}}
	if n.Is("unary_expression") && n.Children[0].Is("!") {
		s.Token, s.Operands[0] = g.Not, precedence.Operand(n.First())
	}
	r.Add(s)
}
