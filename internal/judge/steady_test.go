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

// Most mutants here survive, so the flaky test passes hundreds of times between its failures.
func TestPassesBetweenAFlakyTestsFailuresEarnItNoTrust(t *testing.T) {
	for _, kind := range []runnerKind{plain, unnamed, fresh, inOrder, forking} {
		for _, flaky := range []worldTest{{flakeRate: 0.05}, {loadFlakeRate: 0.05}} {
			falseKills := 0
			for seed := range 10 {
				s := quickAndCrowded(seed, 1, 400)
				s.runnerKind, s.tests[0].flakeRate, s.tests[0].loadFlakeRate, s.observe = kind, flaky.flakeRate, flaky.loadFlakeRate, slowStart
				// True kills let it earn trust within a few processes.
				for _, mutant := range s.mutants[:10] {
					mutant.harms = []int{0}
				}
				_ = s.drive(New(s.options(2))) // a flake in the baseline is a refusal
				falseKills += len(slices.DeleteFunc(s.falseKills(), func(m *worldMutant) bool { return m.harms != nil }))
			}
			// Of some 200 failures, chance repeats one in twenty.
			if falseKills > 15 {
				t.Errorf("%s, with a rate of %v in each load: %d false kills", kind.name, flaky.loadFlakeRate, falseKills)
			}
		}
	}
}

func TestASteadyTestAfterSlowOnesIsNotTakenForAFlake(t *testing.T) {
	s := crowded(0, 3, "a")
	p := New(s.options(1))
	if err := s.drive(p); err != nil {
		t.Fatal(err)
	}
	s.observe = func(plan model.Plan, event *model.Event) {
		if slices.Contains(plan.Tests, s.tests[0].Test) {
			event.Took += investigationTime
		}
	}
	p.push(model.Fresh, func(w *worker) { w.investigate(&testContext{mode: model.Fresh, tests: []int{0, 1, 2}}, true) })
	if err := s.drive(p); err != nil || p.suite.isQuarantined("t2") {
		t.Errorf("got %v, with %v quarantined", err, p.suite.skip)
	}
}
