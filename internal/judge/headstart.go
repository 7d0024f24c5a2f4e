package judge

import (
	"cmp"
	"slices"

	"mutbox/internal/model"
)

// After an edit, few mutants have to run, and starting their test processes can take longer than they do. So one worker
// gets ready while the baseline runs, and the others join it only if there proves to be enough work. In a first run, the
// worker that is ready keeps just the task that all others wait for.

// maxEarlyPlans is how many plans a warm process serves before it is worth replacing with one that has the baseline's shortcuts.
const maxEarlyPlans = 200

// handOverTime is about what it takes to start a box and to give it the test programs that another has built.
const handOverTime = 500 * model.Millisecond

// A headStart leaves the tasks of a mode to the worker that is ready for them, until that has spent as long on them as
// another would need to get ready.
type headStart struct {
	worker *worker
	mode   model.Mode
	// until is a value of the worker's spent.
	until model.Duration
}

// nextTask returns the worker's next task, or nil. A head start begins once the baseline is done.
func (w *worker) nextTask() task {
	h := w.headStart
	// Where boxes are scarce, the worker that is ready may lose its own, and the others must not wait for it.
	if w.Scarce || h.worker == nil || h.worker == w || h.worker.spent >= h.until || w.coverage == nil {
		return w.take(w.mode)
	}
	for _, mode := range []model.Mode{model.Fresh, model.Plain} {
		if mode != h.mode && len(w.queues[mode]) > 0 {
			return w.take(mode)
		}
	}
	return nil
}

// note takes the mode of a worker's next plan.
func (h *headStart) note(w *worker, mode model.Mode) {
	if h.worker == w && h.mode != mode {
		h.worker = nil
	}
}

// traceFirst runs the first traced baseline. Where the mutants run in its mode, that leaves this worker ready for them.
func (w *worker) traceFirst() model.Outcome {
	before := w.spent
	traced := w.tryTracing()
	if w.modes[0] != tracedBaseline.Mode {
		return traced
	}
	// All mutants wait for the backward run, so that at least is this worker's.
	lead := model.Microsecond
	if len(w.renewal.known) > 0 || w.Previews {
		// About half of that time went into the tests, which another worker need not repeat.
		if lead = (w.spent - before) / 2; w.Programs && !w.Previews {
			lead = min(lead, handOverTime)
		}
	}
	w.headStart = headStart{w, tracedBaseline.Mode, w.spent + lead}
	return traced
}

// pushEarlyStarts lets workers get ready beside the baseline: one after an edit, and all on a cluster where each has
// so few mutants that starting is much of its work.
func (p *Policy) pushEarlyStarts(afterEdit bool) {
	switch {
	case len(p.modes) == 0 || p.modes[0] != model.Warm || len(p.workers) == 1:
	case afterEdit:
		p.push(model.Plain, func(w *worker) {
			if before := w.spent; w.startEarly() {
				w.headStart = headStart{w, model.Warm, w.spent + (w.spent - before)}
			}
		})
	case p.Scarce && p.Renews && !p.External && len(p.Mutants) <= maxEarlyPlans*len(p.workers):
		for range p.workers[2:] {
			p.push(model.Plain, func(w *worker) {
				// A worker that has had a plan takes this task in place of one that has no box yet.
				if w.spent == 0 {
					w.startEarly()
				}
			})
		}
	}
}

// pushFreshStart lets a second worker start the process in which survivors at load will meet the affected tests, while
// the first is still finding out which those are.
func (p *Policy) pushFreshStart() {
	survivedAtLoad := func(m *model.Mutant) bool { return p.Former[m.ID].Status == model.Survived && p.Former[m.ID].AtLoad }
	if p.headStart.worker == nil || p.headStart.mode != model.Warm || p.changes == nil || len(p.changes.Affected) == 0 || len(p.suite.all()) == 0 ||
		!slices.ContainsFunc(p.Mutants, survivedAtLoad) {
		return
	}
	quickest := slices.MinFunc(p.suite.all(), func(a, b int) int { return cmp.Compare(p.suite.cost[a], p.suite.cost[b]) })
	p.push(model.Fresh, func(w *worker) {
		_ = w.unlessLost(func() { w.try(w.switchedPlan(nil, model.Fresh, []int{quickest})) }) // the meetings will meet the same loss
		// Most of that time was the start's, and not the load's.
		w.misses.load = 0
	})
}

// startEarly starts a warm process, and runs no test in it. It reports whether that worked.
func (w *worker) startEarly() bool {
	w.earlyPlans = maxEarlyPlans
	if w.try(model.Plan{Mode: model.Warm, Tests: []model.Test{}}).Kind != model.Passed {
		w.earlyPlans = 0
	}
	return w.earlyPlans > 0
}

// staysEarly reports whether the worker's next plan goes to the warm process that it has started early.
func (w *worker) staysEarly(mode model.Mode) bool {
	if w.earlyPlans--; mode != model.Warm {
		w.earlyPlans = -1
	}
	return w.earlyPlans >= 0
}
