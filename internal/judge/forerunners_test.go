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
