package javascript

import (
	g "mutbox/mutators/internal/grammar"
)

func (r *reader) call(n *node) {
	r.optionalChain(n)
	r.wrapper(n)
	if function := n.Child("function"); function.Is("member_expression") {
		name := function.Child("property")
		r.Add(g.Site{Role: g.Callee, Span: name.Span, Name: name.Text})
	}
}

func (r *reader) argument(n *node) {
	if !n.Is("spread_element") {
		r.Add(r.valueSite(g.ArgumentValue, n))
	}
	if n.NextPart() != nil || !n.Is("undefined") {
		r.Add(g.Site{Role: g.Argument, Span: n.Span, Removal: g.Edit{Span: g.WithComma(r.text, n)}, Noise: r.noiseOfDropping(n)})
	}
	r.sliceBound(n)
}

var slicers = g.Set("slice", "substring", "subarray")

// sliceBound finds the arguments of `a.slice(start, stop)`. Only a zero can stand for a start before a stop.
func (r *reader) sliceBound(n *node) {
	function, before := n.Parent.Parent.Child("function"), n.PreviousPart()
	switch {
	case !function.Is("member_expression") || !slicers[lastName(function)] || n.Is("spread_element", "undefined"):
	case before == nil:
		r.Removable(g.SliceBound, n, n.Span, "0")
	case before.PreviousPart() == nil:
		r.Removable(g.SliceBound, n, g.WithComma(r.text, n), "")
	}
}
