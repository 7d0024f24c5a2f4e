package mutators

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"mutbox/mutators/internal/pragma"
	"mutbox/mutators/internal/syntax"
)

// A Gap is code that has no mutants because some of it cannot be read. It is the named function around
// that place or, outside functions, the statement.
type Gap struct {
	Start, End          int // byte offsets
	FirstLine, LastLine int
	// Scope is the qualified name of the definition that is or holds the gap, or "".
	Scope string
	// Reason is a clause, such as "line 3 is nested too deeply".
	Reason string
}

// A loss is the code that goes without mutants because of one hole, a piece that the parser could not read.
type loss struct {
	syntax.Span
	place *place
	cause *syntax.Unreadable
}

// placeHoles records the place of each hole within n. A deeper node that holds the hole overwrites this later.
func (w *walker) placeHoles(n *syntax.Node, here *place) {
	for i := w.firstHoleAfter(n.Start); i < len(w.holes); i++ {
		hole := w.holes[i]
		if n.Parent != nil && hole.Start >= n.End {
			break
		}
		// A node that starts with the filler stands for the hole only as a statement, which takes the attributes before it.
		if n.Parent == nil || n.Start < hole.Start || n.Start == hole.Start && (n.Is(w.Blocks...) || n.Parent.Is(w.Blocks...)) {
			w.around[i] = here
		}
	}
}

// firstHoleAfter returns the index of the first hole that ends after an offset.
func (w *walker) firstHoleAfter(offset int) int {
	return sort.Search(len(w.holes), func(i int) bool { return w.holes[i].End > offset })
}

// dropUnreadable drops the proposals that touch a hole. It also drops those of a function that holds one, since they
// depend on knowing the whole function. It returns the code that is lost, sorted and without overlaps.
func (w *walker) dropUnreadable() (losses []loss) {
	if len(w.holes) == 0 {
		return nil
	}
	var dropped []loss
	for i, hole := range w.holes {
		// Pragmas take a hole for a definition, since it may be one.
		w.outline.Definitions = append(w.outline.Definitions, pragma.Definition{Span: hole.Span, Keyword: hole.Start})
		if here := w.around[i]; here != nil && !hole.IsDeclaration {
			l := loss{hole.Span, here, hole.Cause}
			if here.whole != nil {
				l.Span = syntax.Span{Start: here.whole.Start, End: max(here.whole.End, hole.End)}
			}
			dropped = append(dropped, l)
		}
	}
	slices.SortStableFunc(dropped, func(a, b loss) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	for _, l := range dropped {
		if last := len(losses) - 1; last >= 0 && l.Start < losses[last].End {
			losses[last].End = max(losses[last].End, l.End)
		} else {
			losses = append(losses, l)
		}
	}
	w.proposals = slices.DeleteFunc(w.proposals, func(p *proposal) bool {
		hole := w.firstHoleAfter(p.Start)
		lost := sort.Search(len(losses), func(i int) bool { return losses[i].End > p.Start })
		return hole < len(w.holes) && w.holes[hole].Start < p.End || lost < len(losses) && losses[lost].Start < p.End
	})
	return losses
}

// isSkipped reports whether all the mutants of the lost code would have been ignored.
func (l loss) isSkipped(s *Source, pragmas pragma.Rules) bool {
	if l.place.whole == nil && l.place.excluded != "" || l.place.wholeExcluded {
		return true
	}
	for line := s.line(l.Start); line <= s.line(l.End-1); line++ {
		if slices.ContainsFunc(operators, func(o Operator) bool { return pragmas.Reason(o.Name, line) == "" }) {
			return false
		}
	}
	return true
}

func (l loss) gap(s *Source) Gap {
	reason := fmt.Sprintf("the syntax in line %d is wrong, or unknown to mutbox", l.cause.Line)
	if l.cause.TooDeep {
		reason = fmt.Sprintf("line %d %v (over %d levels)", l.cause.Line, syntax.ErrTooDeep, MaxDepth)
	}
	return Gap{Start: l.Start, End: l.End, FirstLine: s.line(l.Start), LastLine: s.line(l.End - 1), Scope: l.place.scope, Reason: reason}
}
