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
		return place{source: m.Source, line: m.FirstLine}
	}
	return place{source: m.Source, function: m.Function}
}

// A pack is a group that is being filled.
type pack struct {
	members []*member
	running []*member
	// last is its last member so far, and taken has a member for each place that it holds.
	last  *member
	taken map[place]*member
}

func newPacks(count int) (packs []*pack) {
	for range count {
		packs = append(packs, &pack{taken: map[place]*member{}})
	}
	return packs
}

func (g *pack) add(m *member) {
	if g.members, g.last, g.taken[placeOf(m)] = append(g.members, m), m, m; m.runs {
		g.running = append(g.running, m)
	}
}

// admits keeps apart members that overlap, and those of one function, which easily mask each other. Members that never
// run mask nothing, so they may share a function, and so may sociable ones.
func (g *pack) admits(m *member) bool {
	if last := g.last; last != nil && last.Source == m.Source && last.LastLine >= m.FirstLine && (last.End >= m.Start || last.runs || m.runs) {
		return false
	}
	other := g.taken[placeOf(m)]
	return other == nil || !other.runs && !m.runs || other.sociable && m.sociable
}

// packTwice forms two sets of groups. Each member is in one group of the first. If it runs and has company there, it is
// also in one of the second, where it meets none of them again.
func packTwice(members []*member) [2][][]*member {
	members, surplus, count := thinCrowds(inFileOrder(members))
	running := slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return !m.runs })
	first := fill(members, count, func(_, _ *member) bool { return false })

	firstOf := map[*member]*pack{}
	for _, g := range first {
		for _, m := range g.running {
			firstOf[m] = g
		}
	}
	running = slices.DeleteFunc(running, func(m *member) bool { return len(firstOf[m].running) == 1 })
	second := fill(running, count, func(a, b *member) bool { return firstOf[a] == firstOf[b] })

	var rounds [2][][]*member
	for round, packs := range [][]*pack{first, second} {
		for _, g := range packs {
			if len(g.members) > 0 {
				rounds[round] = append(rounds[round], g.members)
			}
		}
	}
	for _, m := range surplus {
		rounds[0] = append(rounds[0], []*member{m})
	}
	return rounds
}

// crowdOf names the members of which a group can hold only one.
func crowdOf(m *member) place {
	if m.sociable {
		return place{source: m.Source, line: m.FirstLine}
	}
	return placeOf(m)
}

// thinCrowds chooses the number of groups in a set, and takes out the members of each crowd that outnumber them. Alone
// such a member costs one run of the suite, and a further group in each set costs two.
func thinCrowds(members []*member) (kept, surplus []*member, count int) {
	sizes := map[place]int{}
	for _, m := range members {
		if m.runs {
			sizes[crowdOf(m)]++
		}
	}
	for ; ; count++ {
		seated, overflowing := 0, 0
		for _, size := range sizes {
			if seated += min(size, count); size > count {
				overflowing++
			}
		}
		if overflowing <= 2 && leastGroups(seated) <= count {
			break
		}
	}
	for _, m := range members {
		if crowd := crowdOf(m); m.runs && sizes[crowd] > count {
			sizes[crowd]--
			surplus = append(surplus, m)
		} else {
			kept = append(kept, m)
		}
	}
	return kept, surplus, count
}

// leastGroups returns the size of one set of groups. With fewer groups than each has members, two would have to meet again.
func leastGroups(members int) int { return int(math.Ceil(math.Sqrt(float64(members)))) }

func inFileOrder(members []*member) []*member {
	order := map[*model.Source]int{}
	for _, m := range members {
		order[m.Source] = cmp.Or(order[m.Source], len(order)+1)
	}
	return slices.SortedStableFunc(slices.Values(members), func(a, b *member) int { return cmp.Or(order[a.Source]-order[b.Source], a.Start-b.Start) })
}

// fill deals members, given in the order of their files, into at least count groups of about one size.
func fill(members []*member, count int, clash func(a, b *member) bool) []*pack {
	packs := newPacks(count)
	for _, m := range members {
		var best *pack
		for _, g := range packs {
			better := best == nil || m.runs && len(g.running) < len(best.running)
			if better && g.admits(m) && !slices.ContainsFunc(g.running, func(other *member) bool { return clash(m, other) }) {
				best = g
			}
		}
		if best == nil {
			best = newPacks(1)[0]
			packs = append(packs, best)
		}
		best.add(m)
	}
	return packs
}
