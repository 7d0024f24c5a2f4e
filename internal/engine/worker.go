package engine

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"mutbox/internal/model"
	"mutbox/sandbox"
)

const (
	// attempts is how often a plan is tried when its box is lost under it.
	attempts = 3
	// excusedLosses is how many further boxes a plan may lose because they were taken away. A node's pods go all at once.
	excusedLosses = 100
)

// A worker owns one box at a time. To a runner, it is that box.
type worker struct {
	*Options
	number  int
	box     Box
	spoiled bool
	// pool, unless nil, is where its boxes come from, and lease is its hold on the current one.
	pool  *pool
	lease *lease
	// boxes counts the boxes that it has started, and server the warm processes that the current one has.
	boxes, server int
	// progress, unless nil, is told how many tests of the current plan are done.
	progress func(done, total int)
}

func (w *worker) Worker() int { return w.number }

func (w *worker) Paths() sandbox.Paths { return w.box.Paths() }

func (w *worker) Run(ctx context.Context, job sandbox.Job) (sandbox.Result, error) {
	job.Progress = w.progress
	result, err := w.box.Run(ctx, job)
	w.spoiled, w.server = w.spoiled || result.Spoiled, result.Server
	return result, err
}

// run runs a plan. If the box is lost, it starts a new one and tries again, so that the loss changes no verdict.
// An error ends the whole run: if no box starts, no other plan would fare better.
func (w *worker) run(ctx context.Context, plan model.Plan) (model.Event, error) {
	if w.progress = nil; plan.Title != "" {
		var ended func()
		w.progress, ended = w.Observer.Running(plan.Title)
		defer ended()
	}
	for attempt, excused := 1, 0; ; attempt++ {
		started := time.Now()
		err := w.ensureBox(ctx, plan.Isolated)
		if w.pool != nil {
			// A wait for a scarce box says nothing of the tests, whose time the policy goes by.
			started = time.Now()
		}
		event := model.Event{Worker: w.number, Box: w.boxes}
		if err == nil {
			event.Outcome, err = w.Runner.Run(ctx, w, plan)
		}
		event.Took, event.Server = time.Since(started), w.server
		if err == nil {
			w.log(ctx, plan, event)
			if w.Kept != nil && plan.Describe && plan.Mode == model.Plain {
				w.Kept.asInNewBox(&event.Outcome)
			} else if w.Kept != nil && plan.Describe && !w.Previews {
				w.Kept.noteTraced(event.Outcome)
			}
			return event, nil
		}
		hadBox := w.box != nil
		w.dropBox()
		switch {
		case ctx.Err() != nil:
			return event, context.Cause(ctx)
		case hadBox && errors.Is(err, sandbox.ErrTakenAway) && excused < excusedLosses:
			attempt, excused = attempt-1, excused+1
		case !errors.Is(err, sandbox.ErrLost) || attempt == attempts && !hadBox:
			return event, err
		case attempt == attempts:
			event.Outcome, event.Lost = model.Outcome{}, err
			return event, nil
		}
		w.Log.Debug("replacing a lost sandbox", "worker", w.number, "cause", err)
	}
}

func (w *worker) ensureBox(ctx context.Context, unused bool) error {
	if w.pool != nil {
		return w.ensureLease(ctx, unused)
	}
	if w.spoiled || unused {
		w.dropBox()
	}
	if w.box != nil {
		return nil
	}
	if w.Kept != nil && !unused {
		w.box = w.Kept.Take(ctx)
	}
	if w.box == nil {
		box, err := w.Start(ctx)
		if err != nil {
			return err
		}
		w.box = box
	}
	w.boxes++
	return nil
}

func (w *worker) leaveBox() {
	w.returnBox()
	if w.Kept != nil && w.box != nil && !w.spoiled {
		w.Kept.Leave(w.box)
		w.box = nil
	}
	w.dropBox()
}

func (w *worker) dropBox() {
	if w.lease != nil {
		w.pool.discard(w.lease)
	} else if w.box != nil {
		if err := w.box.Close(); err != nil {
			w.Log.Debug("closing a sandbox", "worker", w.number, "cause", err)
		}
	}
	w.forgetBox()
}

func (w *worker) forgetBox() { w.box, w.lease, w.spoiled, w.server = nil, nil, false, 0 }

func (w *worker) log(ctx context.Context, plan model.Plan, event model.Event) {
	if !w.Log.Enabled(ctx, slog.LevelDebug) {
		return
	}
	mutant := ""
	if plan.Mutant != nil {
		mutant = plan.Mutant.ID
	}
	w.Log.Debug("plan", "worker", w.number, "mode", plan.Mode, "mutant", mutant, "files", len(plan.Files), "group", len(plan.Group), "tests", len(plan.Tests), "steps", len(plan.Then), "taken", len(event.Then), "rewind", plan.Rewind,
		"ran", len(event.Results), "kind", event.Kind, "test", event.Test, "reason", event.Reason, "took", event.Took)
}
