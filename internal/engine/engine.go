// Package engine reaches a verdict on each mutant: baseline, plan, batches, verification. It names no language.
package engine

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/mutators"
	"mutbox/sandbox"
)

// A Box is a running sandbox.
type Box interface {
	Run(context.Context, sandbox.Job) (sandbox.Result, error)
	Paths() sandbox.Paths
	Close() error
}

// Options describe one run over one runner's mutants.
type Options struct {
	Runner  lang.Runner
	Start   func(context.Context) (Box, error)
	Workers int
	Mutants []*model.Mutant
	// Earlier holds the records of a run that was cut short, oldest first.
	Earlier []model.Record
	// Functions, if set, are those whose calls Verdict.Called records. Reusable has the verdicts of other runs for which
	// none of the called ones has changed.
	Functions map[string]int
	Reusable  map[string]model.Verdict

	Isolate, VerifySurvivors bool
	// AllTests gives each mutant the whole suite. With CoveredOnly, one that no test reaches is not checked.
	AllTests, CoveredOnly bool
	// Rechecking says that the mutants were picked from an earlier run, so the tests need not reach any of them.
	Rechecking bool
	// External says that tests share state outside the sandbox, which nothing puts back.
	External bool
	// FlakyRuns is how often a kill is repeated. Unless RepeatPlain, a plain one is not until a flake is met, if it names
	// no test or if DearRepeats says that a repeat costs the whole suite.
	FlakyRuns                int
	RepeatPlain, DearRepeats bool
	TimeoutMultiplier        float64
	// Timeout, unless zero, replaces the budgets that are derived from the baseline.
	Timeout, BaselineTimeout time.Duration

	Observer Observer
	Log      *slog.Logger
}

// An Observer hears of a run as it goes, from any goroutine.
type Observer interface {
	Notice(text string)
	// Stage names the part of the run that begins.
	Stage(name string)
	// Ready says that the baseline is done.
	Ready(model.Baseline)
	// Record takes a verdict, which replaces any earlier one, or a test that is set aside. An error ends the run.
	Record(model.Record) error
}

// A BaselineError is a refusal that comes with the tests' output.
type BaselineError struct {
	error
	Output []byte
}

func (e *BaselineError) Unwrap() error { return e.error }

// run is the state of one call of Run.
type run struct {
	Options
	pool    *pool
	suite   *suite
	budgets *model.Budgets
	// modes are the switched modes that serve this suite. coverage is nil if there are none.
	modes    []model.Mode
	coverage *coverage
	ranking  *ranking
	killers  killers
	// settings maps a modeAndTest to its *setting.
	settings sync.Map
	ledger   *ledger
	// unbuilt has the IDs of the mutants whose code the build leaves out.
	unbuilt map[string]bool
}

func newRun(options Options) *run {
	r := &run{Options: options, pool: &pool{}}
	r.ledger = &ledger{mutants: r.Mutants, observer: r.Observer, verdicts: map[*model.Mutant]model.Verdict{}}
	r.killers = killers{latest: map[neighbourhood][]int{}, missed: map[*mutators.Source]int{}}
	r.pool.changed = sync.NewCond(&r.pool.mu)
	for number := range max(r.Workers, 1) {
		r.pool.workers = append(r.pool.workers, &worker{run: r, number: number, passedHere: map[int]bool{}, controls: map[controlKey]bool{}})
	}
	return r
}

// Run judges the mutants, and hands each verdict to the observer. After an error, those handed over still hold.
func Run(ctx context.Context, options Options) error {
	r := newRun(options)
	defer r.pool.close()
	if err := r.baseline(ctx); err != nil {
		return err
	}
	if err := r.resume(); err != nil {
		return err
	}
	r.Observer.Stage("mutants")
	if err := r.reuse(); err != nil {
		return err
	}
	if err := r.queue(r.unjudged()); err != nil {
		return err
	}
	if err := r.pool.drain(ctx); err != nil {
		return err
	}
	r.Observer.Stage("verification")
	// A check can expose a flaky test, whose kills then turn into more mutants to check.
	for r.planChecks() {
		if err := r.pool.drain(ctx); err != nil {
			return err
		}
	}
	return r.settle()
}
