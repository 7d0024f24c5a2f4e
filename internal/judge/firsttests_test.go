package judge

import (
	"fmt"
	"testing"

	"mutbox/internal/model"
)

// constants returns a simulation whose mutants run at load, but for the last. The tests from firstUser on run that one.
func constants(count, tests, firstUser int) *simulation {
	s := crowded(0, tests, make([]string, count+1)...)
	for _, mutant := range s.mutants[:count] {
		mutant.habit = atLoad
	}
	for index := range s.tests {
		if s.tests[index].reaches = nil; index >= firstUser {
			s.tests[index].reaches = []int{count}
		}
	}
	return s
}

// wholeRuns counts the runs of the whole suite that have a mutant and end in this way.
func wholeRuns(s *simulation, kind model.Kind) *int {
	runs := new(int)
	s.observe = func(plan model.Plan, event *model.Event) {
		if plan.Tests == nil && (plan.Mutant != nil || plan.Files != nil) && event.Kind == kind {
			*runs++
		}
	}
	return runs
}

func TestAConstantMeetsItsUsersTestsBeforeThoseThatOnlyLoadItAgain(t *testing.T) {
	const loaders = 30
	s := constants(1, loaders+1, loaders)
	s.mutants[0].usedAt, s.mutants[0].harms = &model.Span{First: 1, Last: 1}, []int{loaders}
	for index := range loaders {
		s.tests[index].reaches = []int{0}
	}
	failed := wholeRuns(s, model.Failed)
	if expectTruth(t, s, withoutSearch(s)); *failed > 0 {
		t.Errorf("it took %d runs of the suite to find the kill", *failed)
	}
}

func TestTheRowsOfATableMeetTheOtherCasesOfTheirKillers(t *testing.T) {
	const rows, tests = 12, 200
	s := constants(rows, tests, tests)
	s.testTime = model.Millisecond
	for row, mutant := range s.mutants[:rows] {
		mutant.harms, s.tests[tests-rows+row].Function = []int{tests - rows + row}, "cases"
	}
	failed, options := wholeRuns(s, model.Failed), withoutSearch(s)
	options.Workers = 1
	if expectTruth(t, s, options); *failed > 1 {
		t.Errorf("it took %d runs of the suite to find the kills", *failed)
	}
}

func TestOnlyAQuickSuiteRunsWholeForAMutantWithNoLikelyKiller(t *testing.T) {
	for tests, isQuick := range map[int]bool{3: true, 400: false} {
		t.Run(fmt.Sprint(tests), func(t *testing.T) {
			s, alone := constants(9, tests, tests), 0
			s.observe = func(plan model.Plan, _ *model.Event) {
				if plan.Tests == nil && plan.Mutant != nil {
					alone++
				}
			}
			if expectTruth(t, s, withoutSearch(s)); (alone >= survivorStreak) != isQuick {
				t.Errorf("%d mutants had the suite to themselves", alone)
			}
		})
	}
}
