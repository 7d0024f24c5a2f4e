package judge

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/model"
)

const (
	// rememberedKillers is how many of a neighbourhood's latest killers are tried first.
	rememberedKillers = 8
	// survivorStreak is how many mutants at load must survive in a row for the next to be expected to.
	survivorStreak = 4
)

// A neighbourhood is a line, a function, or a whole file if it names neither.
type neighbourhood struct {
	source   *model.Source
	function string
	line     int
}

// neighbourhoodAtLoad stands for the code of a file that is in no function.
func neighbourhoodAtLoad(source *model.Source) neighbourhood {
	return neighbourhood{source: source, line: -1}
}

func lineOf(m *model.Mutant) neighbourhood { return neighbourhood{source: m.Source, line: m.FirstLine} }

func neighbourhoods(m *model.Mutant) []neighbourhood {
	return []neighbourhood{lineOf(m), functionOf(m), {source: m.Source}}
}

// killers learns during the run which tests kill where.
type killers struct {
	latest map[neighbourhood][]int
	// missed counts, for each file, how many mutants that run at load have survived in a row.
	missed map[*model.Source]int
	// outlived counts, for each file, how many at load have passed their first tests since one of them was last killed.
	outlived map[*model.Source]int
	// onlySurvivors says, for a line that runs at load, whether all of its mutants so far have passed their tests.
	onlySurvivors map[neighbourhood]bool
}

func newKillers() killers {
	return killers{latest: map[neighbourhood][]int{}, missed: map[*model.Source]int{}, outlived: map[*model.Source]int{}, onlySurvivors: map[neighbourhood]bool{}}
}

func (k *killers) learn(m *model.Mutant, test int) {
	for _, place := range neighbourhoods(m) {
		others := slices.DeleteFunc(slices.Clone(k.latest[place]), func(other int) bool { return other == test })
		k.latest[place] = append([]int{test}, others[:min(len(others), rememberedKillers-1)]...)
	}
}

// noteAtLoad records whether a mutant that runs at load survived.
func (k *killers) noteAtLoad(m *model.Mutant, survived bool) {
	if k.missed[m.Source]++; !survived {
		k.missed[m.Source] = 0
	}
}

func (k *killers) noteOnLine(m *model.Mutant, survived bool) {
	all, known := k.onlySurvivors[lineOf(m)]
	k.onlySurvivors[lineOf(m)] = survived && (all || !known)
}

// expectsSurvivor reports whether a mutant at load is amid survivors, in its file and on its line.
func (k *killers) expectsSurvivor(m *model.Mutant) bool {
	return k.outlived[m.Source] >= survivorStreak && k.onlySurvivors[lineOf(m)]
}

// worthGuessing reports whether to try likely killers first. Amid survivors it is not: they need the whole suite anyway.
func (k *killers) worthGuessing(m *model.Mutant) bool {
	return k.missed[m.Source] < survivorStreak
}

// near returns the tests that killed the mutant's neighbours, nearest first.
func (k *killers) near(m *model.Mutant) []int {
	var tests []int
	for _, place := range neighbourhoods(m) {
		tests = append(tests, k.latest[place]...)
	}
	return tests
}

// likeliestFirst reorders tests that are given in the suite's order. First come those that killed a neighbour, then
// those whose names share words with the mutant, then the rest by their rank.
func (p *Policy) likeliestFirst(m *model.Mutant, tests []int) []int {
	var front []int
	for _, killer := range slices.Concat(p.formerKiller(m), p.killers.near(m)) {
		if holds(tests, killer) && !slices.Contains(front, killer) {
			front = append(front, killer)
		}
	}
	rest := slices.DeleteFunc(slices.Clone(tests), func(test int) bool { return slices.Contains(front, test) })
	slices.SortFunc(rest, func(a, b int) int { return p.ranking.rank[a] - p.ranking.rank[b] })
	named := p.ranking.namedLike(m, rest)
	return slices.Concat(front, named, slices.DeleteFunc(rest, func(test int) bool { return slices.Contains(named, test) }))
}

const (
	// namedGuesses is how many tests may go ahead of their rank for their names.
	namedGuesses = 16
	// commonness is how many earlier tests must hit a probe before hitting it no longer raises a test's rank.
	commonness = 3
	// leastCost is added to each test's time, since the times of the quickest are mostly noise.
	leastCost = model.Millisecond
)

// A ranking says which tests are likely killers before any has killed. It changes the order of tests, never the verdict.
type ranking struct {
	suite *suite
	// rank is each test's place. Quick tests come early, and so do those that reach code which few before them do, and
	// the first case of each test function.
	rank []int
	// namedWith maps a word to the tests that have it in their names.
	namedWith map[string][]int
}

func newRanking(c *coverage) *ranking {
	s := c.suite
	r := &ranking{suite: s, rank: make([]int, len(s.tests)), namedWith: map[string][]int{}}
	order, class := make([]int, len(s.tests)), make([]int, len(s.tests))
	seen := map[model.Probe]int{}
	for index, test := range s.tests {
		rarest := commonness
		for _, probe := range c.traces[index].Probes {
			rarest = min(rarest, seen[probe])
			seen[probe]++
		}
		order[index], class[index] = index, 2*rarest
		if index > 0 && s.tests[index-1].Function == test.Function {
			class[index]++
		}
		for _, word := range wordsOf(test.Function) {
			r.namedWith[word] = append(r.namedWith[word], index)
		}
	}
	// Each class is taken to be half as likely to kill as the one before it.
	price := func(test int) model.Duration { return (s.cost[test] + leastCost) << class[test] }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(price(a), price(b)) })
	for place, test := range order {
		r.rank[test] = place
	}
	return r
}

var word = regexp.MustCompile(`[A-Z]?[a-z]{3,}|[A-Z]{3,}`)

func wordsOf(text string) []string {
	words := word.FindAllString(text, -1)
	for i, found := range words {
		words[i] = strings.TrimSuffix(strings.ToLower(found), "s")
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// namedLike returns the quick tests whose names share the rarest words with the mutant, its line and its function.
func (r *ranking) namedLike(m *model.Mutant, tests []int) []int {
	if len(tests) <= namedGuesses/2 {
		return nil
	}
	const context = 120
	text := m.Source.Text
	before, own := text[max(0, m.Start-context):m.Start], text[m.Start:min(m.End, m.Start+context)]
	after, _, _ := strings.Cut(text[m.Start:min(len(text), m.Start+context)], "\n")
	scores := make([]float64, len(r.rank))
	for _, part := range []string{own, before[strings.LastIndexByte(before, '\n')+1:] + " " + after, m.Function} {
		for _, word := range wordsOf(part) {
			named := r.namedWith[word]
			weight := math.Log(float64(len(scores)) / float64(len(named)+1))
			for _, test := range named {
				scores[test] += weight
			}
		}
	}
	named := slices.DeleteFunc(slices.Clone(tests), func(test int) bool { return scores[test] < 1 || r.suite.cost[test] > quickTest })
	slices.SortStableFunc(named, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	// Keep at most two cases of a parametrised test, to leave room for other tests.
	cases := map[string]int{}
	named = slices.DeleteFunc(named, func(test int) bool {
		cases[r.suite.tests[test].Function]++
		return cases[r.suite.tests[test].Function] > 2
	})
	return named[:min(len(named), namedGuesses)]
}
