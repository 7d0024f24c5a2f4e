package python

import (
	"slices"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

// Allows implements grammar.Reader. It holds the rules that only Python's compiler knows.
func (r *reader) Allows(n *node, e g.Edit) bool {
	if !e.Keeps && len(r.needs) > 0 {
		if slices.ContainsFunc(r.needs[scopeOf(n)], e.Contains) {
			return false
		}
	}
	if n.Field == "key" && n.Parent.Is("dict_pattern") && r.clashing[n.Parent] {
		return false
	}
	return n.Within("interpolation") == nil || r.fitsInterpolation(e)
}

// fitsInterpolation keeps `{{` from forming, and quotes out that Python before 3.12 would take for the string's end.
func (r *reader) fitsInterpolation(e g.Edit) bool {
	if r.text[e.Start-1] == '{' && strings.HasPrefix(e.Text, "{") {
		return false
	}
	return !strings.Contains(e.Text, `"`) || strings.Contains(e.In(r.text), `"`)
}

// hasDistinctTextKeys reports whether no change to a key of a mapping pattern can make it equal to another.
func hasDistinctTextKeys(pattern *node) bool {
	keys, risky := 0, false
	for _, n := range pattern.Children {
		if n.Field == "key" && n.Named {
			keys++
			literal := literalOf(n)
			risky = risky || literal == nil || literal.Empty || strings.Contains(n.Text, "XX")
		}
	}
	return keys == 1 || !risky
}

// scopeOf returns the function, lambda, class or module in which n is evaluated, or as whose parameter it is bound.
func scopeOf(n *node) *node {
	parameter := n.Is("identifier") && n.Within("parameters", "lambda_parameters") != nil && !n.Parent.Is("named_expression")
	for ; n.Parent != nil; n = n.Parent {
		if n.Parent.Is("function_definition", "lambda", "class_definition") && (n.Field == "body" || parameter) {
			return n.Parent
		}
	}
	return n
}

// findNeeds returns the spans that no mutant may drop whole from each scope. One runs from the
// first yield to the last; others do so for the bindings of each name that an inner scope calls nonlocal.
func findNeeds(root *node, yields, nonlocals []*node) map[*node][]syntax.Span {
	type name struct {
		scope *node
		text  string
	}
	spans := map[name]syntax.Span{}
	note := func(n *node, text string) {
		key := name{scopeOf(n), text}
		span, ok := spans[key]
		if !ok {
			span.Start = n.Start
		}
		spans[key] = syntax.Between(span.Start, n.End)
	}
	for _, n := range yields {
		note(n.Children[0], "yield")
	}
	needs := map[*node][]syntax.Span{}
	for key, span := range spans {
		needs[key.scope] = []syntax.Span{span}
	}
	if len(nonlocals) == 0 {
		return needs
	}

	wanted, borrowed := map[string]bool{}, map[name]bool{}
	for _, n := range nonlocals {
		wanted[n.Text], borrowed[name{scopeOf(n), n.Text}] = true, true
	}
	root.Walk(func(n *node) {
		if n.Kind == "identifier" && wanted[n.Text] && binds(n) {
			note(n, n.Text)
		}
	})
	for borrower := range borrowed {
		for scope := borrower.scope; scope != root; {
			scope = scopeOf(scope)
			owner := name{scope, borrower.text}
			if span, ok := spans[owner]; ok && !borrowed[owner] && !scope.Is("class_definition") {
				needs[scope] = append(needs[scope], span)
				break
			}
		}
	}
	return needs
}
