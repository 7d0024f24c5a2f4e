package judge

import (
	"cmp"
	"slices"

	"mutbox/internal/model"
)

// A mutant can leave a wrong value behind, even in a library, where no runner watches. A test that compares the value
// before and after then fails alone. In the suite it passes if an earlier test has run the mutant, and left that value already.

// A forerunner may take forerunnerTime, or forerunnerShare times as long as the killing test. Otherwise one slow test early
// in the suite would run again for most kills.
const (
	forerunnerTime  = 250 * model.Millisecond
	forerunnerShare = 10
)

// forerunners returns the tests that run a mutant before this one in the suite. A runner without Steps keeps the
// suite's order among a mutant's tests, or takes any earlier test for a writer.
func (p *Policy) forerunners(reach reach, test int) []int {
	if !p.Steps {
		return nil
	}
	end, _ := slices.BinarySearch(reach.tests, test)
	return p.suite.trusted(reach.tests[:end])
}

// withForerunner adds one of the last test's forerunners to a list in the suite's order, unless that has one.
// It takes the quickest of those that cost no further process or test file.
func (p *Policy) withForerunner(reach reach, tests []int) []int {
	last := tests[len(tests)-1]
	earlier := p.forerunners(reach, last)
	if len(earlier) == 0 || overlap(tests, earlier) {
		return tests
	}
	drawbacks := func(test int) (count int) {
		if p.suite.spoils(test) || holds(p.coverage.leavers, test) {
			count += 2
		}
		if reach.atLoad && p.suite.tests[test].File != p.suite.tests[last].File {
			count++
		}
		return count
	}
	best := slices.MinFunc(earlier, func(a, b int) int {
		return cmp.Or(drawbacks(a)-drawbacks(b), cmp.Compare(p.suite.cost[a], p.suite.cost[b]))
	})
	if p.suite.cost[best] > max(forerunnerTime, forerunnerShare*p.suite.cost[last]) {
		return tests
	}
	at, _ := slices.BinarySearch(tests, best)
	return slices.Insert(slices.Clone(tests), at, best)
}

// lostForerunner reports whether the test that first ran a survivor no longer does, so that the next may now detect it.
func (p *Policy) lostForerunner(m *model.Mutant, earlier model.Verdict) bool {
	if !p.Steps || p.coverage == nil || earlier.Status != model.Survived || earlier.Covering < 2 {
		return false
	}
	first, stays := p.suite.index[earlier.CoveredBy[0]]
	return !stays || !holds(p.coverage.reach(m).tests, first)
}
