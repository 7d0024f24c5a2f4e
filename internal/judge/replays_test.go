package judge

import (
	"testing"

	"mutbox/internal/model"
)

func TestOnlyAKillThatRecursNeedsNoTestContext(t *testing.T) {
	for _, habit := range []habit{inBody, atLoad} {
		for _, wording := range []string{"wrong", "otherwise"} {
			first := crowded(0, 20, "a", "b", "c", "d", "e", "f")
			for i, mutant := range first.mutants {
				mutant.habit, mutant.harms, first.wording = habit, []int{i + 1}, "wrong"
			}
			kept, _ := keeping(t, first, first.options(1))
			second, options, _ := after(first, 1, kept)
			options.Former, _ = standing(first.records)
			options.Recall = func() map[string]model.Offer { return nil }
			sought := false
			second.wording, second.observe = wording, func(plan model.Plan, _ *model.Event) { sought = sought || plan.Trace && plan.Title == "" }
			if expectTruth(t, second, options); sought != (wording != "wrong") {
				t.Errorf("with the habit %d and the words %q, a context was sought: %v", habit, wording, sought)
			}
		}
	}
}

func TestAKillerThatNoLongerRunsTheMutantInTheSuiteIsNotReplayed(t *testing.T) {
	first := crowded(0, 3, "a", "b")
	first.wording, first.tests[0].reaches = "wrong", nil
	for _, mutant := range first.mutants {
		mutant.harms = []int{2}
	}
	kept, _ := keeping(t, first, first.options(1))
	first.mutants[0].habit, first.tests[2].reaches, kept.Tests[2].Stale = onlyAlone, []int{1}, true
	second, options, _ := after(first, 1, kept)
	options.Former, _ = standing(first.records)
	options.Recall, second.wording = func() map[string]model.Offer { return nil }, first.wording
	expectTruth(t, second, options)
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
