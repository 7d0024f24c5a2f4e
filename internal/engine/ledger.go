package engine

import (
	"sync"

	"mutbox/internal/model"
	"mutbox/reports"
)

// The paths to a verdict, and the ways in which one is checked, as reports name them.
const (
	pathSwitched = "switched"
	pathPlain    = "plain"
	pathIsolated = "isolated"
	checkGroup   = "group"
	checkAlone   = "alone"
)

// A ledger holds the standing verdicts, and passes each change on.
type ledger struct {
	mutants  []*model.Mutant
	observer Observer

	mu       sync.Mutex
	verdicts map[*model.Mutant]model.Verdict
}

func (l *ledger) get(m *model.Mutant) (model.Verdict, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	verdict, ok := l.verdicts[m]
	return verdict, ok && verdict.Status != reports.Pending
}

// set records a verdict unless stale, which is asked under the lock so that no withdrawal can slip in between.
func (l *ledger) set(m *model.Mutant, verdict model.Verdict, stale func() bool) (bool, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if stale() {
		return false, nil
	}
	l.verdicts[m] = verdict
	return true, l.observer.Record(model.Record{Mutant: m.ID, Verdict: verdict})
}

// withdraw makes the matching verdicts pending again, and returns their mutants.
func (l *ledger) withdraw(matches func(model.Verdict) bool) ([]*model.Mutant, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var withdrawn []*model.Mutant
	for _, m := range l.mutants {
		if verdict, ok := l.verdicts[m]; ok && verdict.Detected() && matches(verdict) {
			l.verdicts[m] = model.Verdict{Status: reports.Pending}
			if err := l.observer.Record(model.Record{Mutant: m.ID, Verdict: l.verdicts[m]}); err != nil {
				return nil, err
			}
			withdrawn = append(withdrawn, m)
		}
	}
	return withdrawn, nil
}

// resume takes over the verdicts of a run that was cut short, but for kills by tests that are no longer trusted.
func (r *run) resume() error {
	byID := make(map[string]*model.Mutant, len(r.Mutants))
	for _, m := range r.Mutants {
		byID[m.ID] = m
	}
	for _, record := range r.Earlier {
		if record.Aside != nil {
			r.suite.setAside(*record.Aside)
		} else if m := byID[record.Mutant]; m != nil {
			r.ledger.verdicts[m] = record.Verdict
		}
	}
	for m, verdict := range r.ledger.verdicts {
		if verdict.Status == reports.RuntimeError {
			delete(r.ledger.verdicts, m)
		}
	}
	_, err := r.ledger.withdraw(r.untrusted)
	return err
}
