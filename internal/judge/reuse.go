package judge

import (
	"crypto/sha256"
	"fmt"
	"math/big"
	"slices"

	"mutbox/internal/model"
)

// noteCalls adds a plan's calls to those of the current mutant. If one plan did not record them, they are all unknown.
func (w *worker) noteCalls(plan model.Plan, outcome model.Outcome) {
	switch {
	case w.called == nil || plan.Mutant == nil && len(plan.Files) == 0:
	case outcome.Called == nil:
		w.called = nil
	default:
		w.called = new(big.Int).Or(w.called, outcome.Called)
	}
}

// basis digests the facts by which a verdict's tests were chosen. The verdict holds while they and the called code stay the same.
func (p *Policy) basis(m *model.Mutant, reach reach, verdict model.Verdict) string {
	var tests []int
	switch killer, known := p.suite.index[verdict.Killer]; {
	case known && killer <= p.coverage.lastDependent:
		tests = p.suite.upTo(killer)
	case known:
		tests = append(p.coverage.overwriters(p.coverage.writers, m, killer), killer)
		tests = append(tests, slices.Sorted(slices.Values(p.coverage.leaversBefore(killer)))...)
	case verdict.Detected():
	case reach.atLoad || p.coverage.isShared(m, reach) || p.AllTests:
		tests = p.suite.all()
	default:
		tests = p.suite.trusted(reach.tests)
	}
	facts := fmt.Appendln(nil, reach.atLoad, reach.Exposed, reach.Unswitchable)
	for _, test := range tests {
		facts = append(append(facts, p.suite.tests[test].ID...), '\n')
	}
	return fmt.Sprintf("%.12x", sha256.Sum256(facts))
}

// reuse takes over the cached verdicts whose basis is unchanged. The groups depend on all code, so they run again.
func (p *Policy) reuse() {
	if p.coverage == nil {
		return
	}
	for _, m := range p.unjudged() {
		if verdict, offered := p.Reusable[m.ID]; offered && verdict.Basis == p.basis(m, p.coverage.reach(m), verdict) && !p.untrusted(verdict) {
			verdict.Check, verdict.Cached = "", true
			p.record(m, verdict)
		}
	}
}
