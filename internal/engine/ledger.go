package engine

import (
	"math/big"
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

// A Record is a line of the journal: a mutant's verdict, or a test that is set aside.
type Record struct {
	Mutant  string  `json:"mutant,omitempty"`
	Verdict Verdict `json:"verdict,omitzero"`
	Aside   *Aside  `json:"aside,omitempty"`
}

// A Verdict says what became of a mutant, and how that is known.
type Verdict struct {
	Status reports.Status `json:"status"`
	Reason string         `json:"reason,omitempty"`
	Path   string         `json:"path,omitempty"`
	// Killer is the ID of the test that failed, and Failure what it said.
	Killer  string `json:"killer,omitempty"`
	Failure string `json:"failure,omitempty"`
	// ExitCode is that of the run that gave the verdict.
	ExitCode int `json:"exit,omitempty"`
	// Repeated says that the kill was repeated, or that its test had passed too often to need it.
	Repeated bool `json:"repeated,omitempty"`
	// Whole says that the whole suite ran from a fresh load, which leaves nothing for a group to find.
	Whole bool `json:"whole,omitempty"`
	// Check says how a second path checked the verdict, and Changed that it overturned the first.
	Check   string `json:"check,omitempty"`
	Changed bool   `json:"changed,omitempty"`
	// Cached says that another run reached it. Called has the functions that ran for it, if they are known, and Basis
	// then sums up what chose its tests.
	Cached bool     `json:"cached,omitempty"`
	Called *big.Int `json:"-"`
	Basis  string   `json:"basis,omitempty"`

	AtLoad       bool     `json:"atLoad,omitempty"`
	CoveredBy    []string `json:"coveredBy,omitempty"`
	Covering     int      `json:"covering,omitempty"`
	TestsRun     int      `json:"testsRun,omitempty"`
	Milliseconds float64  `json:"ms,omitempty"`
}

// Detected reports whether the tests caught the mutant.
func (v Verdict) Detected() bool { return v.Status == reports.Killed || v.Status == reports.Timeout }

// Undetected reports whether the tests let the mutant through.
func (v Verdict) Undetected() bool {
	return v.Status == reports.Survived || v.Status == reports.NoCoverage
}

// A ledger holds the standing verdicts, and passes each change on.
type ledger struct {
	mutants  []*model.Mutant
	observer Observer

	mu       sync.Mutex
	verdicts map[*model.Mutant]Verdict
}

func newLedger(mutants []*model.Mutant, observer Observer) *ledger {
	return &ledger{mutants: mutants, observer: observer, verdicts: make(map[*model.Mutant]Verdict, len(mutants))}
}

func (l *ledger) get(m *model.Mutant) (Verdict, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	verdict, ok := l.verdicts[m]
	return verdict, ok && verdict.Status != reports.Pending
}

// set records a verdict unless stale, which is asked under the lock so that no withdrawal can slip in between.
func (l *ledger) set(m *model.Mutant, verdict Verdict, stale func() bool) (bool, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if stale != nil && stale() {
		return false, nil
	}
	l.verdicts[m] = verdict
	return true, l.observer.Record(Record{Mutant: m.ID, Verdict: verdict})
}

// withdraw makes the matching verdicts pending again, and returns their mutants.
func (l *ledger) withdraw(matches func(Verdict) bool) ([]*model.Mutant, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var withdrawn []*model.Mutant
	for _, m := range l.mutants {
		if verdict, ok := l.verdicts[m]; ok && verdict.Detected() && matches(verdict) {
			l.verdicts[m] = Verdict{Status: reports.Pending}
			if err := l.observer.Record(Record{Mutant: m.ID, Verdict: l.verdicts[m]}); err != nil {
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
