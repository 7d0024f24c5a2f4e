package judge

import (
	"context"
	"slices"
	"time"

	"mutbox/internal/model"
)

// A ruling says what a failure on the switched path means for the mutant.
type ruling int

const (
	upheld ruling = iota
	// onlyOutOfOrder means that the failure does not come back when the test runs as it does in the suite.
	onlyOutOfOrder
	testQuarantined
	needsSlowerMode
	// doubtful means that only the plain path can judge the failure.
	doubtful
)

// confirm decides whether a failure among these tests (nil for the whole suite) is the mutant's doing.
func (w *worker) confirm(ctx context.Context, m *model.Mutant, mode model.Mode, tests []int, failure model.Outcome) (ruling, error) {
	if failure.Kind == model.Inconclusive {
		return needsSlowerMode, nil
	}
	culprit, known := w.suite.index[failure.Test]
	if site := w.coverage.code.Site(m); site.Exposed && !known || slices.Contains(site.ExposedTo, failure.Test) || slices.Contains(site.ExposedTo, "") {
		return doubtful, nil
	}
	if !known {
		return w.confirmLoadFailure(ctx, m, mode, tests, failure)
	}
	tc, err := w.contextOfFailure(ctx, mode, culprit, tests == nil, failure)
	switch {
	case err != nil || w.suite.isQuarantined(failure.Test):
		return testQuarantined, err
	case tc.tests == nil && failure.InOrder && tests != nil:
		return onlyOutOfOrder, nil
	case tc.tests == nil:
		return needsSlowerMode, nil
	}

	// A failure counts only in the test's context, because only there is the test known to pass with no mutant.
	trial := w.switchedTrial(m, mode, tc.tests)
	owed, err := w.repeatsOwed(ctx, tc, failure)
	inContext := failure.InOrder || tests != nil && slices.Equal(tests[:slices.Index(tests, culprit)+1], tc.tests)
	if err == nil && !inContext {
		var again model.Outcome
		if again, err = w.try(ctx, trial); err == nil && again.Test == failure.Test && again.Kind != model.Inconclusive {
			inContext, failure, owed = true, again, max(owed-1, 0)
		}
	}
	stands := false
	if err == nil && inContext {
		stands, err = w.failsAgain(ctx, trial, tc, failure, owed)
	}
	switch {
	case err != nil || w.suite.isQuarantined(failure.Test):
		return testQuarantined, err
	case stands:
		if tests != nil && !failure.InOrder {
			if outlasts, err := w.outlastsOverwriters(ctx, m, tc); err != nil || !outlasts {
				return onlyOutOfOrder, err
			}
		}
		if len(tc.tests) == 1 || failure.InOrder {
			w.killers.learn(m, culprit)
		}
		return upheld, nil
	}

	flaky, err := w.investigate(ctx, tc, inContext)
	switch {
	case err != nil || flaky:
		return testQuarantined, err
	case inContext || tests == nil:
		return doubtful, nil
	}
	return onlyOutOfOrder, nil
}

// failsAgain repeats a failure in the test's context, and reports whether it came back each of the owed times.
func (w *worker) failsAgain(ctx context.Context, trial model.Trial, tc *testContext, failure model.Outcome, owed int) (bool, error) {
	if failure.Controlled {
		return true, nil
	}
	// Loading a project can involve chance, so the test must have passed in this very process.
	if trial.Mode == model.Warm && !w.passedHere[tc.test()] {
		control, err := w.control(ctx, w.switchedTrial(nil, trial.Mode, tc.tests), 1)
		if err != nil || control.Kind != model.Passed {
			return false, err
		}
	}
	// Repeats in one process share the same load, so a test's first kill is also repeated in a second process.
	if failure.Repeated && tc.repeatable && !w.suite.flakeSeen() {
		owed = min(owed, 1)
		if tc.hasKilled.Load() {
			owed = 0
		}
	}
	trial.Repeats = 0
	failed, err := w.repeat(ctx, trial, failure.Test, owed)
	if failed == owed {
		tc.hasKilled.Store(true)
	}
	return failed == owed, err
}

// confirmLoadFailure judges a failure that belongs to no test of the baseline: an import, a hook, or a test that the
// mutant has added.
func (w *worker) confirmLoadFailure(ctx context.Context, m *model.Mutant, mode model.Mode, tests []int, failure model.Outcome) (ruling, error) {
	key := controlKey{mode: mode}
	if tests != nil {
		if slices.ContainsFunc(tests, func(test int) bool { return w.suite.tests[test].File != w.suite.tests[tests[0]].File }) {
			return onlyOutOfOrder, nil
		}
		key.file = w.suite.tests[tests[0]].File
	}
	loads, err := w.loads(ctx, key, w.switchedTrial(nil, mode, tests))
	if err != nil || !loads {
		return needsSlowerMode, err
	}
	repeats := 0
	if w.suite.flakeSeen() {
		repeats = w.FlakyRuns
	}
	// An earlier mutant may have emptied the caches that the tighter budget relies on.
	if failure.Kind == model.TimedOut && w.budgetsHere() != w.budgets {
		repeats = max(repeats, 1)
	}
	if failed, err := w.repeat(ctx, w.switchedTrial(m, mode, tests), "", repeats); err != nil || failed < repeats {
		return doubtful, err
	}
	return upheld, nil
}

// repeatsOwed returns how often a kill must be repeated. A timeout is slow, so it is repeated once at most, and not
// at all if it is quicker to prove the test stable.
func (w *worker) repeatsOwed(ctx context.Context, tc *testContext, failure model.Outcome) (int, error) {
	test, owed := tc.test(), w.FlakyRuns
	var err error
	if failure.Kind == model.TimedOut {
		owed = min(owed, 1)
		if owed > 0 && tc.repeatable && time.Duration(trustedPasses-w.suite.passed(test))*w.suite.cost[test] < failure.Wall {
			err = w.vet(ctx, tc, trustedPasses, failure.Wall)
		}
	}
	// On a test's second kill, check that it is stable, so that its later kills need no repeats.
	if err == nil && owed > 0 && !failure.Repeated && tc.hasKilled.Load() {
		err = w.earnTrust(ctx, tc)
	}
	if w.suite.proven(test) {
		owed = 0
	}
	return owed, err
}

// repeat runs a trial until it does not fail, and returns how often it failed. A test, if given, must be the one to fail.
func (w *worker) repeat(ctx context.Context, trial model.Trial, test string, times int) (int, error) {
	for failed := range times {
		outcome, err := w.try(ctx, trial)
		if err != nil || outcome.Kind == model.Passed || outcome.Kind == model.Inconclusive || test != "" && outcome.Test != test {
			return failed, err
		}
	}
	return times, nil
}
