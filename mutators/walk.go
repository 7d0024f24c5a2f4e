package mutators

import (
	"cmp"
	"slices"

	"mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/pragma"
	"mutbox/mutators/internal/salvage"
	"mutbox/mutators/internal/syntax"
)

// A place is the context that a node inherits from its ancestors.
type place struct {
	scope     string // qualified name of the innermost function or class
	stored    string // the same, as it goes into IDs
	function  string
	whole     *syntax.Node // the definition of function
	owner     *syntax.Node // the definition that has body
	body      *syntax.Node // of the function named by scope
	statement syntax.Span
	excluded  string
	// wholeExcluded is true if all of function is excluded.
	wholeExcluded bool
}

// A proposal is one operator's edit.
type proposal struct {
	grammar.Edit
	operator *Operator
	rank     int         // of the operator
	site     syntax.Span // whose first line decides on pragmas
	place    *place
	noise    Noise
	illTyped bool
	// before and after are equal for equal compiled code, or empty.
	before, after string
}

// edition orders the proposals for their IDs: those that every release has made come first.
func (p *proposal) edition() int {
	switch {
	case p.rank >= len(firstOperators):
		return 1 + p.rank
	case p.illTyped:
		return 1
	}
	return 0
}

// A walker visits a tree once, and gathers all proposals and what pragmas need to know.
type walker struct {
	writer
	reader    grammar.Reader
	proposals []*proposal
	written   int
	outline   pragma.Outline
	regions   map[Noise][]syntax.Span
	// unreadPatterns are the offsets of the patterns that get no proposals.
	unreadPatterns []int
	// around has the place of each hole, or nil for one in code that is never mutated.
	holes  []salvage.Hole
	around []*place
}

// ranksByRole lists the operators that apply to each role, so that a site need not try them all.
var ranksByRole = func() map[grammar.Role][]int {
	ranks := map[grammar.Role][]int{}
	for rank, o := range operators {
		for role := range o.rules {
			ranks[role] = append(ranks[role], rank)
		}
	}
	return ranks
}()

func (w *walker) visit(n *syntax.Node, outer *place) {
	if w.written > MaxMutantText {
		return
	}
	here := w.enter(n, outer)
	if w.reader.Inert(n) {
		w.placeHoles(n, nil)
		return
	}
	w.placeHoles(n, here)
	sites := w.reader.Sites(n)
	for i := range sites {
		w.propose(n, &sites[i], here)
	}
	for _, child := range n.Children {
		if child.Named {
			w.visit(child, here)
		}
	}
}

func (w *walker) enter(n *syntax.Node, outer *place) *place {
	here := *outer
	if n == here.body {
		here.function, here.whole, here.wholeExcluded = here.scope, here.owner, here.excluded != ""
	}
	if n.Parent != nil && n.Is(w.Blocks...) {
		w.outline.Blocks = append(w.outline.Blocks, n)
	}
	if n.Parent.Is(w.Blocks...) {
		here.statement = n.Span
		w.outline.Statements = append(w.outline.Statements, n)
	}
	if d, ok := w.reader.Defines(n); ok {
		if here.scope != "" {
			here.scope, here.stored = here.scope+".", here.stored+"."
		}
		here.scope, here.stored = here.scope+d.Name, here.stored+d.StoredName()
		if d.IsFunction {
			here.body, here.owner = d.Body, n
		}
		w.outline.Definitions = append(w.outline.Definitions, pragma.Definition{Span: n.Span, Keyword: d.Keyword})
	}
	if here.excluded == "" {
		here.excluded = w.reader.Excluded(n)
	}
	if here == *outer {
		return outer
	}
	return new(here)
}

func (w *walker) propose(n *syntax.Node, s *grammar.Site, here *place) {
	if s.Role == grammar.Pattern && s.Regex == nil {
		w.unreadPatterns = append(w.unreadPatterns, s.Start)
		return
	}
	if s.Role == grammar.Region {
		w.regions[s.Noise] = append(w.regions[s.Noise], s.Span)
		return
	}
	for _, rank := range ranksByRole[s.Role] {
		o := &operators[rank]
		if o.Name == lastResort && n != here.body {
			continue
		}
		for _, e := range o.rules[s.Role](w.writer, s) {
			w.written += e.End - e.Start + len(e.Text)
			if e.Text == e.In(w.text) || !w.reader.Allows(n, e) {
				continue
			}
			if mender, ok := w.reader.(grammar.Mender); ok {
				e = mender.Mend(n, e)
			}
			// `if(x):` must not become `ifTrue:`.
			if after := w.text[e.End:]; e.Text != "" {
				if w.Scripts != nil && e.End == here.statement.End {
					after = "" // a quote there closes an attribute, and opens no string
				}
				e.Text = gap(w.text[:e.Start], e.Text) + e.Text + gap(e.Text, after)
			}
			p := &proposal{Edit: e, operator: o, rank: rank, site: s.Span, place: here, noise: s.Noise, illTyped: s.IllTyped}
			if folder, ok := w.reader.(grammar.Folder); ok {
				p.before, p.after = folder.Compiled(n, e)
			}
			w.proposals = append(w.proposals, p)
		}
	}
}

// groupByResult gathers the proposals that leave the same text, each group in the order of the operators.
func groupByResult(text string, proposals []*proposal) [][]*proposal {
	slices.SortStableFunc(proposals, func(a, b *proposal) int { return a.edition() - b.edition() })
	results := newFingerprinter(text)
	index := make(map[uint64]int, len(proposals))
	groups := make([][]*proposal, 0, len(proposals))
	for _, p := range proposals {
		key := results.after(p.Edit)
		i, seen := index[key]
		if !seen {
			i = len(groups)
			index[key] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], p)
	}
	for _, group := range groups {
		slices.SortStableFunc(group, func(a, b *proposal) int { return cmp.Or(a.edition()-b.edition(), a.rank-b.rank) })
	}
	return groups
}
