package judge

import (
	"testing"

	"mutbox/internal/model"
)

func TestNoVerdictCountsATestTwice(t *testing.T) {
	forEachSeed(t, named, func(t *testing.T, s *simulation, workers int) {
		expectTruth(t, s, s.options(workers))
		for _, record := range s.records {
			verdict, least := record.Verdict, 0
			if verdict.Killer != "" {
				least = 1
			}
			if verdict.Status == model.Survived && (verdict.Whole || verdict.Path == pathPlain) {
				least = len(s.tests)
			}
			if verdict.TestsRun < least || max(verdict.TestsRun, verdict.Covering) > len(s.tests) {
				t.Errorf("the suite has %d tests: %+v", len(s.tests), verdict)
			}
		}
	})
}

func TestOnlyTestsThatRanUpToTheFailureAreCounted(t *testing.T) {
	s := newSuite([]model.Test{{ID: "first"}, {ID: "skipped"}, {ID: "killer"}, {ID: "later"}})
	outcome := model.Outcome{Test: "killer", Results: []model.Result{
		{Test: "first", Status: model.TestPassed},
		{Test: "first", Status: model.TestPassed},
		{Test: "skipped", Status: model.TestSkipped},
		{Test: "made by the mutant", Status: model.TestPassed},
		{Test: "killer", Status: model.TestFailed},
		{Test: "later", Status: model.TestPassed},
	}}
	if count := s.countRun(outcome); count != 2 {
		t.Errorf("%d tests, want 2", count)
	}
}
