package judge

import (
	"fmt"
	"slices"
	"testing"

	"mutbox/internal/model"
)

// The last test is tried first, since it is the one that kills the neighbours.
func TestValueThatTheMutantHasLeftInAnEarlierTestKillsNothing(t *testing.T) {
	for _, testTime := range []model.Duration{model.Millisecond, slowTest} {
		for _, mode := range []model.Mode{model.Warm, model.Fresh} {
			for _, once := range []bool{false, true} {
				t.Run(fmt.Sprint(testTime, mode, once), func(t *testing.T) {
					s := quickAndCrowded(0, 2, 200)
					s.testTime, s.tests[1].once = testTime, once
					s.Modes = s.Modes[slices.Index(s.Modes, mode):]
					for i, mutant := range s.mutants {
						if mutant.harms = []int{1}; i%10 == 9 {
							mutant.habit = leavesWrongValue
						}
					}
					expectTruth(t, s, s.options(1))
				})
			}
		}
	}
}

func TestKeptVerdictFollowsAForerunnerThatComesOrGoes(t *testing.T) {
	for _, comes := range []bool{false, true} {
		first := quickAndCrowded(0, 2, 8)
		for _, mutant := range first.mutants {
			mutant.habit, mutant.harms = leavesWrongValue, []int{1}
		}
		before, after := first.tests[0].reaches, []int(nil)
		if comes {
			before, after = after, before
		}
		first.tests[0].reaches = before
		options := firstRun(t, first, 1)

		first.tests[0].reaches = after
		edited := map[string]bool{first.tests[0].ID: true}
		expectTruth(t, newSimulation(first.world, first.random, forking), offering(first, options, &model.Changes{Edited: edited, Affected: edited}))
	}
}

// The first test spoils the last, and in the suite the one between them cleans up.
func TestAHintThatFailsOnlyAfterItsForerunnerKillsNothing(t *testing.T) {
	s := quickAndCrowded(0, 3, 1)
	s.tests[1].reaches = nil
	s.observe = func(plan model.Plan, event *model.Event) {
		if len(plan.Tests) > 1 && plan.Tests[0].ID == "t0" && plan.Tests[1].ID == "t2" {
			event.Kind, event.Test = model.Failed, "t2"
			for i := range event.Results[1:] {
				event.Results[i+1].Status = model.TestFailed
			}
		}
	}
	p := newPolicy(s.options(1))
	var made *attempt
	p.baseline(func() {
		p.push(model.Fresh, func(w *worker) {
			p.hints[p.Mutants[0]] = 2
			made = w.tryHint(p.Mutants[0], p.coverage.reach(p.Mutants[0]))
		})
	})
	if err := s.drive(p); err != nil || made.Kind != model.Failed || made.confirmed {
		t.Errorf("got %+v, %v", made, err)
	}
}

func TestASlowForerunnerIsLeftOut(t *testing.T) {
	s := quickAndCrowded(0, 2, 1)
	p := New(s.options(1))
	if err := s.drive(p); err != nil {
		t.Fatal(err)
	}
	for cost, want := range map[model.Duration][]int{forerunnerTime: {0, 1}, 2 * forerunnerTime: {1}} {
		p.suite.cost[0] = cost
		if got := p.withForerunner(p.coverage.reach(p.Mutants[0]), []int{1}); !slices.Equal(got, want) {
			t.Errorf("with %v got %v", cost, got)
		}
	}
}
