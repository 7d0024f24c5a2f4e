package judge

import (
	"cmp"
	"slices"

	"mutbox/internal/model"
)

// A mutant can leave a wrong value behind, even in a library, where no runner watches. A test that compares the value
// before and after then fails alone. In the suite it passes if an earlier test has run the mutant, and left that value already.

// forerunner returns the quickest test that runs a mutant before the last of these tests in the suite.
// It finds none if the mutant has run by then anyway: at load, or in another of these tests.
func (w *worker) forerunner(reach reach, tests []int) (test int, found bool) {
	last := len(tests) - 1
	end, _ := slices.BinarySearch(reach.tests, tests[last])
	earlier := w.suite.trusted(reach.tests[:end])
	if !w.Steps || reach.atLoad || len(earlier) == 0 || overlap(tests[:last], earlier) {
		return 0, false
	}
	return slices.MinFunc(earlier, func(a, b int) int { return cmp.Compare(w.suite.cost[a], w.suite.cost[b]) }), true
}

// withForerunner takes the result of withOverwriters, and has the mutant run once before the context's test if it does
// in the suite. That test itself serves if it can be repeated: it is loaded already, and is known to come to an end.
func (w *worker) withForerunner(reach reach, tc *testContext, after []int) []int {
	tests := after
	if tests == nil {
		tests = tc.tests
	}
	earlier, found := w.forerunner(reach, tests)
	switch {
	case !found:
		return after
	case tc.repeatable:
		return append(slices.Clip(tests), tc.test())
	}
	return slices.Sorted(slices.Values(append(slices.Clip(tests), earlier)))
}

// mayHaveForerunner reports whether a mutant's kill by a test, alone, would need withForerunner.
func (w *worker) mayHaveForerunner(m *model.Mutant, test int) bool {
	_, found := w.forerunner(w.coverage.reach(m), []int{test})
	return found
}
