package judge

import (
	"context"
	"slices"

	"mutbox/internal/model"
)

// contextOfFailure returns the context in which to confirm a failure. A test that failed in the suite's order stays in
// that order, which saves the run that would reproduce the failure in a shorter context.
func (w *worker) contextOfFailure(ctx context.Context, mode model.Mode, test int, whole bool, failure model.Outcome) (*testContext, error) {
	if !failure.InOrder {
		return w.contextOf(ctx, mode, test)
	}
	key := contextKey{mode, test, true, whole}
	if found := w.knownContext(key); found != nil {
		return found, nil
	}
	found := &testContext{mode: mode, tests: slices.DeleteFunc(w.suite.upTo(test), func(other int) bool {
		return !whole && w.suite.tests[other].File != w.suite.tests[test].File
	})}
	// The baseline has already shown that the whole suite passes.
	if !whole && !w.suite.isQuarantined(failure.Test) {
		control, err := w.control(ctx, w.switchedTrial(nil, mode, found.tests), 2)
		if err != nil {
			return found, err
		}
		if control.Kind != model.Passed {
			found.tests = nil
		}
	}
	if found.tests != nil && !w.suite.isQuarantined(failure.Test) {
		if err := w.repeatLast(ctx, found); err != nil {
			return found, err
		}
		if err := w.vet(ctx, found, killerPasses, vettingTime); err != nil {
			return found, err
		}
	}
	w.contexts.Store(key, found)
	return found, nil
}

// earnTrust repeats a quick test with no mutant, in a few processes, so that its further kills need no repeat.
func (w *worker) earnTrust(ctx context.Context, tc *testContext) error {
	test := tc.test()
	if tc.mode == model.Plain || w.External || trustedPasses*w.suite.cost[test] > vettingTime || tc.sought.Swap(true) {
		return nil
	}
	tests := slices.Concat(tc.tests, slices.Repeat([]int{test}, repeatsInOneProcess-1))
	for w.suite.passed(test) < trustedPasses {
		before := w.suite.passed(test)
		outcome, err := w.try(ctx, w.switchedTrial(nil, tc.mode, tests))
		if err == nil && outcome.Kind != model.Passed {
			// The test is flaky, or cannot be repeated in one process. Either way each of its kills is repeated.
			w.suite.markShaky(test)
		}
		if err != nil || outcome.Kind != model.Passed || w.suite.passed(test) < before+repeatsInOneProcess {
			return err
		}
	}
	return nil
}
