package javascript

import (
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

func (r *reader) call(n *node) {
	r.optionalChain(n)
	if function := n.Child("function"); function.Is("member_expression") {
		name := function.Child("property")
		r.add(g.Site{Role: g.Callee, Span: name.Span, Name: name.Text})
	}
}

func (r *reader) argument(n *node) {
	if !n.Is("spread_element") {
		r.add(r.valueSite(g.ArgumentValue, n))
	}
	if n.NextPart() != nil || !n.Is("undefined") {
		r.removable(g.Argument, n, r.withComma(n), "")
	}
	r.sliceBound(n)
}

var slicers = set("slice", "substring", "subarray")

// sliceBound finds the arguments of `a.slice(start, stop)`. Only a zero can stand for a start before a stop.
func (r *reader) sliceBound(n *node) {
	function, before := n.Parent.Parent.Child("function"), n.PreviousPart()
	switch {
	case !function.Is("member_expression") || !slicers[lastName(function)] || n.Is("spread_element", "undefined"):
	case before == nil:
		r.removable(g.SliceBound, n, n.Span, "0")
	case before.PreviousPart() == nil:
		r.removable(g.SliceBound, n, r.withComma(n), "")
	}
}

// withComma returns an argument with the comma that goes with it.
func (r *reader) withComma(n *node) syntax.Span {
	comma, before := n.Next(), n.PreviousPart()
	switch {
	case comma.Is(",") && n.NextPart() != nil:
		return between(n.Start, r.lines(comma).End)
	case comma.Is(","):
		return between(n.Start, comma.End)
	case before != nil && !strings.Contains(r.text[before.End:n.Start], "\n"):
		return between(before.End, n.End)
	}
	return n.Span
}
