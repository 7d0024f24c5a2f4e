package engine

import (
	"slices"
	"sync"

	"mutbox/internal/model"
	"mutbox/mutators"
)

const (
	// rememberedKillers is how many of a neighbourhood's latest killers are tried first.
	rememberedKillers = 8
	// survivorStreak is how many mutants at load must survive in a row for the next to be expected to.
	survivorStreak = 4
)

// A neighbourhood is a line, a function, or a whole file if it names neither.
type neighbourhood struct {
	source   *mutators.Source
	function string
	line     int
}

func neighbourhoods(m *model.Mutant) []neighbourhood {
	return []neighbourhood{{source: m.Source, line: m.FirstLine}, {source: m.Source, function: m.Function, line: -1}, {source: m.Source}}
}

// killers learns during the run which tests kill where.
type killers struct {
	mu     sync.Mutex
	latest map[neighbourhood][]int
	// missed counts, for each file, how many mutants that run at load have survived in a row.
	missed map[*mutators.Source]int
}

func (k *killers) learn(m *model.Mutant, test int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, place := range neighbourhoods(m) {
		others := slices.DeleteFunc(slices.Clone(k.latest[place]), func(other int) bool { return other == test })
		k.latest[place] = append([]int{test}, others[:min(len(others), rememberedKillers-1)]...)
	}
}

// noteAtLoad records whether a mutant that runs at load survived.
func (k *killers) noteAtLoad(m *model.Mutant, survived bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.missed[m.Source]++; !survived {
		k.missed[m.Source] = 0
	}
}

// worthGuessing reports whether to try likely killers first. Amid survivors it is not: they need the whole suite anyway.
func (k *killers) worthGuessing(m *model.Mutant) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.missed[m.Source] < survivorStreak
}

// near returns the tests that killed the mutant's neighbours, nearest first.
func (k *killers) near(m *model.Mutant) []int {
	k.mu.Lock()
	defer k.mu.Unlock()
	var tests []int
	for _, place := range neighbourhoods(m) {
		tests = append(tests, k.latest[place]...)
	}
	return tests
}

// likeliestFirst reorders tests that are given in the suite's order. First come those that killed a neighbour, then
// those whose names share words with the mutant, then the rest by their rank.
func (r *run) likeliestFirst(m *model.Mutant, tests []int) []int {
	var front []int
	for _, killer := range r.killers.near(m) {
		if _, covers := slices.BinarySearch(tests, killer); covers && !slices.Contains(front, killer) {
			front = append(front, killer)
		}
	}
	rest := slices.DeleteFunc(slices.Clone(tests), func(test int) bool { return slices.Contains(front, test) })
	slices.SortFunc(rest, func(a, b int) int { return r.ranking.rank[a] - r.ranking.rank[b] })
	named := r.ranking.namedLike(m, rest)
	return slices.Concat(front, named, slices.DeleteFunc(rest, func(test int) bool { return slices.Contains(named, test) }))
}
