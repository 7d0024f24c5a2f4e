package judge

import (
	"testing"

	"mutbox/internal/model"
)

func TestAKillThatRecursNeedsNoTestContext(t *testing.T) {
	for _, habit := range []habit{inBody, atLoad} {
		first := crowded(0, 20, "a", "b", "c", "d", "e", "f")
		for i, mutant := range first.mutants {
			mutant.habit, mutant.harms, first.wording = habit, []int{i + 1}, "wrong"
		}
		kept, _ := keeping(t, first, first.options(1))
		second, options, _ := after(first, 1, kept)
		options.Former, _ = standing(first.records)
		options.Recall = func() map[string]model.Offer { return nil }
		second.wording, second.observe = "wrong", func(plan model.Plan, _ *model.Event) {
			if plan.Trace && plan.Title == "" {
				t.Errorf("with the habit %d, %v was traced", habit, plan.Tests)
			}
		}
		expectTruth(t, second, options)
	}
}

func TestAReplayIsNoProofIfItsTestFailsThereWithNoMutant(t *testing.T) {
	for _, habit := range []habit{inBody, atLoad} {
		first := crowded(0, 3, "a", "b")
		first.wording, first.tests[2].needs = "wrong", 1
		for _, mutant := range first.mutants {
			mutant.habit, mutant.harms = habit, []int{2}
		}
		rejudging(t, first, func() { first.mutants[0].harms = nil })
	}
}
