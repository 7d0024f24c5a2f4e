package ruby

import (
	"regexp"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

// callsPlainly reports whether n calls one of the methods on self or on Kernel.
func callsPlainly(n *node, methods ...string) bool {
	if n.Is("identifier") {
		return n.Spells(methods...)
	}
	return n.Is("call") && n.Child("method").Spells(methods...) && (n.Child("receiver") == nil || n.Child("receiver").Spells("Kernel"))
}

// argumentsOf returns the list of a call, or of a keyword such as `yield`, or nil.
func argumentsOf(n *node) *node {
	if first := n.First(); first.Is("argument_list") {
		return first
	}
	return n.Child("arguments")
}

// isBareList finds arguments that have no parentheses of their own.
func isBareList(list *node) bool { return list != nil && list.Children[0].Named }

func (r *reader) call(n *node) {
	receiver, operator, method := n.Child("receiver"), n.Child("operator"), n.Child("method")
	if operator.Spells("&.") {
		r.removable(g.OptionalChain, operator, operator.Span, ".")
	}
	isSetter := n.Field == "left" && n.Parent.Is("assignment", "operator_assignment") || n.Parent.Is("left_assignment_list")
	if receiver != nil && method != nil && !isSetter && !receiver.Spells("IO", "Kernel") {
		r.Add(g.Site{Role: g.Callee, Span: method.Span, Name: method.Text})
		r.wrapper(n)
	}
	r.lock(n)
}

func (r *reader) argument(n *node) {
	call := n.Parent.Parent
	if !call.Is("call", "yield") || isVisibility(call) || isTypeAssertion(call) || n.Is("method", "singleton_method") {
		return
	}
	r.removeArgument(n)
	switch {
	case n.Is("pair"):
		if value := n.Child("value"); value != nil {
			r.nullable(r.siteOf(g.ArgumentValue, value))
		}
	case !n.Is("splat_argument", "hash_splat_argument", "block_argument", "forward_argument"):
		r.nullable(r.siteOf(g.ArgumentValue, n))
	}
}

// unclearStart finds what would read as a block, an operator or a modifier right after a method's name.
var unclearStart = regexp.MustCompile(`^(?:[{(.]|[-+/%*&][\s=]|(?:if|unless|while|until)\b)`)

func (r *reader) removeArgument(n *node) {
	list, before, after := n.Parent, n.PreviousPart(), n.NextPart()
	name := list.Previous()
	span, text := n.Span, ""
	switch {
	case after != nil && before == nil && isBareList(list) && (name.End == n.Start || unclearStart.MatchString(after.Text)):
		span, text = syntax.Between(name.End, list.End), "("+r.text[after.Start:list.End]+")"
		if len(r.heredocsBy(openerOf, span)) > 0 {
			return
		}
	case after != nil:
		if span.End = n.Next().End; strings.TrimSpace(r.text[span.End:after.Start]) == "" || isBareList(list) && before == nil {
			span.End = after.Start
		}
	case before != nil:
		if isBareList(list) && before.Is("pair") && before.Child("value") == nil { // `f a:` would take the next line
			return
		}
		span.Start = before.End
	case isBareList(list): // without a list, these two mean something else
		span.Start, text = name.End, textIf(name.Is("super", "constant"), "()")
	case n.Next().Is(","):
		span.End = n.Next().End
	}
	span, kept := r.withBodies(span)
	r.Add(g.Site{Role: g.Argument, Span: n.Span, Removal: g.Edit{Span: span, Text: text + kept}, Noise: r.noiseOfDropping(n)})
}
