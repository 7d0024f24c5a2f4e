package typecheck

import (
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/runner"
	"mutbox/mutators"
)

// A suspect is a mutant with the code that its own errors would be in: its outermost function, or else its lines.
type suspect struct {
	*runner.Mutant
	first, last int
	// name is what other code calls that function by, and uses has the names in it. Outside a function both are empty.
	name string
	uses map[string]bool
}

var identifier = regexp.MustCompile(`[\pL_$][\pL\pN_$]*`)

// pack deals the mutants into groups with at most one of each function. A type that is inferred outside the functions
// can flow into any of them, so those mutants have groups of their own.
func pack(mutants []*runner.Mutant) [][]suspect {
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
			groups, s.name = &inside, f.Name[strings.LastIndex(f.Name, ".")+1:]
			s.first, _ = m.Source.Position(f.Start)
			s.last, _ = m.Source.Position(f.End - 1)
			if s.uses = home.uses; s.first != home.first || s.uses == nil {
				s.uses = map[string]bool{}
				for _, word := range identifier.FindAllString(m.Source.Text[f.Body:f.End], -1) {
					s.uses[word] = true
				}
			}
		}
		if turn++; s.first > home.last || (s.name == "") != (home.name == "") {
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
		at.line += strings.Count(s.Source.Text[s.Start:s.End], "\n") - written
	}
	return at
}

// blame sorts a group by its new errors. A mutant is guilty at once only if the error is in its own code, which names no
// other function of the group. The doubtful need a smaller group.
func blame(group []suspect, errors []complaint) (guilty map[string]string, doubtful []suspect) {
	if len(errors) > 0 && len(group) == 1 {
		return map[string]string{group[0].ID: errors[0].text}, nil
	}
	guilty, names, accused := map[string]string{}, map[string]int{}, map[int]string{}
	for _, s := range group {
		names[s.name]++
	}
	for _, e := range slices.Backward(errors) {
		at := slices.IndexFunc(group, func(s suspect) bool { return s.Source.Path == e.file && s.first <= e.line && e.line <= s.last })
		if at < 0 {
			return nil, group
		}
		accused[at] = e.text
	}
	entangled := false
	for at, s := range group {
		text, isAccused := accused[at]
		if !isAccused {
			continue
		}
		leans := s.name == ""
		for word := range s.uses {
			leans = leans || names[word] > 1 || names[word] == 1 && word != s.name
		}
		if entangled = entangled || leans; !leans {
			guilty[s.ID] = text
		}
	}
	if !entangled {
		return guilty, nil
	}
	// An error may be the fault of a mutant that its code names, which has none of its own.
	named := map[string]bool{"": true}
	for at := range accused {
		for word := range group[at].uses {
			named[word] = true
		}
	}
	for at, s := range group {
		if _, isAccused := accused[at]; guilty[s.ID] == "" && (isAccused || named[s.name]) {
			doubtful = append(doubtful, s)
		}
	}
	return guilty, doubtful
}
