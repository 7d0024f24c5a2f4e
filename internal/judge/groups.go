package judge

import (
	"cmp"
	"math"
	"slices"

	"mutbox/internal/model"
)

// A place is a function of a file. Code outside functions has a place for each line.
type place struct {
	source   *model.Source
	function string
	line     int
}

func placeOf(m *member) place {
	if m.Function == "" {
		return lineOf(m)
	}
	return place{source: m.Source, function: m.Function}
}

func lineOf(m *member) place { return place{source: m.Source, line: m.FirstLine} }

// A pack is a group that is being filled.
type pack struct {
	members []*member
	running []*member
	// last is its last member so far, and taken says of each place that it holds whether a member there runs.
	last  *member
	taken map[place]bool
}

// admits keeps apart members that overlap, and those of one function, which easily mask each other. Members that never
// run mask nothing, so they may share a function.
func (g *pack) admits(m *member) bool {
	if last := g.last; last != nil && last.Source == m.Source && last.LastLine >= m.FirstLine && (last.End >= m.Start || last.runs || m.runs) {
		return false
	}
	runs, occupied := g.taken[placeOf(m)]
	return !occupied || !runs && !m.runs
}

// packTwice forms two sets of groups. Each member is in one group of the first. If it runs and has company there, it is
// also in one of the second, where it meets no mutant from the line of one that it has met.
func packTwice(members []*member) [2][][]*member {
	order := map[*model.Source]int{}
	for _, m := range members {
		order[m.Source] = cmp.Or(order[m.Source], len(order)+1)
	}
	members = slices.SortedStableFunc(slices.Values(members), func(a, b *member) int { return cmp.Or(order[a.Source]-order[b.Source], a.Start-b.Start) })
	running := slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return !m.runs })
	// With fewer groups than each has members, two would have to meet again.
	count := int(math.Ceil(math.Sqrt(float64(len(running)))))
	first := fill(members, count, func(_, _ *member) bool { return false })

	linesMet := map[*member]map[place]bool{}
	for _, g := range first {
		lines := map[place]bool{}
		for _, m := range g.running {
			lines[lineOf(m)], linesMet[m] = true, lines
		}
	}
	running = slices.DeleteFunc(running, func(m *member) bool { return len(linesMet[m]) == 1 })
	second := fill(running, count, func(a, b *member) bool { return linesMet[a][lineOf(b)] || linesMet[b][lineOf(a)] })

	var rounds [2][][]*member
	for round, packs := range [][]*pack{first, second} {
		for _, g := range packs {
			if len(g.members) > 0 {
				rounds[round] = append(rounds[round], g.members)
			}
		}
	}
	return rounds
}

// fill deals members, given in the order of their files, into at least count groups of about one size.
func fill(members []*member, count int, clash func(a, b *member) bool) []*pack {
	packs := make([]*pack, count)
	for i := range packs {
		packs[i] = &pack{taken: map[place]bool{}}
	}
	for _, m := range members {
		var best *pack
		for _, g := range packs {
			better := best == nil || m.runs && len(g.running) < len(best.running)
			if better && g.admits(m) && !slices.ContainsFunc(g.running, func(other *member) bool { return clash(m, other) }) {
				best = g
			}
		}
		if best == nil {
			best = &pack{taken: map[place]bool{}}
			packs = append(packs, best)
		}
		best.members, best.last, best.taken[placeOf(m)] = append(best.members, m), m, m.runs
		if m.runs {
			best.running = append(best.running, m)
		}
	}
	return packs
}
