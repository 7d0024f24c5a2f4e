package judge

import (
	"context"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"mutbox/internal/fault"
	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

const (
	// countingRuns is how often the suite runs again after a failure, to tell flaky tests from failing ones.
	countingRuns = 3
	// settlingRuns bounds the further runs, which are needed when quarantining one test makes another fail.
	settlingRuns = 8
	// A suite that only runs from cold and takes under quickCommand gets a third baseline.
	quickCommand = 5 * time.Second
)

// baseline runs the unmutated suite until it knows which tests to trust, how long they take and what they reach.
func (r *run) baseline(ctx context.Context) error {
	r.Observer.Stage("baseline")
	limit := sandbox.Budget{Wall: r.BaselineTimeout}
	r.budgets = &model.Budgets{Whole: limit, Build: limit}
	if !r.Isolate {
		r.modes = r.Runner.Modes()
	}
	var first, traced model.Outcome
	// The plain and the traced baseline run side by side, if there is a second worker.
	w, tracer := r.pool.workers[0], r.pool.workers[min(1, len(r.pool.workers)-1)]
	both, bothCtx := errgroup.WithContext(ctx)
	both.SetLimit(len(r.pool.workers))
	both.Go(func() (err error) {
		first, err = w.try(bothCtx, plainBaseline)
		return err
	})
	both.Go(func() (err error) {
		if err = context.Cause(bothCtx); err == nil && len(r.modes) > 0 {
			traced, err = tracer.try(bothCtx, tracedBaseline)
		}
		return err
	})
	if err := both.Wait(); err != nil {
		return err
	}

	r.suite = newSuite(first.Tests)
	r.suite.countPasses(first.Results)
	r.suite.countPasses(traced.Results)
	settle := w.settleTests
	if len(first.Tests) == 0 && first.Runner == "" && !first.LoadFailed && len(r.Runner.Modes()) == 0 {
		settle = w.settleCommand
	} else if len(r.Runner.Modes()) == 0 {
		settle = w.settleColdTests
	}
	reference, err := settle(ctx, first)
	if err != nil {
		return err
	}
	derived := r.deriveBudgets(slower(first, reference))
	if len(r.modes) > 0 {
		if err := tracer.learnCoverage(ctx, traced, derived); err != nil {
			return err
		}
	}
	if r.coverage == nil && !r.Rechecking {
		if err := w.proveFilesLoad(ctx); err != nil {
			return err
		}
	}
	if reference.Unbuilt != nil {
		r.unbuilt = reference.Unbuilt()
	}
	r.budgets = derived
	return r.announce(reference)
}

var (
	plainBaseline  = model.Trial{Mode: model.Plain, KeepGoing: true, Describe: true, Tracebacks: true}
	tracedBaseline = model.Trial{Mode: model.Fresh, KeepGoing: true, Describe: true, Trace: true}
)

// slower gives the reference run the time of the first if that is longer: a new box is as cold as the first was.
func slower(first, reference model.Outcome) model.Outcome {
	reference.CPU, reference.Wall = max(first.CPU, reference.CPU), max(first.Wall, reference.Wall)
	reference.Built = first.Built
	return reference
}

func (r *run) refuse(outcome model.Outcome) error {
	return &BaselineError{r.Runner.Diagnose(outcome), outcome.Output}
}

// settleTests quarantines the tests that fail with no mutant, and returns a run that passes without them.
func (w *worker) settleTests(ctx context.Context, first model.Outcome) (model.Outcome, error) {
	failures := tally{}
	outcome := first
	for round := 0; outcome.Kind != model.Passed || round > 0 && round <= countingRuns; round++ {
		blameless := outcome.Kind != model.Passed && outcome.Test == ""
		if blameless || outcome.LoadFailed || outcome.Kind == model.TimedOut || round > countingRuns+settlingRuns {
			return outcome, w.refuse(outcome)
		}
		failures.add(outcome)
		if failing := failures.failing(); 2*len(failing) > len(w.suite.tests) {
			return outcome, &BaselineError{w.mostFail(failures), first.Output}
		}
		// A test that ends the process hides all that come after it, so it cannot stay in to be counted.
		leaving := failures.failing()
		if round < countingRuns {
			leaving = nil
			if !outcome.Finished {
				leaving = []string{outcome.Test}
			}
		}
		for _, id := range leaving {
			if err := w.quarantine(failures[id]); err != nil {
				return outcome, err
			}
		}
		var err error
		if outcome, err = w.try(ctx, plainBaseline); err != nil {
			return outcome, err
		}
	}
	if len(outcome.Tests) == 0 {
		return outcome, w.refuse(outcome)
	}
	for _, result := range outcome.Results {
		if index, known := w.suite.index[result.Test]; known {
			w.suite.status[index], w.suite.cost[index] = result.Status, result.Time.Wall
		}
	}
	return outcome, nil
}

// coldBaselines is how often the suite runs if no other mode will run it with no mutant.
func (w *worker) coldBaselines(first model.Outcome) int {
	if first.Wall < quickCommand {
		return 1 + min(w.FlakyRuns, 2)
	}
	return 1 + min(w.FlakyRuns, 1)
}

// settleColdTests repeats a passing baseline before settleTests, to give a flaky test some chances to fail.
func (w *worker) settleColdTests(ctx context.Context, first model.Outcome) (outcome model.Outcome, err error) {
	outcome = first
	for runs := 1; outcome.Kind == model.Passed && len(outcome.Tests) > 0 && runs < w.coldBaselines(first); runs++ {
		if outcome, err = w.try(ctx, plainBaseline); err != nil {
			return outcome, err
		}
	}
	return w.settleTests(ctx, outcome)
}

// settleCommand finds out whether a command that names no tests passes always, sometimes or never.
func (w *worker) settleCommand(ctx context.Context, first model.Outcome) (model.Outcome, error) {
	if !first.Finished || first.Kind == model.Unviable {
		return first, w.refuse(first)
	}
	runs := w.coldBaselines(first)
	var count model.Quarantine
	reference, outcome := first, first
	for {
		count.Runs++
		if outcome.Kind == model.Passed {
			reference = outcome
		} else {
			count.Failures, count.Message = count.Failures+1, outcome.Message
		}
		if count.Runs >= runs {
			break
		}
		var err error
		if outcome, err = w.try(ctx, plainBaseline); err != nil {
			return outcome, err
		}
	}
	switch count.Failures {
	case 0:
		return reference, nil
	case count.Runs:
		return first, w.refuse(first)
	}
	return reference, w.quarantine(count)
}

// commandName stands for the tests of a command that does not name them.
const commandName = "the test command"

// proveFilesLoad breaks every file in scope at once. Tests that pass even so could catch no mutant.
func (w *worker) proveFilesLoad(ctx context.Context) error {
	files := map[string][]byte{}
	for _, m := range w.Mutants {
		files[m.Source.Path] = []byte(")]} no language reads this {[(\n")
	}
	outcome, err := w.try(ctx, model.Trial{Mode: model.Plain, Files: files, Tracebacks: true, Unchecked: true})
	if err != nil || outcome.Kind != model.Passed {
		return err
	}
	refusal := fault.Refuse("the tests never load the files to mutate: they pass even when those are broken, %s among them", w.Mutants[0].Source.Path).
		WithHint("check that the command runs tests, and that they load this project and not another copy; --build names a step that must come first, and --lang narrows the files; the output is in .mutbox/%s", lang.BaselineLog)
	return &BaselineError{refusal, outcome.Output}
}

// A tally counts, for each test, its runs and failures with no mutant.
type tally map[string]model.Quarantine

func (t tally) add(outcome model.Outcome) {
	results := outcome.Results
	if !outcome.Finished && outcome.Test != "" {
		results = append(slices.Clip(results), model.Result{Test: outcome.Test, Status: model.TestFailed, Message: outcome.Reason})
	}
	for _, result := range results {
		count := t[result.Test]
		count.Test, count.Runs = result.Test, count.Runs+1
		if result.Status == model.TestFailed {
			count.Failures, count.Message = count.Failures+1, result.Message
		}
		t[result.Test] = count
	}
}

// failing returns the tests that have failed at least once.
func (t tally) failing() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t)), func(id string) bool { return t[id].Failures == 0 })
}
