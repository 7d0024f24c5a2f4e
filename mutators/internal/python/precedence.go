package python

import g "mutbox/mutators/internal/grammar"

func bindingOf(n *node) g.Binding {
	switch n.Kind {
	case "named_expression", "yield", "expression_list":
		return bare
	case "conditional_expression", "lambda":
		return ternary
	case "not_operator":
		return inversion
	case "comparison_operator":
		return comparison
	case "binary_operator", "boolean_operator":
		if binding, ok := bindings[binaryTokens[n.Children[1].Kind]]; ok {
			return binding
		}
		return product // `@`
	case "unary_operator":
		return sign
	case "await":
		return awaited
	}
	return g.Tightest
}

// slotOf returns the loosest binding that may stand in the place of n.
func slotOf(n *node) g.Binding {
	parent, first := n.Parent, n.Previous() == nil
	switch parent.Kind {
	case "binary_operator", "boolean_operator":
		switch binding := bindingOf(parent); {
		case binding == power && first:
			return awaited
		case binding == power:
			return sign
		case first:
			return binding
		default:
			return binding + 1
		}
	case "comparison_operator":
		return bitOr
	case "not_operator", "unary_operator":
		return bindingOf(parent)
	case "await":
		return g.Tightest
	case "attribute", "subscript", "call":
		if first {
			return g.Tightest
		}
	case "conditional_expression":
		if n.Next() != nil {
			return disjunction
		}
	case "if_clause", "for_in_clause":
		return disjunction
	}
	return ternary
}

var precedence = g.Precedence{BindingOf: bindingOf, SlotOf: slotOf}

// regroup mends, from the top down, where tree-sitter groups an expression otherwise than Python.
func (r *reader) regroup(n *node) {
	switch n.Kind {
	case "binary_operator":
		if isAndOrXor(n) && !isAndOrXor(n.Parent) {
			r.regroupBitwise(n)
		}
	case "await":
		if raised := n.First(); raised.Is("binary_operator") { // `await a ** b` awaits only `a`
			base, operator, exponent := raised.Children[0], raised.Children[1], raised.Children[2]
			raised.Kind, n.Kind = n.Kind, raised.Kind
			raised.Adopt(r.text, n.Children[0], base)
			n.Adopt(r.text, raised, operator, exponent)
		}
	case "conditional_expression":
		first, last := n.Children[0], n.LastChild()
		if first.Is("named_expression") { // `x := a if b else c` assigns the whole ternary
			name, walrus, value := first.Children[0], first.Children[1], first.Children[2]
			first.Kind, first.Field, value.Field, n.Kind = n.Kind, "value", "", first.Kind
			first.Adopt(r.text, append([]*node{value}, n.Children[1:]...)...)
			n.Adopt(r.text, name, walrus, first)
			return
		}
		if r.regroup(last); last.Is("as_pattern") { // `with a if b else c as d` names the whole ternary
			value, keyword, alias := last.Children[0], last.Children[1], last.Children[2]
			last.Kind, n.Kind = n.Kind, last.Kind
			last.Adopt(r.text, append(n.Children[:len(n.Children)-1], value)...)
			n.Adopt(r.text, last, keyword, alias)
		}
	}
}

func isAndOrXor(n *node) bool { return n.Is("binary_operator") && n.Children[1].Is("&", "^") }

// regroupBitwise rebuilds a run of `&` and `^`, of which tree-sitter binds the wrong one tighter.
func (r *reader) regroupBitwise(top *node) {
	var run []*node // operands and operators by turns
	var flatten func(*node)
	flatten = func(n *node) {
		if !isAndOrXor(n) {
			run = append(run, n)
			return
		}
		for _, child := range n.Children {
			flatten(child)
		}
	}
	flatten(top)
	for _, operator := range []string{"&", "^"} {
		joined := []*node{run[0]}
		for i := 1; i < len(run); i += 2 {
			if !run[i].Is(operator) {
				joined = append(joined, run[i], run[i+1])
				continue
			}
			n := &node{Kind: top.Kind, Named: true}
			n.Adopt(r.text, joined[len(joined)-1], run[i], run[i+1])
			joined[len(joined)-1] = n
		}
		run = joined
	}
	top.Adopt(r.text, run[0].Children...)
}
