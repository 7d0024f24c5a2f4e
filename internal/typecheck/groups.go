package typecheck

import (
	"slices"
	"strings"

	"mutbox/internal/model"
	"mutbox/mutators"
)

// A suspect is a mutant with the code that its own errors would be in: its outermost function, or else its lines.
type suspect struct {
	*model.Mutant
	first, last int
	inFunction  bool
}

// pack puts the mutants into groups with at most one of each function. A type that is inferred outside the functions
// can flow into any of them, so those mutants have groups of their own.
func pack(mutants []*model.Mutant) [][]suspect {
	var inside, outside [][]suspect
	var functions []mutators.Function
	var home suspect
	turn := 0
	for i, m := range mutants {
		if i == 0 || m.Source != mutants[i-1].Source {
			functions, home = m.Source.Functions(), suspect{}
		}
		for len(functions) > 0 && functions[0].End <= m.Start {
			functions = functions[1:]
		}
		groups, s := &outside, suspect{Mutant: m, first: m.FirstLine, last: m.LastLine}
		if len(functions) > 0 && functions[0].Body <= m.Start && m.End <= functions[0].End {
			f := functions[0]
			groups, s.inFunction = &inside, true
			s.first, _ = m.Source.Position(f.Start)
			s.last, _ = m.Source.Position(f.End - 1)
		}
		if turn++; s.first > home.last || s.inFunction != home.inFunction {
			turn = 0
		}
		free := turn
		for free < len(*groups) && clashes((*groups)[free], s) {
			free++
		}
		if free >= len(*groups) {
			*groups, free = append(*groups, nil), len(*groups)
		}
		(*groups)[free], home = append((*groups)[free], s), s
	}
	return slices.Concat(inside, outside)
}

func clashes(group []suspect, s suspect) bool {
	last := group[len(group)-1]
	return last.Source == s.Source && last.last >= s.first
}

// filesOf lays a group over its files.
func filesOf(group []suspect) map[string][]byte {
	bySource, files := map[*mutators.Source][]mutators.Mutant{}, map[string][]byte{}
	for _, s := range group {
		bySource[s.Source] = append(bySource[s.Source], s.Mutant.Mutant)
	}
	for source, mutants := range bySource {
		files[source.Path] = source.Apply(mutants...)
	}
	return files
}

// unmoved returns where a line of a mutated file stands in the original. All lines of a mutant count as its first.
func unmoved(group []suspect, at place) place {
	for _, s := range group {
		if s.Source.Path != at.file || at.line <= s.FirstLine {
			continue
		}
		written := strings.Count(s.Replacement, "\n")
		if at.line <= s.FirstLine+written {
			return place{at.file, s.FirstLine}
		}
		at.line += s.linesRemoved() - written
	}
	return at
}

// folded returns the place that unmoved gives to a line of the original, once the group is laid over it.
func folded(group []suspect, at place) place {
	for _, s := range group {
		if s.Source.Path == at.file && s.FirstLine < at.line && at.line <= s.FirstLine+s.linesRemoved() {
			return place{at.file, s.FirstLine}
		}
	}
	return at
}

func (s suspect) linesRemoved() int { return strings.Count(s.Source.Text[s.Start:s.End], "\n") }

// split divides a group that has new errors into the groups to check next. An error's place proves nothing, since an
// inferred type can carry a mutant's effect into any function. So each mutant with an error in its own code is checked
// alone, and the others together. If there is no such mutant, the group is halved.
func split(group []suspect, errors []complaint) (parts [][]suspect) {
	var others []suspect
	for _, s := range group {
		if slices.ContainsFunc(errors, func(e complaint) bool { return s.Source.Path == e.file && s.first <= e.line && e.line <= s.last }) {
			parts = append(parts, []suspect{s})
		} else {
			others = append(others, s)
		}
	}
	switch {
	case len(parts) == 0:
		return [][]suspect{group[:len(group)/2], group[len(group)/2:]}
	case len(others) == 0:
		return parts
	}
	return append(parts, others)
}
