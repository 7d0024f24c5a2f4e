package judge

import "mutbox/internal/model"

// Rounds is a policy that judges several mutants at once, by the plain path. It remembers none of them.
// Its first plans are those of the baseline. Once it is Done with them, it has plans only for the rounds that it is given.
type Rounds struct{ *Policy }

// NewRounds returns the policy. Its findings include tests that are quarantined, but no verdict.
func NewRounds(options Options) Rounds {
	// No round is switched, so the baseline need not trace.
	options.Isolate = true
	p := newPolicy(options)
	p.baseline(nil)
	return Rounds{p}
}

// Assign gives an idle worker a round of mutants that do not overlap. The verdict is filled in by the time that Next
// has no more plans for that worker.
func (r Rounds) Assign(number int, mutants []*model.Mutant) *model.Verdict {
	verdict := &model.Verdict{}
	r.workers[number].start(func(w *worker) {
		started := w.spent
		for done := false; !done; done = r.Stands(*verdict) {
			// There is no end at which to vouch for the kills, so each is repeated until its test is trusted.
			if lost := w.unlessLost(func() { *verdict = w.plainVerdict(writtenPlan(model.Plain, mutants...), true) }); lost != nil {
				*verdict = model.Verdict{Status: model.RuntimeError, Reason: lost.Error()}
			}
		}
		verdict.Path, verdict.Milliseconds = pathPlain, w.millisecondsSince(started)
	})
	return verdict
}

// Stands is false for a kill that a flaky test has since put in doubt.
func (r Rounds) Stands(verdict model.Verdict) bool {
	return !verdict.Detected() || !r.untrusted(verdict)
}

// TestName returns "" for a test that the baseline did not list.
func (r Rounds) TestName(id string) string {
	if index, known := r.suite.index[id]; known {
		return r.suite.tests[index].Name
	}
	return ""
}
