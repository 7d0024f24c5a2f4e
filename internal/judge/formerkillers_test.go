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
	options.Former = verdicts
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
