package judge

import (
	"testing"

	"mutbox/internal/model"
)

func TestARunawayAfterTestsThatWriteSharedStateWaitsOnce(t *testing.T) {
	s, waits := quickAndCrowded(0, 6, 8), 0
	for index := range s.tests {
		s.tests[index].writes = true
	}
	for _, mutant := range s.mutants {
		mutant.harms, mutant.hangs = []int{4}, true
	}
	s.observe = func(plan model.Plan, event *model.Event) {
		if event.Kind == model.TimedOut && !plan.Rewind {
			waits++
		}
	}
	if expectTruth(t, s, s.options(1)); waits > len(s.mutants)+1 {
		t.Errorf("%d waits for %d mutants", waits, len(s.mutants))
	}
}

func TestATimeoutThatNamesNoTestIsRepeatedOnceFromCold(t *testing.T) {
	s, waits := slowAndUnswitchable(2), 0
	s.runnerKind, s.mutants[0].harms, s.mutants[0].hangs = fresh, []int{1}, true
	s.observe = func(_ model.Plan, event *model.Event) {
		if event.Kind == model.TimedOut {
			event.Test, waits = "", waits+1
		}
	}
	if expectTruth(t, s, s.options(1)); waits != 2 {
		t.Errorf("it waited %d times", waits)
	}
}

func TestAFormerRunawayGoesStraightToTheWholeSuite(t *testing.T) {
	s, waits := quickAndCrowded(0, 6, 8), 0
	s.runnerKind = fresh
	options := s.options(1)
	options.Former = map[string]model.Verdict{}
	for index := range s.tests {
		s.tests[index].writes = true
	}
	for _, mutant := range s.mutants {
		mutant.harms, mutant.hangs, options.Former[mutant.ID] = []int{4}, true, model.Verdict{Status: model.Timeout}
	}
	s.observe = func(plan model.Plan, event *model.Event) {
		if event.Kind == model.TimedOut && plan.Tests != nil {
			waits++
		}
	}
	if expectTruth(t, s, options); waits > 1 {
		t.Errorf("%d waits outside the whole suite", waits)
	}
}
