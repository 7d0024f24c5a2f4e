package ruby

import g "mutbox/mutators/internal/grammar"

func bindingOf(n *node) g.Binding {
	switch n.Kind {
	case "assignment", "operator_assignment", "match_pattern", "test_pattern",
		"if_modifier", "unless_modifier", "while_modifier", "until_modifier", "rescue_modifier":
		return bare
	case "call", "yield", "return", "break", "next":
		if isBareList(argumentsOf(n)) || (n.Child("receiver").Is("call") && isBareList(argumentsOf(n.Child("receiver")))) {
			return bare
		}
	case "conditional":
		return ternary
	case "range":
		return interval
	case "binary":
		operator := n.Child("operator")
		if operator.Spells("===", "<=>", "=~", "!~") {
			return equality
		}
		return bindings[binaryTokens[operator.Text]] // `and` and `or` are bare
	case "unary":
		if n.Child("operator").Spells("not", "defined?") && isCallLike(n) {
			return g.Tightest
		}
		return bindings[prefixTokens[n.Child("operator").Text]]
	}
	return g.Tightest
}

// isCallLike finds `not(a)` and `defined?(a)`, which end at their parenthesis.
func isCallLike(unary *node) bool {
	operand := unary.Child("operand")
	return operand.Is("parenthesized_statements") && operand.Start == unary.Child("operator").End
}

// slotOf returns the loosest binding that may stand in the place of n.
func slotOf(n *node) g.Binding {
	parent, first := n.Parent, n.Previous() == nil
	switch parent.Kind {
	case "binary":
		switch binding := bindingOf(parent); {
		case binding == bare:
			return bare
		case binding == power && !first:
			return negation
		case first && binding != power && binding != equality:
			return binding
		default:
			return binding + 1
		}
	case "unary":
		return bindingOf(parent)
	case "range":
		return disjunction
	case "conditional":
		if first {
			return interval
		}
		return ternary
	case "call", "element_reference", "scope_resolution":
		if first {
			return g.Tightest
		}
	}
	return bare
}

var precedence = g.Precedence{BindingOf: bindingOf, SlotOf: slotOf}
