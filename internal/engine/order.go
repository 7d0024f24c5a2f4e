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

// A neighbourhood is a line, a function, or with neither a file.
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
	// missed counts, for each file, the mutants at load, in a row, that survived.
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

// noteAtLoad takes whether a mutant at load survived.
func (k *killers) noteAtLoad(m *model.Mutant, survived bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.missed[m.Source]++; !survived {
		k.missed[m.Source] = 0
	}
}

// worthGuessing is false amid survivors, which need the whole suite anyway.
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

// likeliestFirst orders trusted tests, given in the suite's order: those that killed a neighbour, those whose names
// speak of the mutant, then the rest by their rank.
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
