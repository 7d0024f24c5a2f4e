package judge

import (
	"slices"
	"testing"

	"mutbox/internal/model"
)

func TestATestThatEndsSharedProcessesRunsWithoutThoseThatAMutantHasPassed(t *testing.T) {
	const spoiler, victim = 0, 30
	s := crowded(0, 5, functionNames(40)...)
	s.tests[spoiler].leaves = true
	// Its first kills show that it ends the process.
	for _, line := range []int{0, 1, 2, victim} {
		s.mutants[line].harms = []int{spoiler}
	}
	repeated := 0
	s.observe = func(plan model.Plan, event *model.Event) {
		isOther := func(test model.Test) bool { return test.ID != s.tests[spoiler].ID }
		if plan.Mode == model.Warm && plan.Mutant != nil && !plan.Rewind && slices.ContainsFunc(plan.Tests, isOther) {
			repeated++
		}
		if plan.Group != nil && event.Kind == model.Failed {
			t.Error("the kill was left to a group")
		}
	}
	if expectTruth(t, s, s.options(1)); repeated > 0 {
		t.Errorf("%d mutants ran tests again that they had passed in the search", repeated)
	}
}

func TestTestsThatEndSharedProcessesAreGivenUpIfTheyKillNoMore(t *testing.T) {
	const mutants = 400
	s := crowded(0, 5, functionNames(mutants)...)
	s.tests[0].leaves = true
	for _, mutant := range s.mutants[:3] {
		mutant.harms = []int{0}
	}
	alone := 0
	s.observe = func(plan model.Plan, event *model.Event) {
		if plan.Mode == model.Warm && plan.Mutant != nil && !plan.Rewind {
			alone, event.Took = alone+1, 100*model.Millisecond
		}
	}
	if expectTruth(t, s, s.options(1)); alone > mutants/4 {
		t.Errorf("%d mutants had a process of their own", alone)
	}
}
