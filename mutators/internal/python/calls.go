package python

import (
	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

// bareDeepcopy stands for a `deepcopy` whose file has no `copy` at hand.
const bareDeepcopy = "copy.deepcopy"

var swappedBuiltins = g.Set("min", "max", "any", "all")

func (r *reader) callee(call *node) {
	r.wrapper(call)
	function := call.Child("function")
	s := g.Site{Role: g.Callee, Span: function.Span, Name: lastName(function)}
	switch {
	case function.Is("attribute"):
		s.Span = function.Child("attribute").Span
		if (s.Name == "split" || s.Name == "rsplit") && !r.limitsSplits(call) {
			return
		}
	case r.resolve(function) == bareDeepcopy:
		if s.Name = "deepcopy"; r.imports["copy"] != "copy.copy" {
			s.Name = bareDeepcopy
		}
	case !swappedBuiltins[function.Text]:
		return
	}
	r.Add(s)
}

// limitsSplits tells the calls of a string's split in which the direction matters.
func (r *reader) limitsSplits(call *node) bool {
	_, isModule := r.imports[call.Child("function").Child("object").Text]
	return !isModule && argumentOf(call, 1, "maxsplit") != nil
}

// argumentOf returns the value passed at a position or by a keyword, or nil.
func argumentOf(call *node, position int, keyword string) *node {
	for i, argument := range call.Child("arguments").Parts() {
		if argument.Is("keyword_argument") {
			if argument.Child("name").Spells(keyword) {
				return argument.Child("value")
			}
		} else if i == position {
			return argument
		}
	}
	return nil
}

func (r *reader) argument(n *node) {
	call := n.Parent.Parent
	if !call.Is("call") { // the bases of a class
		return
	}
	function := call.Child("function")
	if r.typingName(function) != "cast" && !restatesDefault(function, n) {
		r.Add(g.Site{Role: g.Argument, Span: n.Span, Removal: g.Edit{Span: g.WithComma(r.text, n)}, Noise: r.noiseOfDropping(function, n)})
	}
	switch {
	case n.Is("keyword_argument"):
		r.Add(siteOf(g.ArgumentValue, n.Child("value")))
		if name := n.Child("name"); function.Spells("dict") && !r.keywords[keyword{n.Parent, name.Text + "XX"}] {
			r.Add(siteOf(g.Key, name))
		}
	case !isStarred(n):
		r.Add(siteOf(g.ArgumentValue, n))
	}
}

// A keyword is a name used in one list of arguments.
type keyword struct {
	list *node
	name string
}

// restatesDefault finds the None of `d.get(k, None)` and the 0 of `range(0, n)`.
func restatesDefault(function, n *node) bool {
	before, after := n.PreviousPart(), n.NextPart()
	if function.Spells("range") {
		return n.Spells("0") && before == nil && after != nil && after.NextPart() == nil
	}
	return n.Is("none") && lastName(function) == "get" && before != nil && before.PreviousPart() == nil && after == nil
}

// loneGenerator handles `f(x for x in y)`, whose parentheses are the call's.
func (r *reader) loneGenerator(n *node) {
	if n.Is("generator_expression") {
		inside := syntax.Between(n.First().Start, n.Children[len(n.Children)-2].End)
		noise := r.signatureOf(n.Parent.Child("function")).Dropping(0, true, "")
		r.Add(g.Site{Role: g.Argument, Span: n.First().Span, Removal: g.Edit{Span: inside}, Noise: noise})
		r.Add(g.Site{Role: g.ArgumentValue, Span: inside})
	}
}
