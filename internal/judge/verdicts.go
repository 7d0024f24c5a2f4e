package judge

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

// verdicts holds each mutant's current verdict, and tells the observer of each change.
type verdicts struct {
	mutants  []*model.Mutant
	observer Observer

	mu       sync.Mutex
	byMutant map[*model.Mutant]model.Verdict
}

func (v *verdicts) get(m *model.Mutant) (model.Verdict, bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	verdict, ok := v.byMutant[m]
	return verdict, ok && verdict.Status != reports.Pending
}

// set records a verdict unless stale returns true. stale is called under the lock, so no withdrawal can come in between.
func (v *verdicts) set(m *model.Mutant, verdict model.Verdict, stale func() bool) (bool, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if stale() {
		return false, nil
	}
	v.byMutant[m] = verdict
	return true, v.observer.Record(model.Record{Mutant: m.ID, Verdict: verdict})
}

// withdraw makes the matching verdicts pending again, and returns their mutants.
func (v *verdicts) withdraw(matches func(model.Verdict) bool) ([]*model.Mutant, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	var withdrawn []*model.Mutant
	for _, m := range v.mutants {
		if verdict, ok := v.byMutant[m]; ok && verdict.Detected() && matches(verdict) {
			v.byMutant[m] = model.Verdict{Status: reports.Pending}
			if err := v.observer.Record(model.Record{Mutant: m.ID, Verdict: v.byMutant[m]}); err != nil {
				return nil, err
			}
			withdrawn = append(withdrawn, m)
		}
	}
	return withdrawn, nil
}

// resume takes over the verdicts of a run that was cut short, except kills by tests that are now quarantined.
func (r *run) resume() error {
	byID := make(map[string]*model.Mutant, len(r.Mutants))
	for _, m := range r.Mutants {
		byID[m.ID] = m
	}
	for _, record := range r.Earlier {
		if record.Quarantined != nil {
			r.suite.quarantine(*record.Quarantined)
		} else if m := byID[record.Mutant]; m != nil {
			r.verdicts.byMutant[m] = record.Verdict
		}
	}
	for m, verdict := range r.verdicts.byMutant {
		if verdict.Status == reports.RuntimeError {
			delete(r.verdicts.byMutant, m)
		}
	}
	_, err := r.verdicts.withdraw(r.untrusted)
	return err
}
