package judge

import (
	"testing"

	"mutbox/internal/model"
)

// manyKillers returns a simulation in which each of 60 tests kills 10 mutants, and runs only after those before it.
func manyKillers(seed int) *simulation {
	s := quickAndCrowded(seed, 60, 600)
	s.runnerKind, s.wholeOnly, s.testTime, s.observe = inOrder, true, 100*model.Microsecond, slowStart
	for i, mutant := range s.mutants {
		mutant.harms = []int{i / 10}
	}
	return s
}

func TestManyKillersOfOneSuiteEarnTheirTrustTogether(t *testing.T) {
	s := manyKillers(0)
	if expectTruth(t, s, s.options(2)); s.plans > 2*len(s.mutants) {
		t.Errorf("%d runs for %d kills", s.plans, len(s.mutants))
	}
}

func TestATestThatFlakesWhileItsSuiteEarnsTrustKillsNothing(t *testing.T) {
	for seed := range 2 {
		s := manyKillers(seed)
		s.addTest(s.random, worldTest{flakeRate: 0.05})
		for _, mutant := range s.mutants[300:] {
			mutant.harms = nil
		}
		if err := s.drive(New(s.options(2))); err != nil || len(s.falseKills()) > 0 {
			t.Errorf("seed %d: got %v and %d false kills", seed, err, len(s.falseKills()))
		}
	}
}
