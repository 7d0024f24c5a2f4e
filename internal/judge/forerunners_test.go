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
