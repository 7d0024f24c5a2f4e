package judge

import (
	"testing"

	"mutbox/internal/model"
)

// rejudging runs a world again after an edit that has cost every verdict, and has left the tests as they were.
func rejudging(t *testing.T, first *simulation, edit func()) *simulation {
	t.Helper()
	kept, _ := keeping(t, first, first.options(1))
	verdicts, _ := standing(first.records)
	edit()
	second, options, _ := after(first, 1, kept)
	options.Former, options.Recall, second.wording = verdicts, func() map[string]model.Offer { return nil }, first.wording
	expectTruth(t, second, options)
	return second
}

func TestAFormerKillAtLoadTakesOneLoad(t *testing.T) {
	first := quickAndCrowded(0, 8, 60)
	for i, mutant := range first.mutants {
		mutant.habit, mutant.harms = atLoad, []int{7 - i%2}
	}
	if second := rejudging(t, first, func() {}); second.plans > len(first.mutants)*3/2 {
		t.Errorf("%d plans for %d kills", second.plans, len(first.mutants))
	}
}

func TestAFormerKillThatNeedsEarlierTestsFailsNoGroup(t *testing.T) {
	first := crowded(0, 3, "a", "b", "c", "d", "e", "f")
	first.tests[2].reaches = nil
	for _, mutant := range first.mutants {
		mutant.habit, mutant.harms = pollutes, []int{2}
	}
	if second := rejudging(t, first, func() {}); second.groupsRun > 0 {
		t.Errorf("%d groups ran", second.groupsRun)
	}
}

func TestFormerKillsThatKeepSurvivingGoToTheGroups(t *testing.T) {
	first := quickAndCrowded(0, 2, 100)
	for i, mutant := range first.mutants {
		mutant.Function, mutant.harms = string(rune('a'+i)), []int{1}
	}
	alone := 0
	second := rejudging(t, first, func() {
		for _, mutant := range first.mutants {
			mutant.harms = nil
		}
	})
	verdicts, _ := standing(second.records)
	for _, verdict := range verdicts {
		if verdict.Status == model.Survived && verdict.Check == checkAlone {
			alone++
		}
	}
	if alone > len(first.mutants)/5 {
		t.Errorf("%d survivors had the whole suite alone", alone)
	}
}

func TestOnlyAKillThatRecursWordForWordGoesWithoutItsProof(t *testing.T) {
	for _, kind := range []runnerKind{forking, fresh} {
		plans := map[string]int{}
		for _, wording := range [][2]string{{"", ""}, {"wrong", "wrong"}, {"wrong", "otherwise"}} {
			first := crowded(0, 20, "a", "b", "c", "d", "e", "f")
			first.runnerKind, first.wording = kind, wording[0]
			for i, mutant := range first.mutants {
				first.tests[i].writes, mutant.habit, mutant.harms = true, atLoad, []int{i + 1}
			}
			kept, _ := keeping(t, first, first.options(1))
			for i := range kept.Tests {
				kept.Tests[i].Passes, kept.Tests[i].Loads = 0, 0
			}
			second, options, _ := after(first, 1, kept)
			options.Former, _ = standing(first.records)
			second.wording = wording[1]
			expectTruth(t, second, options)
			plans[wording[1]] = second.plans
		}
		if plans["wrong"] >= plans[""] || plans["otherwise"] != plans[""] {
			t.Errorf("%s: the plans by the failures' words are %v", kind.name, plans)
		}
	}
}

func TestFormerKillsMisleadNoVerdictAfterAnyEditOfTheCode(t *testing.T) {
	forEachSeed(t, switching, func(t *testing.T, first *simulation, _ int) {
		first.wording = "wrong"
		rejudging(t, first, func() {
			for test := range first.tests {
				if first.random.IntN(2) == 0 {
					first.rewrite(test)
				}
			}
		})
	})
}
