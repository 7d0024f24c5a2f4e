package judge

import (
	"slices"
	"strings"
	"testing"

	"mutbox/internal/model"
)

// quickAndCrowded has tests that cost less than a process, so that kills are confirmed together.
func quickAndCrowded(seed, tests, mutants int) *simulation {
	s := crowded(seed, tests, strings.Split(strings.Repeat("f", mutants), "")...)
	s.testTime = model.Millisecond
	return s
}

func TestKillsOfQuickTestsShareTheirProcesses(t *testing.T) {
	s := quickAndCrowded(0, 3, 400)
	for i, mutant := range s.mutants {
		mutant.harms = []int{i % 3}
	}
	if expectTruth(t, s, s.options(1)); s.plans > len(s.mutants)/8 {
		t.Errorf("%d processes for %d kills", s.plans, len(s.mutants))
	}
}

// The search of a neighbour fills the memo, and so does a control.
func TestResultThatALibraryKeepsKillsNothing(t *testing.T) {
	s := quickAndCrowded(0, 2, 24)
	s.tests[0].memoInLibrary = true
	for _, mutant := range s.mutants {
		mutant.habit, mutant.harms = differsFromLibraryMemo, []int{0}
	}
	expectTruth(t, s, s.options(1))
}

func TestSettingThatALaterTestLeavesInALibraryKillsNothing(t *testing.T) {
	s := quickAndCrowded(0, 2, 24)
	for i, mutant := range s.mutants {
		if mutant.harms = []int{1}; i%2 == 1 {
			mutant.habit, mutant.harms = afterLibrarySetting, []int{0}
		}
	}
	expectTruth(t, s, s.options(1))
}

// A kill takes a run to find, and a control and a run to confirm. The search's own controls would make that four.
func TestASearchThatNothingSpoilsNeedsFewControls(t *testing.T) {
	s := quickAndCrowded(0, 1, 1000)
	for _, mutant := range s.mutants {
		mutant.harms = []int{0}
	}
	if expectTruth(t, s, s.options(1)); s.testsRun > len(s.mutants)*7/2 {
		t.Errorf("%d tests ran for %d kills", s.testsRun, len(s.mutants))
	}
}

// By the time that the test which cannot run twice is reached, few failures get a control.
func TestAProcessThatIsSpoiledBetweenControlsKillsNothing(t *testing.T) {
	s := quickAndCrowded(0, 2, 300)
	s.tests[0].reaches, s.tests[1].reaches, s.tests[1].once = s.tests[0].reaches[:250], s.tests[1].reaches[250:], true
	for _, mutant := range s.mutants[:250] {
		mutant.harms = []int{0}
	}
	expectTruth(t, s, s.options(1))
}

// A spoiled search has named the test as the killer of each survivor.
func TestATestThatFailsFromItsNthRunOnKillsNothing(t *testing.T) {
	for _, mostRuns := range []int{repeatsInOneProcess + 1, repeatsInOneProcess + 2} {
		s := quickAndCrowded(0, 1, 2*repeatsInOneProcess)
		s.tests[0].mostRuns = mostRuns
		p := newPolicy(s.options(1))
		var failures []*quarry
		p.baseline(func() {
			p.push(model.Warm, func(w *worker) {
				failures = w.quarries(p.Mutants)
				for _, q := range failures {
					q.last = &attempt{tests: []int{0}, Outcome: model.Outcome{Kind: model.Failed, Test: s.tests[0].ID}}
				}
				w.confirmTogether(failures)
			})
		})
		if err := s.drive(p); err != nil || len(failures) == 0 || slices.ContainsFunc(failures, func(q *quarry) bool { return q.last.confirmed }) {
			t.Errorf("with %d runs, one of %d failures is confirmed, or: %v", mostRuns, len(failures), err)
		}
	}
}
