package judge

import (
	"cmp"
	"fmt"

	"mutbox/internal/model"
)

const (
	// investigationTime bounds what is spent on a test that failed and then passed.
	investigationTime = 10 * model.Second
	// namedTests is how many tests that are quarantined get a notice of their own. The report lists them all.
	namedTests = 10
)

// quarantine stops a test from killing, and queues the mutants that it killed to be judged again.
func (p *Policy) quarantine(test model.Quarantine) {
	test.Name = p.nameOf(test.Test)
	if index, known := p.suite.index[test.Test]; known {
		test.Runs = max(test.Runs, test.Failures+p.suite.passes[index])
	}
	if !p.suite.quarantine(test) {
		return
	}
	p.tell(model.Record{Quarantined: &test})
	p.noticeQuarantine(test)
	for _, m := range p.kills(p.untrusted) {
		p.withdraw(m)
	}
}

// quarantineFlakes quarantines the tests that have both failed and passed.
func (p *Policy) quarantineFlakes(failures tally) {
	for _, id := range failures.failing() {
		if count := failures[id]; count.Failures < count.Runs {
			p.quarantine(count)
		}
	}
}

func (p *Policy) noticeQuarantine(test model.Quarantine) {
	consequence := "so it kills nothing"
	if test.Test == "" {
		consequence = "so each kill is repeated"
	}
	switch count := len(p.suite.skip); {
	case count <= namedTests:
		p.tell(Notice(fmt.Sprintf("%s failed %d of %d runs whatever the mutant, %s: %s%s",
			test.Name, test.Failures, test.Runs, consequence, cmp.Or(test.Message, "no message"), remedy(test.Message))))
	case count == namedTests+1:
		p.tell(Notice("further tests fail with no mutant and kill nothing; the report lists them"))
	}
}

// untrusted reports whether a kill no longer stands.
func (p *Policy) untrusted(kill model.Verdict) bool {
	return p.suite.isQuarantined(kill.Killer) || !kill.Repeated && p.FlakyRuns > 0 && p.suite.flakeSeen()
}

// investigate finds out whether a test whose failure did not come back is flaky. The mutant itself can make a test fail
// by chance, so a test that passes steadily with no mutant keeps its other kills. If it is too slow to show that, it
// is quarantined if the same plan both failed and passed.
func (w *worker) investigate(tc *testContext, unrepeatable bool) (flaky bool) {
	test := tc.test()
	id := w.suite.tests[test].ID
	passes := trustedPasses
	first := unrepeatable && !w.suite.shaky[test]
	if first {
		w.suite.shaky[test] = true
		passes += w.suite.passes[test]
	}
	w.vet(tc, passes, investigationTime)
	// It may only be the tests before it that are slow.
	if first && len(tc.tests) > 1 && w.suite.passes[test] < passes && !w.suite.isQuarantined(id) {
		if shortest := w.contextOf(tc.mode, test); shortest.tests != nil && len(shortest.tests) < len(tc.tests) {
			w.vet(shortest, passes, investigationTime)
		}
	}
	switch {
	case !first || w.suite.isQuarantined(id):
	case w.suite.passes[test] < passes:
		w.quarantine(model.Quarantine{Test: id, Failures: 1, Message: "a failure did not repeat"})
	default:
		w.tell(Notice(w.nameOf(id) + " both failed and passed with one mutant, but is steady with none; each of its kills is repeated"))
	}
	return w.suite.isQuarantined(id)
}
