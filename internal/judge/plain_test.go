package judge

import (
	"testing"

	"mutbox/internal/model"
)

func TestSlowColdRunsChangeNoVerdict(t *testing.T) {
	forEachSeed(t, []runnerKind{forking}, func(t *testing.T, s *simulation, workers int) {
		s.coldTime = 60 * model.Second
		s.addTest(s.random, worldTest{flakeRate: 0.05})
		options := s.options(4 * workers)
		options.Scarce = workers%2 == 0
		expectTruth(t, s, options)
	})
}

// Of the 1,000 mutants here, about 50 meet a bad load in their cold run.
func TestFlakeThatIsDecidedAtLoadSeldomKillsAfterASlowColdRun(t *testing.T) {
	falseKills := 0
	for seed := range 50 {
		s := crowded(seed, 1, functionNames(20)...)
		s.coldTime, s.tests[0].loadFlakeRate = 60*model.Second, 0.05
		for _, mutant := range s.mutants {
			mutant.habit = unswitchable
		}
		_ = s.drive(New(withoutSearch(s))) // a flake in the baseline is a refusal
		falseKills += len(s.falseKills())
	}
	if falseKills > 2 {
		t.Errorf("%d false kills", falseKills)
	}
}

// slowAndUnswitchable returns a simulation of one mutant that takes the plain path, where each run is dear.
func slowAndUnswitchable(tests int) *simulation {
	s := crowded(0, tests, "f")
	s.coldTime, s.mutants[0].habit = 60*model.Second, unswitchable
	return s
}

func TestAKillThatNeedsEarlierTestsIsNotRepeatedFromCold(t *testing.T) {
	const tests = 5
	s, cold := slowAndUnswitchable(tests), 0
	s.mutants[0].habit, s.mutants[0].harms, s.tests[tests-1].reaches = pollutes, []int{tests - 1}, nil
	s.observe = func(plan model.Plan, _ *model.Event) {
		if plan.Mode == model.Plain && !plan.Describe {
			cold++
		}
	}
	if expectTruth(t, s, withoutSearch(s)); cold != 1 {
		t.Errorf("it took %d cold runs", cold)
	}
}

// The last test fails by chance in the cold run, and always when the switched path runs it after the others.
func TestARepeatAfterEarlierTestsCountsOnlyIfTheyPassWithNoMutant(t *testing.T) {
	const tests = 5
	s, unlucky := slowAndUnswitchable(tests), true
	s.observe = func(plan model.Plan, event *model.Event) {
		isCold := plan.Mode == model.Plain && plan.Files != nil && unlucky
		if isCold || len(plan.Tests) == tests && plan.Tests[0].ID == s.tests[0].ID {
			event.Kind, event.Test, event.Results, unlucky = model.Failed, s.tests[tests-1].ID, event.Results[:tests-1], false
		}
	}
	if err := s.drive(New(withoutSearch(s))); err != nil || unlucky || len(s.falseKills()) > 0 {
		t.Errorf("got %v and the false kills %v", err, s.falseKills())
	}
}
