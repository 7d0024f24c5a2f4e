package judge

import (
	"crypto/sha256"
	"fmt"
	"math/big"

	"mutbox/internal/model"
)

// noteCalls adds a trial's calls to those of the current mutant. If one trial did not record them, they are all unknown.
func (w *worker) noteCalls(trial model.Trial, outcome model.Outcome) {
	switch {
	case w.called == nil || trial.Mutant == nil && len(trial.Files) == 0:
	case outcome.Called == nil:
		w.called = nil
	default:
		w.called = new(big.Int).Or(w.called, outcome.Called)
	}
}

// basis digests the facts by which a verdict's tests were chosen. The verdict holds while they and the called code stay the same.
func (r *run) basis(m *model.Mutant, verdict model.Verdict) string {
	reach := r.coverage.reach(m)
	tests := r.suite.trusted(reach.tests)
	switch killer, known := r.suite.index[verdict.Killer]; {
	case known:
		tests = append(r.coverage.overwriters(m, killer), killer)
		if killer <= r.coverage.lastDependent {
			tests = r.suite.upTo(killer)
		}
	case verdict.Detected():
		tests = nil
	case reach.atLoad || reach.shared || r.AllTests:
		tests = r.suite.upTo(len(r.suite.tests) - 1)
	}
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, reach.atLoad, reach.shared, reach.Exposed, reach.Unswitchable)
	for _, test := range tests {
		_, _ = fmt.Fprintln(hash, r.suite.tests[test].ID)
	}
	return fmt.Sprintf("%.12x", hash.Sum(nil))
}

// reuse takes over the cached verdicts whose basis is unchanged. The group check depends on all code, so it is done again.
func (r *run) reuse() error {
	if r.coverage == nil {
		return nil
	}
	for _, m := range r.unjudged() {
		if verdict, offered := r.Reusable[m.ID]; offered && verdict.Basis == r.basis(m, verdict) && !r.untrusted(verdict) {
			verdict.Check, verdict.Cached = "", true
			if err := r.record(m, verdict); err != nil {
				return err
			}
		}
	}
	return nil
}
