package engine

import (
	"cmp"
	"slices"
	"sync"

	"mutbox/internal/runner"
	"mutbox/mutators"
)

// rememberedKillers is how many of a neighbourhood's latest killers are tried first.
const rememberedKillers = 8

// A neighbourhood is a line, a function, or with neither a file.
type neighbourhood struct {
	source   *mutators.Source
	function string
	line     int
}

func neighbourhoods(m *runner.Mutant) []neighbourhood {
	return []neighbourhood{{source: m.Source, line: m.FirstLine}, {source: m.Source, function: m.Function, line: -1}, {source: m.Source}}
}

// killers learns during the run which tests kill where.
type killers struct {
	mu     sync.Mutex
	latest map[neighbourhood][]int
}

func (k *killers) learn(m *runner.Mutant, test int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.latest == nil {
		k.latest = map[neighbourhood][]int{}
	}
	for _, place := range neighbourhoods(m) {
		others := slices.DeleteFunc(slices.Clone(k.latest[place]), func(other int) bool { return other == test })
		k.latest[place] = append([]int{test}, others[:min(len(others), rememberedKillers-1)]...)
	}
}

// near returns the tests that killed the mutant's neighbours, nearest first.
func (k *killers) near(m *runner.Mutant) []int {
	k.mu.Lock()
	defer k.mu.Unlock()
	var tests []int
	for _, place := range neighbourhoods(m) {
		tests = append(tests, k.latest[place]...)
	}
	return tests
}

// likeliestFirst orders trusted tests, given in the suite's order: those that killed a neighbour, then one case of
// each test function, then the rest. Slow tests come after quick ones.
func (r *run) likeliestFirst(m *runner.Mutant, tests []int) []int {
	var front, firsts, rest []int
	for _, killer := range r.killers.near(m) {
		if _, covers := slices.BinarySearch(tests, killer); covers && !slices.Contains(front, killer) {
			front = append(front, killer)
		}
	}
	previous := ""
	for _, test := range tests {
		function := r.suite.tests[test].Function
		switch {
		case slices.Contains(front, test):
		case function != previous:
			firsts = append(firsts, test)
		default:
			rest = append(rest, test)
		}
		previous = function
	}
	others := append(firsts, rest...)
	slices.SortStableFunc(others, func(a, b int) int { return cmp.Compare(r.suite.cost[a]/quickTest, r.suite.cost[b]/quickTest) })
	return append(front, others...)
}
