package judge

import (
	"context"
	"time"

	"mutbox/internal/model"
	"mutbox/reports"
)

// roundsPerBox bounds what builds up in a box's caches, which nothing puts back between trials.
const roundsPerBox = 100

// A Soak judges rounds, which are several mutants at once, by the plain path. It remembers none of them.
type Soak struct {
	run *run
	// served counts each worker's rounds.
	served []int
}

// NewSoak runs the baseline. The observer hears of tests that are quarantined, but of no verdict.
func NewSoak(ctx context.Context, options Options) (*Soak, error) {
	// No round is switched, so the baseline need not trace.
	options.Isolate = true
	r := newRun(options)
	if err := r.baseline(ctx); err != nil {
		r.pool.close()
		return nil, err
	}
	return &Soak{r, make([]int, len(r.pool.workers))}, nil
}

// Judge runs the whole suite with mutants that do not overlap. Calls at the same time must name different workers.
func (s *Soak) Judge(ctx context.Context, worker int, mutants []*model.Mutant) (model.Verdict, error) {
	w, started := s.run.pool.workers[worker], time.Now()
	if s.served[worker]++; s.served[worker]%roundsPerBox == 0 {
		w.dropBox()
	}
	trial := plainTrial(mutants...)
	for {
		verdict, err := w.plainVerdict(ctx, trial, w.RepeatPlain)
		if lostItsBox(err) {
			verdict, err = model.Verdict{Status: reports.RuntimeError, Reason: err.Error()}, nil
		}
		if err != nil || s.Stands(verdict) {
			verdict.Path, verdict.Milliseconds = pathPlain, millisecondsSince(started)
			return verdict, err
		}
	}
}

// Stands is false for a kill that a flaky test has since put in doubt.
func (s *Soak) Stands(verdict model.Verdict) bool {
	return !verdict.Detected() || !s.run.untrusted(verdict)
}

// TestName returns "" for a test that the baseline did not list.
func (s *Soak) TestName(id string) string {
	if index, known := s.run.suite.index[id]; known {
		return s.run.suite.tests[index].Name
	}
	return ""
}

// Close removes the boxes.
func (s *Soak) Close() { s.run.pool.close() }
