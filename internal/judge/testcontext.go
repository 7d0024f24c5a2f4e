package judge

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"mutbox/internal/model"
)

const (
	// killerPasses is how often a test must have passed before it kills at all. Repeating the kill is not enough:
	// a test that fails more often than not repeats its failures too.
	killerPasses = 12
	// vettingTime limits the time that a slow test may spend on those passes.
	vettingTime = time.Second
	// repeatsInOneProcess is the most runs of a test in one process, so that its passes come from several.
	repeatsInOneProcess = 25
	// retries is how often a run with no mutant is tried in the suite's order, to tell a flaky test from a failing one.
	retries = 6
)

type contextKey struct {
	mode model.Mode
	test int
	// inOrder marks a context with all tests before this one: those of the suite if whole, and otherwise those of its file.
	inOrder, whole bool
}

// A controlKey names a control, which is a run with no mutant: of one test file, or without a file of the whole suite.
type controlKey struct {
	mode model.Mode
	file string
	// quarantined is the number of quarantined tests at the time, and try numbers the attempts with that many.
	quarantined, try int
}

// loads reports whether a trial with no mutant gets to its tests and through its hooks.
func (w *worker) loads(ctx context.Context, key controlKey, trial model.Trial) (bool, error) {
	if loads, known := w.controls[key]; known {
		return loads, nil
	}
	trial.KeepGoing = true
	outcome, err := w.try(ctx, trial)
	w.controls[key] = outcome.Kind == model.Passed || outcome.Finished && !outcome.LoadFailed && outcome.Test != ""
	return w.controls[key], err
}

// A testContext is the shortest list of tests in which the last one passes with no mutant, and behaves as it does in
// the suite. That is the test alone, after those of its file, or after all. tests is nil if no list works in this mode.
type testContext struct {
	mode  model.Mode
	tests []int
	// repeatable says that the test passes again and again in one process.
	repeatable bool
	// hasKilled says that the test has a confirmed kill, and sought that earnTrust has been tried for it.
	hasKilled, sought atomic.Bool
}

func (tc *testContext) test() int { return tc.tests[len(tc.tests)-1] }

func (w *worker) knownContext(key contextKey) *testContext {
	if stored, known := w.contexts.Load(key); known {
		if found := stored.(*testContext); len(w.suite.trusted(found.tests)) == len(found.tests) {
			return found
		}
	}
	return nil
}

func (w *worker) contextOf(ctx context.Context, mode model.Mode, test int) (*testContext, error) {
	key := contextKey{mode: mode, test: test}
	if found := w.knownContext(key); found != nil {
		return found, nil
	}
	found, err := w.contextAlone(ctx, mode, test)
	if err == nil && found.tests == nil {
		found.tests, err = w.findContext(ctx, mode, test)
	}
	if err == nil && len(found.tests) > 1 && mode != model.Plain {
		err = w.repeatLast(ctx, found)
	}
	if err == nil && found.tests != nil {
		err = w.vet(ctx, found, killerPasses, vettingTime)
	}
	if err == nil {
		w.contexts.Store(key, found)
	}
	return found, err
}

// contextAlone tries the usual case in one process: a test that needs no other test, and can be repeated.
func (w *worker) contextAlone(ctx context.Context, mode model.Mode, test int) (*testContext, error) {
	found := &testContext{mode: mode}
	if mode == model.Plain {
		return found, nil
	}
	times := max(2, w.affordable(test, killerPasses, vettingTime))
	trial := w.switchedTrial(nil, mode, slices.Repeat([]int{test}, times))
	trial.Trace = true
	outcome, err := w.try(ctx, trial)
	id := w.suite.tests[test].ID
	if outcome.Kind == model.Passed && len(outcome.Results) == times && w.coverage.behavesAsInSuite(test, outcome.Traces[id]) {
		found.tests, found.repeatable = []int{test}, true
	}
	if err == nil && outcome.Test == id && len(outcome.Results) == 0 {
		// If it now passes alone, this failure has shown it to be flaky.
		failures := tally{}
		failures.add(outcome)
		if outcome, err = w.try(ctx, w.switchedTrial(nil, mode, []int{test})); err == nil {
			failures.add(outcome)
			err = w.quarantineFlakes(failures)
		}
	}
	return found, err
}

// repeatLast runs a context once and then repeats only its last test, which is a cheap way to gather passes.
// If the test cannot be repeated, vet gathers them by running the whole context each time.
func (w *worker) repeatLast(ctx context.Context, tc *testContext) error {
	times := w.affordable(tc.test(), killerPasses, vettingTime)
	if times < 2 {
		return nil
	}
	_, err := w.try(ctx, w.switchedTrial(nil, tc.mode, slices.Concat(tc.tests, slices.Repeat([]int{tc.test()}, times-1))))
	return err
}

// affordable returns how many more runs of a test towards these passes fit well into the limit.
func (w *worker) affordable(test, passes int, limit time.Duration) int {
	return min(passes-w.suite.passed(test), int(limit/2/max(w.suite.cost[test], time.Microsecond)))
}

func (w *worker) findContext(ctx context.Context, mode model.Mode, test int) ([]int, error) {
	id := w.suite.tests[test].ID
	for quarantined := -1; quarantined < len(w.suite.quarantinedIDs()) && !w.suite.isQuarantined(id); {
		quarantined = len(w.suite.quarantinedIDs())
		all := w.suite.upTo(test)
		sameFile := slices.DeleteFunc(slices.Clone(all), func(other int) bool { return w.suite.tests[other].File != w.suite.tests[test].File })
		for _, candidate := range slices.CompactFunc([][]int{{test}, sameFile, all}, slices.Equal) {
			inOrder := len(candidate) == len(all)
			trial := w.switchedTrial(nil, mode, candidate)
			trial.Trace = !inOrder && mode != model.Plain
			tries := 2
			if inOrder {
				tries = retries
			}
			outcome, err := w.control(ctx, trial, tries)
			if err != nil || w.suite.isQuarantined(id) {
				return nil, err
			}
			ran := slices.ContainsFunc(outcome.Results, func(result model.Result) bool { return result.Test == id })
			if outcome.Kind == model.Passed && ran && (!trial.Trace || w.coverage.behavesAsInSuite(test, outcome.Traces[id])) {
				return candidate, nil
			}
		}
		// Look again only if another test was quarantined meanwhile.
	}
	return nil, nil
}

// control runs a trial with no mutant until it passes. A test that fails and then passes is quarantined.
func (w *worker) control(ctx context.Context, trial model.Trial, tries int) (outcome model.Outcome, err error) {
	failures := tally{}
	for range tries {
		if outcome, err = w.try(ctx, trial); err != nil {
			return outcome, err
		}
		if outcome.Kind == model.Passed && len(failures) == 0 {
			break
		}
		failures.add(outcome)
		if err = w.quarantineFlakes(failures); err != nil || outcome.Kind == model.Passed || outcome.Test == "" {
			break
		}
	}
	return outcome, err
}

// vet runs a context with no mutant until its last test has passed often enough. A test that fails is quarantined.
func (w *worker) vet(ctx context.Context, tc *testContext, passes int, limit time.Duration) error {
	test := tc.test()
	for started := time.Now(); w.suite.passed(test) < passes && time.Since(started) < limit; {
		before, tests := w.suite.passed(test), tc.tests
		if tc.repeatable {
			tests = slices.Repeat(tests, max(1, min(repeatsInOneProcess, w.affordable(test, passes, limit))))
		}
		outcome, err := w.try(ctx, w.switchedTrial(nil, tc.mode, tests))
		_, named := w.suite.index[outcome.Test]
		switch {
		case err != nil:
			return err
		case outcome.Kind == model.Passed && w.suite.passed(test) > before:
		case len(tests) > len(tc.tests) && len(outcome.Results) > 0:
			// The test may fail only because it was repeated in one process, so try separate processes.
			apart := &testContext{mode: tc.mode, tests: tc.tests}
			return w.vet(ctx, apart, max(passes, w.suite.passed(test)+trustedPasses), investigationTime)
		case named:
			return w.quarantine(model.Quarantine{Test: outcome.Test, Failures: 1, Runs: 1, Message: outcome.Message})
		default:
			return nil
		}
	}
	return nil
}
