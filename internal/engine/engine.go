// Package engine runs the plans of a judge.Policy. It owns the workers, their boxes and the clock, and decides nothing.
package engine

import (
	"cmp"
	"context"
	"log/slog"
	"sync"

	"golang.org/x/sync/errgroup"

	"mutbox/internal/judge"
	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

// A Box is a running sandbox.
type Box interface {
	Run(context.Context, sandbox.Job) (sandbox.Result, error)
	Paths() sandbox.Paths
	Close() error
}

// Options describe one run over one runner's mutants. The engine fills in what the policy must know of the runner.
type Options struct {
	judge.Options
	Runner   lang.Runner
	Start    func(context.Context) (Box, error)
	Observer Observer
	// Kept, if set, has the boxes of earlier runs, and gets those of this one.
	Kept *Kept
	// Stop, once closed, ends the run as soon as the plans under way are done. Unlike the context, it spares their boxes.
	Stop <-chan struct{}
	Log  *slog.Logger
}

// An Observer is told of a run's progress. Its methods may be called from any goroutine.
type Observer interface {
	Notice(text string)
	// Stage names the part of the run that begins.
	Stage(name string)
	// Running says that work has begun for which the user waits with no verdict in sight, such as a baseline.
	// It returns a function to be told how many of its parts are done, which may be nil, and one to call at its end.
	Running(title string) (progress func(done, total int), ended func())
	// Ready says that the baseline is done.
	Ready(model.Baseline)
	// Record takes a quarantined test, or a verdict that replaces any earlier one. An error ends the run.
	Record(model.Record) error
}

// An engine lets each worker in turn tell the policy what came of its plan, and take the next.
type engine struct {
	Options
	workers []*worker
	// pool is nil unless boxes are scarce.
	pool *pool

	mu      sync.Mutex
	changed *sync.Cond
	policy  *judge.Policy
	groups  groupProgress
	// refused is the error with which the observer refused a record.
	refused error
}

func newEngine(ctx context.Context, options Options) *engine {
	options.Abilities, options.Diagnose, options.BaselineLog = options.Runner.Abilities(), options.Runner.Diagnose, ".mutbox/"+lang.BaselineLog
	e := &engine{Options: options}
	e.changed = sync.NewCond(&e.mu)
	if e.Scarce {
		e.pool = newPool(ctx, &e.Options, max(min(e.Workers, len(e.Mutants)), 1), e.wake)
	}
	for number := range max(e.Workers, 1) {
		e.workers = append(e.workers, &worker{Options: &e.Options, number: number, pool: e.pool})
	}
	return e
}

// Run judges the mutants, and hands each verdict to the observer. After an error, those handed over still hold.
func Run(ctx context.Context, options Options) error {
	e := newEngine(ctx, options)
	e.policy = judge.New(e.Options.Options)
	defer e.close()
	err := e.runAll(ctx)
	if done, _ := e.policy.Done(); err == nil && !done {
		return ErrStopped
	}
	return err
}

// runAll runs plans until the policy has none left.
func (e *engine) runAll(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	defer context.AfterFunc(ctx, e.wake)()
	unfinished, finish := context.WithCancel(ctx)
	defer finish()
	for _, w := range e.workers {
		group.Go(func() error {
			for {
				if err := w.awaitBox(unfinished); err != nil && unfinished.Err() != nil {
					return context.Cause(ctx)
				} else if err != nil {
					return err
				}
				if over, err := e.work(ctx, w); err != nil {
					return err
				} else if over {
					finish()
					return nil
				}
			}
		})
	}
	return group.Wait()
}

// work runs a worker's plans until the run is over, or until the worker has given up its box.
func (e *engine) work(ctx context.Context, w *worker) (over bool, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for {
		err := e.serve(ctx, w)
		if done, failure := e.policy.Done(); err != nil || done || e.stopping() {
			e.changed.Broadcast()
			return true, cmp.Or(err, failure)
		}
		if w.spareBox() {
			return false, nil
		}
		e.changed.Wait()
	}
}

func (e *engine) stopping() bool {
	select {
	case <-e.Stop:
		return true
	default:
		return false
	}
}

func (e *engine) wake() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.changed.Broadcast()
}

// serve runs a worker's plans until the policy has none for it. The caller holds e.mu, which is let go while a plan runs.
func (e *engine) serve(ctx context.Context, w *worker) error {
	for hadEvent := false; ; hadEvent = true {
		plan, given := e.policy.Next(w.number)
		if hadEvent && !given {
			// The policy may have kept the next task for the worker that has a head start.
			e.changed.Broadcast()
		}
		if err := cmp.Or(e.report(), context.Cause(ctx)); err != nil || !given || e.stopping() {
			return err
		}
		// The last event may have made work for others too. Each that finds some wakes the next.
		e.changed.Signal()
		e.mu.Unlock()
		event, err := w.run(ctx, plan)
		e.mu.Lock()
		if err != nil {
			return err
		}
		e.policy.Apply(event)
	}
}

// report passes on the policy's findings. Once a record is refused, none is passed on: it may have withdrawn a verdict.
func (e *engine) report() error {
	for _, finding := range e.policy.Findings() {
		if e.refused != nil {
			break
		}
		switch found := finding.(type) {
		case judge.Stage:
			e.Observer.Stage(string(found))
		case judge.Notice:
			e.Observer.Notice(string(found))
		case judge.GroupCount:
			e.groups.show(e.Observer, found)
		case model.Baseline:
			e.Observer.Ready(found)
		case model.Record:
			e.refused = e.Observer.Record(found)
		}
	}
	return e.refused
}

func (e *engine) close() {
	e.policy.Close()
	e.groups.end()
	var closing sync.WaitGroup
	for _, w := range e.workers {
		closing.Go(w.leaveBox)
	}
	closing.Wait()
	if e.pool != nil {
		e.pool.close()
	}
}
