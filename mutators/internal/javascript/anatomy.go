package javascript

import (
	"cmp"
	"slices"
	"strings"

	g "mutbox/mutators/internal/grammar"
)

func anatomyOf(function *node) g.Anatomy {
	anatomy := partsOfFunction(function)
	function.Child("body").Walk(func(n *node) {
		// Compilers need the call of super at the top of a constructor.
		if n.Named && n.Is(functionKinds...) && n.Child("body") != nil && !n.Child("name").Spells("constructor") {
			closure := partsOfFunction(n)
			closure.Name = cmp.Or(spellName(n.Child("name")), spellName(holderOf(n)))
			anatomy.Closures = append(anatomy.Closures, closure)
		}
	})
	return anatomy
}

func partsOfFunction(function *node) g.Anatomy {
	body := function.Child("body")
	anatomy := g.Anatomy{Body: body.Span, IsExpression: !body.Is("statement_block")}
	for _, field := range []string{"parameter", "parameters"} {
		anatomy.Parameters = append(anatomy.Parameters, boundIn(function.Child(field))...)
	}
	own := slices.Clone(anatomy.Parameters)
	body.Walk(func(n *node) {
		isOwn := n.Within(functionKinds...) == function
		switch {
		case n.Is("return_statement") && isOwn && n.First() != nil:
			anatomy.Returned = append(anatomy.Returned, n.First().Span)
		case n.Is("yield_expression") && isOwn && n.First() != nil && n.ChildOfKind("*") == nil:
			anatomy.Yielded = append(anatomy.Yielded, n.First().Span)
		case n.Is("call_expression"):
			anatomy.Calls = append(anatomy.Calls, watchable(n)...)
		case n.Is("variable_declarator"):
			own = append(own, boundIn(n.Child("name"))...)
		case n.Is("for_in_statement") && n.Child("kind") != nil:
			own = append(own, boundIn(n.Child("left"))...)
		case n.Is("this"), n.Is("identifier") && !n.Parent.Is("jsx_opening_element", "jsx_closing_element", "jsx_self_closing_element"),
			n.Is("member_expression") && n.Child("object").Is("this") && n.Child("property").Is("private_property_identifier") && isOwn:
			anatomy.Outer = append(anatomy.Outer, n.Text)
		}
	})
	slices.Sort(anatomy.Outer)
	anatomy.Outer = slices.DeleteFunc(slices.Compact(anatomy.Outer), func(name string) bool { return name == "arguments" || slices.Contains(own, name) })
	return anatomy
}

// watchable returns a call, unless watching it would change what it does.
func watchable(n *node) []g.Call {
	callee, arguments := n.Child("function"), n.Child("arguments")
	if !arguments.Is("arguments") || callee.Spells("eval", "require") {
		return nil
	}
	call, bare := g.Call{Callee: callee.Span, Arguments: arguments.Span, IsPath: isPath(callee)}, unwrapped(callee)
	switch {
	case call.IsPath && bare.Child("object") != nil:
		call.Receiver = bare.Child("object").Text
		if property := bare.Child("property"); property != nil {
			call.Method = property.Text
		}
	case call.IsPath, bare.Is("binary_expression", "ternary_expression"), bare.Is("call_expression") && !strings.Contains(bare.Text, "?."):
	default:
		return nil
	}
	return []g.Call{call}
}

// unwrapped returns an expression without the parentheses and type assertions around it.
func unwrapped(n *node) *node {
	for n.Is("parenthesized_expression", "non_null_expression", "as_expression") {
		n = n.First()
	}
	return n
}

// isPath reports whether an expression only leads from a name through members, as `this.listeners[i].fn` does.
func isPath(n *node) bool {
	switch n = unwrapped(n); {
	case n.Is("member_expression"):
		return isPath(n.Child("object"))
	case n.Is("subscript_expression"):
		return isPath(n.Child("object")) && isPath(n.Child("index"))
	}
	return n.Is("identifier", "this", "number", "string")
}

// boundIn returns the names that a pattern, or a list of parameters, declares.
func boundIn(pattern *node) (names []string) {
	switch {
	case pattern == nil:
	case pattern.Is("identifier", "shorthand_property_identifier_pattern"):
		return []string{pattern.Text}
	case pattern.Is("assignment_pattern", "object_assignment_pattern"):
		return boundIn(pattern.Child("left"))
	case pattern.Is("required_parameter", "optional_parameter"):
		return boundIn(pattern.Child("pattern"))
	case pattern.Is("pair_pattern"):
		return boundIn(pattern.Child("value"))
	case pattern.Is("formal_parameters", "object_pattern", "array_pattern", "rest_pattern"):
		for _, part := range pattern.Parts() {
			names = append(names, boundIn(part)...)
		}
	}
	return names
}
