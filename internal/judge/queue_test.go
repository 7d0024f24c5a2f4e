package judge

import (
	"testing"

	"mutbox/internal/model"
)

func TestWhatOneBuildSettlesNeedsNoOther(t *testing.T) {
	forEachSeed(t, []runnerKind{fresh}, func(t *testing.T, s *simulation, workers int) {
		s.buildsOnce, s.unproven = true, false
		expectTruth(t, s, s.options(workers))
		verdicts, _ := standing(s.records)
		for _, mutant := range s.mutants {
			verdict := verdicts[mutant.ID]
			isSettled := verdict.Status == model.CompileError || verdict.Status == model.NoCoverage && mutant.habit == inBody
			if isSettled && (verdict.Path != pathSwitched || verdict.Check != "") {
				t.Errorf("%s: %+v", mutant.ID, verdict)
			}
		}
	})
}
