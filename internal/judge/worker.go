package judge

import (
	"iter"

	"mutbox/internal/model"
)

// A worker is what the policy knows of one box. It takes one task at a time.
//
// A task is written as a plain sequence of calls of try. It runs as a coroutine, which try suspends until the plan's
// event has come. So only one task runs at any moment, and the policy needs no lock.
type worker struct {
	*Policy
	running *coroutine
	// mode is that of the last plan, and spent is the time that all plans so far have taken.
	mode  model.Mode
	spent model.Duration
	// mutantPlans counts its plans that had a mutant switched on.
	mutantPlans int
	// earlyPlans counts down the plans that its early warm process will still serve.
	earlyPlans int
	// isolating gives each plan a box of its own.
	isolating bool
	// box and server are those of the last event, and passedHere has the tests that have passed in that warm process.
	box, server int
	passedHere  map[int]bool
	controls    map[controlKey]bool
	// loadHere is the CPU budget that the last whole run in this box would give, or zero.
	loadHere model.Duration
}

// A coroutine is a task under way, with the plan that it waits for and the event that answered the last one.
type coroutine struct {
	advance func() (model.Plan, bool)
	stop    func()
	suspend func(model.Plan) bool
	plan    model.Plan
	event   model.Event
}

// try unwinds a task by a panic with one of these.
type (
	abandoned struct{}
	boxesLost struct{ error }
)

func (w *worker) next() (model.Plan, bool) {
	for w.running == nil {
		t := w.nextTask()
		if t == nil {
			return model.Plan{}, false
		}
		w.start(t)
	}
	return w.running.plan, w.failure == nil
}

func (w *worker) start(t task) {
	c := &coroutine{}
	c.advance, c.stop = iter.Pull(func(suspend func(model.Plan) bool) {
		defer func() {
			if cause := recover(); cause != nil && cause != (abandoned{}) {
				panic(cause)
			}
		}()
		c.suspend = suspend
		if lost := w.unlessLost(func() { t(w) }); lost != nil {
			w.failure = lost
		}
	})
	w.running = c
	w.busy++
	w.resume(model.Event{})
}

// resume runs the task until it has its next plan, or ends.
func (w *worker) resume(event model.Event) {
	w.running.event = event
	plan, waits := w.running.advance()
	if w.running.plan = plan; !waits {
		w.running = nil
		w.busy--
	}
}

// unlessLost does some work. If one of its plans loses box after box, it stops there and returns the reason.
func (w *worker) unlessLost(work func()) (lost error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case boxesLost:
			lost = cause.error
		default:
			panic(cause)
		}
	}()
	work()
	return nil
}

// try hands out a plan, and returns what came of it.
func (w *worker) try(plan model.Plan) model.Outcome {
	if w.suite != nil {
		plan.Quarantined = w.suite.skip
	}
	if plan.Tests == nil && plan.Skip == nil {
		plan.Skip = plan.Quarantined
	}
	if plan.Budgets == nil {
		if plan.Budgets = w.budgets; plan.Mode == model.Fresh {
			plan.Budgets = w.budgetsHere()
		}
	}
	plan.Early = w.staysEarly(plan.Mode)
	w.headStart.note(w, plan.Mode)
	w.mode, plan.Tidy, plan.Isolated = plan.Mode, w.External, w.isolating
	if !w.running.suspend(plan) {
		panic(abandoned{})
	}
	event := w.running.event
	w.noteBox(event)
	if event.Lost != nil {
		panic(boxesLost{event.Lost})
	}
	if plan.Mutant != nil {
		w.mutantPlans++
	}
	if w.suite != nil {
		w.noteResults(plan, event.Outcome)
	}
	if plan.Mode == model.Fresh && !plan.Describe {
		w.misses.noteTime(plan, event)
	}
	return event.Outcome
}

func (w *worker) noteBox(event model.Event) {
	w.spent += event.Took
	if event.Box != w.box {
		w.loadHere = 0
	}
	if event.Box != w.box || event.Server != w.server {
		clear(w.passedHere)
	}
	w.box, w.server = event.Box, event.Server
}

func (w *worker) noteResults(plan model.Plan, outcome model.Outcome) {
	passed := w.suite.countPasses(outcome, plan.Mode)
	for _, test := range passed {
		w.passedHere[test] = true
	}
	w.doubtPasses(plan, outcome, passed)
	if plan.Mode == model.Fresh && plan.Tests == nil && outcome.Kind == model.Passed && w.suite.asInBaseline(outcome.Results) {
		w.loadHere = w.allow(model.Budget{CPU: outcome.CPU}).CPU
	}
	if w.External && outcome.Kind != model.Passed {
		// The tests may have left a database in a state in which nothing passes.
		clear(w.contexts)
		clear(w.passedHere)
		clear(w.controls)
	}
}

// millisecondsSince takes an earlier value of w.spent.
func (w *worker) millisecondsSince(started model.Duration) float64 {
	return float64((w.spent - started).Microseconds()) / 1000
}
