package judge

import (
	"fmt"
	"slices"
	"testing"

	"mutbox/internal/model"
)

func functionNames(count int) (names []string) {
	for number := range count {
		names = append(names, fmt.Sprint("f", number))
	}
	return names
}

func TestOneRunOfTheSuiteShowsAllCulpritsOfAGroup(t *testing.T) {
	const groups, tests = 8, 400
	s := crowded(0, tests, functionNames(groups*groups)...)
	for line, mutant := range s.mutants {
		if line%3 == 0 {
			mutant.harms = []int{tests - 1 - line}
		}
	}
	options := withoutSearch(s)
	options.Workers = 1
	if expectTruth(t, s, options); s.groupsRun > 2*groups+1 {
		t.Errorf("the whole suite ran %d times for %d groups", s.groupsRun, 2*groups)
	}
}

func TestTheCountOfGroupsEndsAtItsTotal(t *testing.T) {
	forEachSeed(t, named, func(t *testing.T, s *simulation, workers int) {
		p := New(s.options(workers))
		if err := s.drive(p); err != nil || p.groups.Done != p.groups.Total || p.groups.Done == 0 && s.groupsRun > 0 {
			t.Errorf("got %+v after %d runs of groups, and %v", p.groups, s.groupsRun, err)
		}
	})
}

func TestAFewTestsShowWhichMemberPollutes(t *testing.T) {
	const groups, tests = 8, 400
	s := crowded(0, tests, functionNames(groups*groups)...)
	polluter := s.mutants[20]
	polluter.habit, polluter.harms, s.tests[tests-1].reaches = pollutes, []int{tests - 1}, nil
	options, runs := withoutSearch(s), 0
	options.Workers = 1
	s.observe = func(plan model.Plan, event *model.Event) {
		if plan.Mode == model.Fresh && plan.Files != nil && len(event.Results) > tests/2 {
			runs++
		}
	}
	if expectTruth(t, s, options); runs > 2*groups+1+options.FlakyRuns {
		t.Errorf("the whole suite ran %d times for %d groups", runs, 2*groups)
	}
}

// In both of the victim's groups, others fail the same test. Apart from the suite, that test passes with the victim.
func TestAKillThatNeedsTheWholeSuiteIsFoundBehindOtherFailures(t *testing.T) {
	s := crowded(0, lastTest+1, functionNames(9)...)
	for _, mutant := range s.mutants {
		mutant.harms = []int{lastTest}
	}
	victim := s.mutants[4]
	victim.habit = pollutes
	s.tests[lastTest].reaches = slices.DeleteFunc(slices.Clone(s.tests[0].reaches), func(line int) bool { return line == victim.line })
	options := withoutSearch(s)
	options.Workers = 8
	expectTruth(t, s, options)
	if verdicts, _ := standing(s.records); verdicts[victim.ID].Status != model.Killed {
		t.Errorf("got %+v", verdicts[victim.ID])
	}
}

// The victim fails the last test only within the suite. The culprit's failure beside it must not excuse that.
func TestAFailureThatNoCulpritExplainsSpoilsTheGroup(t *testing.T) {
	const functions, victim = 9, 4
	for pair := range functions * functions {
		s := crowded(pair, lastTest+1, functionNames(functions)...)
		masker, culprit := s.mutants[pair/functions], s.mutants[pair%functions]
		if masker == culprit || masker.line == victim || culprit.line == victim {
			continue
		}
		masker.habit, masker.victim, culprit.harms = cancels, s.mutants[victim], []int{lastTest - 1}
		s.mutants[victim].habit, s.mutants[victim].harms = pollutes, []int{lastTest}
		for _, test := range []int{lastTest - 1, lastTest} {
			s.tests[test].reaches = []int{culprit.line}
		}
		expectTruth(t, s, withoutSearch(s))
	}
}

func TestOneFileShowsWhichMemberChangesTheSuite(t *testing.T) {
	const groups, tests = 8, 400
	for _, meddling := range []habit{skipsTests, dropsTests, addsCases} {
		for _, changed := range []int{0, tests/2 - 1, tests - 1} {
			s := crowded(0, tests, functionNames(groups*groups)...)
			for index := range s.tests {
				s.tests[index].File = fmt.Sprint("file", index/10)
			}
			s.mutants[20].habit, s.mutants[20].harms = meddling, []int{changed}
			options, runs := withoutSearch(s), 0
			options.Workers = 1
			s.observe = func(plan model.Plan, event *model.Event) {
				if plan.Files != nil && len(event.Results) > tests/2 {
					runs++
				}
			}
			if expectTruth(t, s, options); runs > 2*groups+1 {
				t.Errorf("with habit %d at test %d, the whole suite ran %d times for %d groups", meddling, changed, runs, 2*groups)
			}
		}
	}
}

func TestVerdictsAreTrueAmidMutantsThatChangeTheSuite(t *testing.T) {
	forEachSeed(t, []runnerKind{forking}, func(t *testing.T, s *simulation, workers int) {
		for _, mutant := range s.mutants {
			if mutant.habit == inBody && mutant.victim == nil && s.random.IntN(3) == 0 {
				mutant.habit = skipsTests + habit(s.random.IntN(3))
			}
		}
		s.lossRate = 0.02
		expectTruth(t, s, s.options(workers))
	})
}

// In one of the victim's groups its killer is skipped while another test fails, and in the other it is cancelled.
func TestAGroupWithASkipDoesNotCountOnceItsFailuresAreExplained(t *testing.T) {
	const functions, victim = 9, 4
	for pair := range functions * functions {
		s := crowded(pair, lastTest+1, functionNames(functions)...)
		skipper, culprit, masker := s.mutants[0], s.mutants[pair/functions], s.mutants[pair%functions]
		if culprit == masker || culprit == skipper || masker == skipper || culprit.line == victim || masker.line == victim {
			continue
		}
		skipper.habit, skipper.harms, culprit.harms = skipsTests, []int{lastTest}, []int{lastTest - 1}
		masker.habit, masker.victim, s.mutants[victim].harms = cancels, s.mutants[victim], []int{lastTest}
		expectTruth(t, s, withoutSearch(s))
	}
}
