// Package engine reaches a verdict on each mutant of one test suite. It names no language.
//
// Run takes a mutant through these files:
//
//  1. baseline.go runs the suite with no mutant, and tracing.go learns which tests reach which code (coverage.go).
//  2. verdicts.go and reuse.go take over the verdicts of earlier runs that still hold.
//  3. plan.go queues the mutant for the fastest mode that can serve it. pool.go hands it to a worker (worker.go).
//  4. switched.go switches it on and runs its tests, likeliest killer first (order.go).
//  5. confirm.go decides whether a failure is the mutant's doing. The test must pass with no mutant in its test
//     context (testcontext.go, inorder.go), and the failure must not depend on shared state (overwriting.go).
//  6. plain.go judges what the switched modes cannot: it writes the mutant into its file and runs the suite from cold.
//  7. checks.go gives undetected mutants the group check: a cold run with many of them applied at once.
//
// At any step a test may prove flaky. quarantine.go then stops it from killing, and queues its kills again.
// rounds.go is a second way in, for mutbox rounds, and uses only steps 1 and 6.
package judge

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
	// Functions, if set, are the functions whose calls Verdict.Called records. Reusable has the verdicts of earlier
	// runs for which no called function has changed since.
	Functions map[string]int
	Reusable  map[string]model.Verdict

	Isolate, VerifySurvivors bool
	// AllTests gives each mutant the whole suite. With CoveredOnly, one that no test reaches is not checked.
	AllTests, CoveredOnly bool
	// Rechecking says that the mutants were picked from an earlier run, so the tests need not reach any of them.
	Rechecking bool
	// External says that tests share state outside the sandbox, which nothing puts back.
	External bool
	// FlakyRuns is how often a kill is repeated. On the plain path, repeats wait until a flaky test has been seen if
	// the failure names no test, or if DearRepeats says that each costs the whole suite. RepeatPlain never waits.
	FlakyRuns                int
	RepeatPlain, DearRepeats bool
	TimeoutMultiplier        float64
	// Timeout, unless zero, replaces the budgets that are derived from the baseline.
	Timeout, BaselineTimeout time.Duration

	Observer Observer
	Log      *slog.Logger
}

// An Observer is told of a run's progress. Its methods may be called from any goroutine.
type Observer interface {
	Notice(text string)
	// Stage names the part of the run that begins.
	Stage(name string)
	// Ready says that the baseline is done.
	Ready(model.Baseline)
	// Record takes a quarantined test, or a verdict that replaces any earlier one. An error ends the run.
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
	// contexts maps a contextKey to its *testContext.
	contexts sync.Map
	verdicts *verdicts
	// unbuilt has the IDs of the mutants whose code the build leaves out.
	unbuilt map[string]bool
}

func newRun(options Options) *run {
	r := &run{Options: options, pool: &pool{}}
	r.verdicts = &verdicts{mutants: r.Mutants, observer: r.Observer, byMutant: map[*model.Mutant]model.Verdict{}}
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
