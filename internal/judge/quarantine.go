package judge

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"mutbox/internal/model"
)

const (
	// investigationTime bounds what is spent on a test that failed and then passed.
	investigationTime = 10 * time.Second
	// namedTests is how many tests that are quarantined get a notice of their own. The report lists them all.
	namedTests = 10
)

// quarantine stops a test from killing, and queues the mutants that it killed to be judged again.
func (r *run) quarantine(test model.Quarantine) error {
	test.Name = r.nameOf(test.Test)
	if index, known := r.suite.index[test.Test]; known {
		test.Runs = max(test.Runs, test.Failures+r.suite.passed(index))
	}
	if !r.suite.quarantine(test) {
		return nil
	}
	if err := r.Observer.Record(model.Record{Quarantined: &test}); err != nil {
		return err
	}
	r.noticeQuarantine(test)
	withdrawn, err := r.verdicts.withdraw(r.untrusted)
	if err != nil {
		return err
	}
	return r.queue(withdrawn)
}

func (r *run) noticeQuarantine(test model.Quarantine) {
	consequence := "so it kills nothing"
	if test.Test == "" {
		consequence = "so each kill is repeated"
	}
	switch count := len(r.suite.quarantinedIDs()); {
	case count <= namedTests:
		r.Observer.Notice(fmt.Sprintf("%s failed %d of %d runs whatever the mutant, %s: %s%s",
			test.Name, test.Failures, test.Runs, consequence, cmp.Or(test.Message, "no message"), remedy(test.Message)))
	case count == namedTests+1:
		r.Observer.Notice("further tests fail with no mutant and kill nothing; the report lists them")
	}
}

// untrusted reports whether a kill no longer stands.
func (r *run) untrusted(kill model.Verdict) bool {
	return r.suite.isQuarantined(kill.Killer) || !kill.Repeated && r.FlakyRuns > 0 && r.suite.flakeSeen()
}

// investigate finds out whether a test whose failure did not come back is flaky. The mutant itself can make a test fail
// by chance, so a test that passes steadily with no mutant keeps its other kills. If it is too slow to show that, it
// is quarantined if the same trial both failed and passed.
func (w *worker) investigate(ctx context.Context, tc *testContext, unrepeatable bool) (flaky bool, err error) {
	test := tc.test()
	id := w.suite.tests[test].ID
	passes := trustedPasses
	first := unrepeatable && w.suite.markShaky(test)
	if first {
		passes += w.suite.passed(test)
	}
	if err := w.vet(ctx, tc, passes, investigationTime); err != nil || w.suite.isQuarantined(id) {
		return true, err
	}
	if first && w.suite.passed(test) < passes {
		return true, w.quarantine(model.Quarantine{Test: id, Failures: 1, Message: "a failure did not repeat"})
	}
	if first {
		w.Observer.Notice(w.nameOf(id) + " both failed and passed with one mutant, but is steady with none; each of its kills is repeated")
	}
	return false, nil
}
