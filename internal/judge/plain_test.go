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
