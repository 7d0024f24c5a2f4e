package rust

import (
	"slices"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

// zeroed adds a site at which null is spelled as zero, if there is one and n is something else.
func (r *reader) zeroed(role g.Role, n *node, zero string) {
	if zero != "" && !isZero(n) && !r.diverges(n) && !r.givesType(n) {
		r.Add(g.Site{Role: role, Span: n.Span, Spell: map[g.Token]string{g.Null: zero}})
	}
}

// givesType reports whether n hands on a variable whose type would be unknown without it.
func (r *reader) givesType(n *node) bool {
	if n.Is("call_expression") {
		n = n.Child("arguments")
	}
	if !n.Is("arguments", "tuple_expression", "reference_expression") {
		return r.localOf(n).takesTypeFromUse()
	}
	return slices.ContainsFunc(n.Children, func(part *node) bool {
		return part.Is("identifier", "tuple_expression", "reference_expression") && r.givesType(part)
	})
}

func (r *reader) returned(n, t *node) {
	role := g.Returned
	if functionOf(n).Is("closure_expression") {
		role = g.LambdaBody
	}
	zero := r.zeroOf(t)
	if r.zeroed(role, n, zero); zero == "false" || zero == "Ok(false)" {
		r.predicate(n, strings.Replace(zero, "false", "true", 1))
	}
}

func (r *reader) assigned(n *node) {
	switch t := r.expectedType(n); {
	case t != nil:
		r.zeroed(g.Assigned, n, r.zeroOf(t))
	case n.Field == "right" && calledName(n) == "Some" && !n.Parent.Parent.Is("arguments") && !r.needsFilling(n.Parent.Child("left")):
		r.zeroed(g.Assigned, n, "None")
	}
}

// closureBody knows a predicate by its operator. Other closures show their type only if they declare it.
func (r *reader) closureBody(n *node) {
	if n.Is("binary_expression") && bindingOf(n) <= comparison {
		r.zeroed(g.LambdaBody, n, "false")
		r.predicate(n, "true")
	}
}

func (r *reader) argument(n *node) {
	switch t := r.expectedType(n); {
	case !n.Parent.Parent.Is("call_expression") || isAttribute(n):
	case t != nil:
		r.zeroed(g.ArgumentValue, n, r.zeroOf(t))
	case calledName(n) == "Some":
		r.zeroed(g.ArgumentValue, n, "None")
	}
}

func (r *reader) body(block *node) {
	first := block.First()
	for first.Is("inner_attribute_item") {
		first = first.NextPart()
	}
	statement := "return;"
	if t := block.Parent.Child("return_type"); t != nil {
		statement = "return " + r.zeroOf(t) + ";"
	}
	if first == nil {
		return
	}
	spellings := map[g.Token]string{}
	if statement != "return ;" && !isZero(first) && !first.Spells(statement) {
		spellings[g.Return] = statement
	}
	if !first.Spells("()", "return;") && !divergingMacros[macroName(first.Inside("expression_statement"))] {
		spellings[g.Escape] = "panic!();"
	}
	s := g.Site{Role: g.Body, Span: first.FirstToken("string_literal", "raw_string_literal").Span, Separator: " ", Spell: spellings}
	if r.lastOf(block) == nil { // none of its code is built
		s.Noise = g.SameCode
	}
	r.Add(s)
}

func (r *reader) callee(call *node) {
	r.wrapper(call)
	r.lastCall(call)
	function := call.Child("function")
	if function.Is("generic_function") {
		function = function.Child("function")
	}
	name, argument := lastName(function), call.Child("arguments").First()
	other := counterparts[name]
	_, isOwn := r.functions[name]
	_, hasOwnOther := r.functions[other]
	switch {
	case other == "", isOwn && !hasOwnOther:
	case function.Is("identifier") && !hasOwnOther && !r.imported[other]:
	case name == "find" && !isString(argument) && !argument.Is("char_literal"): // an iterator may not run backwards
	case name == "last" && function.Child("value").Is("call_expression"): // an iterator has no `first`
	default:
		r.Add(g.Site{Role: g.Callee, Span: syntax.Between(function.End-len(name), function.End), Name: name})
	}
}
