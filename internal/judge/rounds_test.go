package judge

import (
	"slices"
	"testing"

	"mutbox/internal/model"
	"mutbox/reports"
)

func TestARoundIsDetectedOnlyThroughATrustedTest(t *testing.T) {
	forEachSeed(t, func(t *testing.T, s *simulation, workers int) {
		s.addTest(s.random, modelTest{broken: true})
		s.addTest(s.random, modelTest{flakeRate: 0.3})
		s.cursed = s.mutants[0]
		soak, err := NewSoak(t.Context(), s.options(workers))
		if err != nil {
			t.Fatal(err)
		}
		for number := range 10 {
			var mutants []*model.Mutant
			var truths []string
			for _, at := range s.random.Perm(len(s.mutants))[:3] {
				mutants, truths = append(mutants, s.mutants[at].Mutant), append(truths, s.truth(s.mutants[at]))
			}
			verdict, err := soak.Judge(t.Context(), number%workers, mutants)
			right := verdict.Status == reports.Survived
			switch {
			case slices.Contains(mutants, s.cursed.Mutant):
				right = verdict.Status == reports.RuntimeError
			case slices.Contains(truths, string(reports.CompileError)):
				right = verdict.Status == reports.CompileError
			case slices.ContainsFunc(truths, func(truth string) bool { return truth != undetected }):
				right = verdict.Detected()
			}
			if err != nil || !right {
				t.Errorf("a round of %v got %+v, %v", truths, verdict, err)
			}
		}
		if soak.Close(); s.openBoxes != 0 {
			t.Errorf("%d boxes are left open", s.openBoxes)
		}
	})
}
