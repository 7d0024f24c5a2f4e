package judge

import (
	"slices"
	"strings"
	"testing"

	"mutbox/internal/model"
)

// slowStart makes each process dearer than its tests, so that they soon earn trust within a few.
func slowStart(_ model.Plan, event *model.Event) {
	event.Took, event.Wall = event.Took+20*model.Millisecond, event.Wall+20*model.Millisecond
}

// The test's result is decided once in each process, as by a random value at the top of its file.
func TestAFlakeOfEachLoadKillsNothingWhereNoProcessForks(t *testing.T) {
	for _, kind := range []runnerKind{fresh, inOrder} {
		falseKills := 0
		for seed := range 60 {
			s := quickAndCrowded(seed, 1, 40)
			s.runnerKind, s.tests[0].loadFlakeRate, s.observe = kind, 0.03, slowStart
			for _, mutant := range s.mutants[:10] {
				mutant.harms = []int{0}
			}
			_ = s.drive(New(s.options(1))) // a flake in the baseline is a refusal
			falseKills += len(slices.DeleteFunc(s.falseKills(), func(m *worldMutant) bool { return m.harms != nil }))
		}
		// Chance repeats such a failure once in 33 times.
		if falseKills > 4 {
			t.Errorf("%s: %d false kills", kind.name, falseKills)
		}
	}
}

func TestManyKillsByAQuickSuiteAreVouchedForByRunsWithNoMutant(t *testing.T) {
	s := crowded(0, 1, strings.Split(strings.Repeat("f", 1000), "")...)
	s.runnerKind, s.testTime = fresh, model.Millisecond
	for _, mutant := range s.mutants {
		mutant.harms = []int{0}
	}
	withMutant := 0
	s.observe = func(plan model.Plan, event *model.Event) {
		if slowStart(plan, event); plan.Mutant != nil {
			withMutant++
		}
	}
	if expectTruth(t, s, s.options(1)); withMutant > len(s.mutants)+trustedPasses {
		t.Errorf("%d runs for %d kills", withMutant, len(s.mutants))
	}
}
