package judge

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/big"
	"time"

	"mutbox/internal/model"
	"mutbox/sandbox"
)

// attempts is how often a trial is tried when its box is lost under it.
const attempts = 3

// A worker owns one box at a time.
type worker struct {
	*run
	number  int
	box     Box
	spoiled bool
	// mode is that of the last trial.
	mode model.Mode
	// isolating gives each trial a box of its own.
	isolating bool
	// server is the number of the box's warm process, and passedHere has the tests that have passed in it.
	server     int
	passedHere map[int]bool
	controls   map[controlKey]bool
	// loadHere is the CPU budget that the last whole run in this box would give, or zero.
	loadHere time.Duration
	// called has the functions that have run with the mutant at hand, or is nil if some are unknown.
	called *big.Int
}

func (w *worker) Worker() int { return w.number }

func (w *worker) Paths() sandbox.Paths { return w.box.Paths() }

func (w *worker) Run(ctx context.Context, job sandbox.Job) (sandbox.Result, error) {
	result, err := w.box.Run(ctx, job)
	w.spoiled = w.spoiled || result.Spoiled
	if result.Server != w.server {
		w.server = result.Server
		clear(w.passedHere)
	}
	return result, err
}

// try runs a trial. If the box is lost, it starts a new one and tries again, so that the loss changes no verdict.
func (w *worker) try(ctx context.Context, trial model.Trial) (model.Outcome, error) {
	if trial.Tests == nil && trial.Skip == nil && w.suite != nil {
		trial.Skip = w.suite.quarantinedIDs()
	}
	if trial.Tidy = w.External; w.suite != nil {
		trial.Quarantined = w.suite.quarantinedIDs()
	}
	w.mode, trial.Functions = trial.Mode, w.Functions
	for attempt := 1; ; attempt++ {
		started := time.Now()
		outcome, err := w.tryOnce(ctx, trial)
		if err == nil {
			w.noteCalls(trial, outcome)
			w.note(ctx, trial, outcome, time.Since(started))
			return outcome, nil
		}
		w.dropBox()
		if ctx.Err() != nil {
			return outcome, context.Cause(ctx)
		}
		if !errors.Is(err, sandbox.ErrLost) || attempt == attempts {
			return outcome, err
		}
		w.Log.Debug("replacing a lost sandbox", "worker", w.number, "cause", err)
	}
}

func (w *worker) tryOnce(ctx context.Context, trial model.Trial) (model.Outcome, error) {
	if w.spoiled || w.isolating {
		w.dropBox()
	}
	if w.box == nil {
		box, err := w.Start(ctx)
		if err != nil {
			return model.Outcome{}, &startError{err}
		}
		w.box = box
	}
	if trial.Budgets == nil {
		if trial.Budgets = w.budgets; trial.Mode == model.Fresh {
			trial.Budgets = w.budgetsHere()
		}
	}
	return w.Runner.Run(ctx, w, trial)
}

// A startError ends the run: if no box starts, no other mutant would fare better.
type startError struct{ error }

func (e *startError) Unwrap() error { return e.error }

// lostItsBox reports whether a trial failed only because its boxes died under it, so that the run can go on.
func lostItsBox(err error) bool {
	_, fatal := errors.AsType[*startError](err)
	return !fatal && errors.Is(err, sandbox.ErrLost)
}

func (w *worker) note(ctx context.Context, trial model.Trial, outcome model.Outcome, took time.Duration) {
	if w.suite != nil {
		w.suite.countPasses(outcome.Results)
		for _, result := range outcome.Results {
			if index, known := w.suite.index[result.Test]; known && result.Status != model.TestFailed {
				w.passedHere[index] = true
			}
		}
	}
	if trial.Mode == model.Fresh && trial.Tests == nil && outcome.Kind == model.Passed && w.suite != nil && w.suite.asInBaseline(outcome.Results) {
		w.loadHere = w.allow(sandbox.Budget{CPU: outcome.CPU}).CPU
	}
	if w.External && outcome.Kind != model.Passed {
		// The trial may have left a database in a state in which nothing passes.
		w.contexts.Clear()
		clear(w.passedHere)
		clear(w.controls)
	}
	if w.Log.Enabled(ctx, slog.LevelDebug) {
		mutant := fmt.Sprint(len(trial.Files), " files")
		if trial.Mutant != nil {
			mutant = trial.Mutant.ID
		}
		w.Log.Debug("trial", "worker", w.number, "mode", trial.Mode, "mutant", mutant, "tests", len(trial.Tests),
			"ran", len(outcome.Results), "kind", outcome.Kind, "test", outcome.Test, "reason", outcome.Reason, "took", took)
	}
}

func (w *worker) dropBox() {
	if w.box != nil {
		if err := w.box.Close(); err != nil {
			w.Log.Debug("closing a sandbox", "worker", w.number, "cause", err)
		}
	}
	w.box, w.spoiled, w.server, w.loadHere = nil, false, 0, 0
}
