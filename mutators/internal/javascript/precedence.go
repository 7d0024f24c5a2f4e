package javascript

import (
	"slices"

	g "mutbox/mutators/internal/grammar"
)

func operatorOf(n *node) g.Token {
	if !n.Is("binary_expression") {
		return g.Other
	}
	return binaryTokens[n.Child("operator").Kind]
}

func bindingOf(n *node) g.Binding {
	switch n.Kind {
	case "sequence_expression":
		return sequence
	case "assignment_expression", "augmented_assignment_expression", "ternary_expression", "arrow_function", "yield_expression":
		return assignment
	case "binary_expression":
		return bindings[operatorOf(n)]
	case "as_expression", "satisfies_expression":
		return relation
	case "unary_expression", "await_expression", "type_assertion":
		return prefixed
	case "update_expression":
		return postfixed
	}
	return g.Tightest
}

// slotOf returns the loosest binding that n may have where it stands.
func slotOf(n *node) g.Binding {
	leads := n.Previous() == nil
	switch n.Parent.Kind {
	case "binary_expression":
		return operandSlot(n, leads)
	case "unary_expression", "await_expression", "type_assertion":
		return prefixed
	case "update_expression", "new_expression", "class_heritage", "extends_clause":
		return g.Tightest
	case "member_expression", "subscript_expression", "call_expression", "non_null_expression", "instantiation_expression":
		if leads {
			return g.Tightest
		}
	case "as_expression", "satisfies_expression":
		return relation
	case "ternary_expression":
		if leads {
			return coalescence
		}
	}
	return sequence
}

func operandSlot(n *node, isLeft bool) g.Binding {
	switch operator := operatorOf(n.Parent); {
	case operator == g.Coalesce: // it does not mix with && or ||
		return bitOr
	case operator == g.Power && isLeft: // -a ** b is an error
		return postfixed
	case operator == g.Power || isLeft:
		return bindings[operator]
	default:
		return bindings[operator] + 1
	}
}

var precedence = g.Precedence{BindingOf: bindingOf, SlotOf: slotOf}

func regroupAll(text string, n *node) {
	for _, child := range n.Children {
		regroupAll(text, child)
	}
	if n.Is("class_body") {
		attachDecorators(text, n)
	}
	regroup(text, n)
}

// regroup mends tree-sitter's reading of TypeScript's suffixes. It takes `a && b!.c` for `(a && b)!.c`,
// and likewise with `as` and with type arguments.
func regroup(text string, n *node) {
	if len(n.Children) < 2 {
		return
	}
	head := n.Children[0]
	if !endsInOperand(head) || bindingOf(head) >= slotOf(head) || (operatorOf(n) == g.Coalesce && operatorOf(head) == g.Coalesce) {
		return
	}
	operand, suffix := head.LastChild(), n.Children[1:]
	prefix := slices.Clone(head.Children[:len(head.Children)-1])
	n.Kind, head.Kind = head.Kind, n.Kind
	head.Field, operand.Field = operand.Field, head.Field
	head.Adopt(text, append([]*node{operand}, suffix...)...)
	n.Adopt(text, append(prefix, head)...)
	regroup(text, head)
}

func endsInOperand(n *node) bool {
	return n.Is("binary_expression", "unary_expression", "await_expression", "type_assertion", "update_expression", "ternary_expression",
		"assignment_expression", "augmented_assignment_expression", "arrow_function", "yield_expression") &&
		n.LastChild().Named && !n.LastChild().Is("statement_block")
}

// attachDecorators moves decorators into their method, where JavaScript's parser has them and TypeScript's does not.
func attachDecorators(text string, body *node) {
	var members, decorators []*node
	for _, child := range body.Children {
		if child.Is("decorator") {
			decorators = append(decorators, child)
			continue
		}
		if len(decorators) > 0 {
			child.Adopt(text, append(decorators, child.Children...)...)
		}
		members, decorators = append(members, child), nil
	}
	body.Adopt(text, members...)
}
