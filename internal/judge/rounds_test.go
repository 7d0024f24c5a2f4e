package judge

import (
	"slices"
	"testing"

	"mutbox/internal/model"
)

func TestARoundIsDetectedOnlyThroughATrustedTest(t *testing.T) {
	forEachSeed(t, named, func(t *testing.T, s *simulation, workers int) {
		s.addTest(s.random, worldTest{broken: true})
		s.addTest(s.random, worldTest{flakeRate: 0.3})
		for _, mutant := range s.mutants {
			mutant.victim = nil
		}
		s.cursed = s.mutants[0]
		rounds := NewRounds(s.options(workers))
		if err := s.drive(rounds.Policy); err != nil {
			t.Fatal(err)
		}
		for number := range 10 {
			var mutants []*model.Mutant
			var truths []model.VerdictStatus
			for _, at := range s.random.Perm(len(s.mutants))[:3] {
				mutants, truths = append(mutants, s.mutants[at].Mutant), append(truths, s.truth(s.mutants[at]))
			}
			verdict := rounds.Assign(number%workers, mutants)
			err := s.drive(rounds.Policy)
			right := verdict.Status == model.Survived
			switch {
			case slices.Contains(mutants, s.cursed.Mutant):
				right = verdict.Status == model.RuntimeError
			case slices.Contains(truths, model.CompileError):
				right = verdict.Status == model.CompileError
			case slices.ContainsFunc(truths, func(truth model.VerdictStatus) bool { return truth != undetected }):
				right = verdict.Detected()
			}
			if err != nil || !right {
				t.Errorf("a round of %v got %+v, %v", truths, verdict, err)
			}
		}
	})
}
