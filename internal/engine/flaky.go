package engine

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
	// namedTests is how many tests that are set aside get a notice of their own. The report lists them all.
	namedTests = 10
)

// distrust sets a test aside, and has all that it killed judged again.
func (r *run) distrust(aside model.Aside) error {
	aside.Name = r.nameOf(aside.Test)
	if index, known := r.suite.index[aside.Test]; known {
		aside.Runs = max(aside.Runs, aside.Failures+r.suite.passed(index))
	}
	if !r.suite.setAside(aside) {
		return nil
	}
	if err := r.Observer.Record(model.Record{Aside: &aside}); err != nil {
		return err
	}
	r.noticeAside(aside)
	withdrawn, err := r.ledger.withdraw(r.untrusted)
	if err != nil {
		return err
	}
	return r.queue(withdrawn)
}

func (r *run) noticeAside(aside model.Aside) {
	consequence := "so it kills nothing"
	if aside.Test == "" {
		consequence = "so each kill is repeated"
	}
	switch count := len(r.suite.skipped()); {
	case count <= namedTests:
		r.Observer.Notice(fmt.Sprintf("%s failed %d of %d runs whatever the mutant, %s: %s%s",
			aside.Name, aside.Failures, aside.Runs, consequence, cmp.Or(aside.Message, "no message"), remedy(aside.Message)))
	case count == namedTests+1:
		r.Observer.Notice("further tests fail with no mutant and kill nothing; the report lists them")
	}
}

// untrusted reports whether a kill no longer stands.
func (r *run) untrusted(kill model.Verdict) bool {
	return r.suite.isAside(kill.Killer) || !kill.Repeated && r.FlakyRuns > 0 && r.suite.flakeSeen()
}

// investigate finds out whether a test whose failure did not come back is flaky. A mutant too can make a test fail by
// chance, so a test that then passes steadily with no mutant keeps its other kills. One that is too slow to show that
// is set aside if the very same run both failed and passed.
func (w *worker) investigate(ctx context.Context, setting *setting, unrepeatable bool) (flaky bool, err error) {
	test := setting.test()
	id := w.suite.tests[test].ID
	passes := trustedPasses
	first := unrepeatable && w.suite.markShaky(test)
	if first {
		passes += w.suite.passed(test)
	}
	if err := w.vet(ctx, setting, passes, investigationTime); err != nil || w.suite.isAside(id) {
		return true, err
	}
	if first && w.suite.passed(test) < passes {
		return true, w.distrust(model.Aside{Test: id, Failures: 1, Message: "a failure did not repeat"})
	}
	if first {
		w.Observer.Notice(w.nameOf(id) + " both failed and passed with one mutant, but is steady with none; each of its kills is repeated")
	}
	return false, nil
}
