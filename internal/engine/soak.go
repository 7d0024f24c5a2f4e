package engine

import (
	"context"

	"mutbox/internal/judge"
	"mutbox/internal/model"
)

// roundsPerBox bounds what builds up in a box's caches, which nothing puts back between plans.
const roundsPerBox = 100

// A Soak runs rounds, which are several mutants at once.
type Soak struct {
	engine *engine
	rounds judge.Rounds
	// served counts each worker's rounds.
	served []int
}

// NewSoak runs the baseline. The observer hears of tests that are quarantined, but of no verdict.
func NewSoak(ctx context.Context, options Options) (*Soak, error) {
	e := newEngine(ctx, options)
	s := &Soak{e, judge.NewRounds(e.Options.Options), make([]int, len(e.workers))}
	e.policy = s.rounds.Policy
	if err := e.runAll(ctx); err != nil {
		s.Close()
		return nil, err
	}
	for _, w := range e.workers {
		w.returnBox()
	}
	return s, nil
}

// Judge runs the whole suite with mutants that do not overlap. Calls at the same time must name different workers.
func (s *Soak) Judge(ctx context.Context, worker int, mutants []*model.Mutant) (model.Verdict, error) {
	w := s.engine.workers[worker]
	s.engine.mu.Lock()
	defer s.engine.mu.Unlock()
	verdict := s.rounds.Assign(worker, mutants)
	err := s.engine.serve(ctx, w)
	if s.served[worker]++; s.served[worker]%roundsPerBox == 0 {
		w.spoiled = true
	}
	// The engine does not hear of this worker again until its next round, which may never come.
	w.returnBox()
	return *verdict, err
}

// Stands is false for a kill that a flaky test has since put in doubt.
func (s *Soak) Stands(verdict model.Verdict) bool {
	s.engine.mu.Lock()
	defer s.engine.mu.Unlock()
	return s.rounds.Stands(verdict)
}

// TestName returns "" for a test that the baseline did not list.
func (s *Soak) TestName(id string) string { return s.rounds.TestName(id) }

// Close removes the boxes.
func (s *Soak) Close() { s.engine.close() }
