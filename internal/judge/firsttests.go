package judge

import (
	"slices"

	"mutbox/internal/model"
)

const (
	// A mutant's first tests may take firstTime, or one part in firstShare of the suite's time if that is more.
	firstTime  = 60 * model.Millisecond
	firstShare = 8
	// In a slow suite they stop at one part in blameShare of what it takes to find a missed kill in a group.
	blameShare = 4
	// leastFirstTests are run whatever their time, so that one slow test does not crowd out the rest.
	leastFirstTests = 6
	// killersAtLoad is how many of the latest killers of mutants at load the next one meets.
	killersAtLoad = 3
	// firstFiles is how many test files may be loaded for them in the mode Fresh.
	firstFiles = 4
	// rowLines is how far apart two rows of a table may start.
	rowLines = 3
)

// firstTests returns the likeliest killers, which a mutant meets alone before it joins the groups. It also reports
// whether they are all the tests that can see it.
func (w *worker) firstTests(m *model.Mutant, reach reach, mode model.Mode) (tests []int, isAll bool) {
	if hint, hinted := w.hints[m]; hinted && len(w.suite.trusted([]int{hint})) > 0 {
		delete(w.hints, m)
		return []int{hint}, false
	}
	covering := w.likeliestFirst(m, w.suite.trusted(reach.tests))
	tests, left := covering, max(firstTime, min(w.suite.total/firstShare, w.blameTime()/blameShare))
	if reach.atLoad {
		// Any test may see what ran at load, so those that killed others there come first. Little else hints at a killer.
		known := w.suite.trusted(w.killers.latest[neighbourhoodAtLoad(m.Source)])
		tests = slices.Concat(w.formerKiller(m), known[:min(len(known), killersAtLoad)], w.otherCases(m), w.likely(m, reach, covering))
		// A mutant with tests and no users is in a function's body, so a warm process has searched those tests already.
		if left *= 2; len(covering) > 0 && len(reach.Users) == 0 && w.canShare(model.Warm) {
			left /= 4
		}
	}
	if mode == model.Fresh {
		tests = w.inFewFiles(tests, firstFiles)
	}
	tests = w.withinTime(tests, left)
	return tests, !reach.atLoad && len(tests) == len(covering)
}

// withinTime returns the first tests, up to the one that uses up the time.
func (w *worker) withinTime(tests []int, left model.Duration) []int {
	for i, test := range tests {
		if left -= w.suite.cost[test]; left < 0 && i+1 >= leastFirstTests {
			return tests[:i+1]
		}
	}
	return tests
}

// otherCases returns the cases of the test function that has killed on a mutant's line, or just above. In a table,
// each case often checks one row.
func (w *worker) otherCases(m *model.Mutant) []int {
	for line := lineOf(m); line.line >= max(m.FirstLine-rowLines, 1); line.line-- {
		if killers := w.killers.latest[line]; len(killers) > 0 {
			return w.withinTime(w.suite.trusted(w.suite.casesAround(killers[0])), firstTime)
		}
	}
	return nil
}

// likely returns the tests that reach a mutant or the code that uses it, or else its neighbours' killers.
func (w *worker) likely(m *model.Mutant, reach reach, covering []int) []int {
	likely := covering
	// A test that reaches a definition at load has only loaded its file again, as in a child process, so it comes last.
	if len(reach.Users) > 0 && (reach.atLoad || len(covering) == 0) {
		best, others := w.coverage.testsOf(reach.Users[0]), w.coverage.testsOf(reach.Users[1:]...)
		users := slices.Concat(w.likeliestFirst(m, w.suite.trusted(best)), w.likeliestFirst(m, w.suite.trusted(others)))
		likely = slices.Concat(slices.DeleteFunc(users, func(test int) bool { return holds(reach.tests, test) }), covering)
	}
	if len(likely) == 0 {
		likely = w.suite.trusted(w.killers.near(m))
	}
	return distinct(slices.Concat(w.formerKiller(m), likely))
}

// inFewFiles keeps those of the tests, each once, that are in the first few files among them. Each file must be loaded.
func (w *worker) inFewFiles(tests []int, most int) (kept []int) {
	var files []string
	for _, test := range distinct(tests) {
		file := w.suite.tests[test].File
		if len(files) < most && !slices.Contains(files, file) {
			files = append(files, file)
		}
		if slices.Contains(files, file) {
			kept = append(kept, test)
		}
	}
	return kept
}

// distinct returns each of the tests once, where it first comes.
func distinct(tests []int) []int {
	seen := map[int]bool{}
	return slices.DeleteFunc(slices.Clone(tests), func(test int) bool {
		again := seen[test]
		seen[test] = true
		return again
	})
}
