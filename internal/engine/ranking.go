package engine

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/model"
)

const (
	// namedGuesses is how many tests may go ahead of their rank for their names.
	namedGuesses = 16
	// commonness is how many earlier tests must hit a probe before hitting it no longer raises a test's rank.
	commonness = 3
)

// A ranking says which tests are likely killers before any has killed. It changes the order of tests, never the verdict.
type ranking struct {
	suite *suite
	// rank is each test's place: quick before slow, then those that reach code which few before them do, then one case
	// of each test function, then the rest.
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
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(s.cost[a]/quickTest, s.cost[b]/quickTest), class[a]-class[b])
	})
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
