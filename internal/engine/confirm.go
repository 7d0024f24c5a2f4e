package engine

import (
	"context"
	"slices"

	"mutbox/internal/runner"
)

// A ruling says what a failure on the switched path amounts to.
type ruling int

const (
	upheld ruling = iota
	// onlyOutOfOrder is for a failure that does not come back where the test behaves as it does in the suite.
	onlyOutOfOrder
	testDistrusted
	needsSlowerMode
	// doubtful is for a failure that only the plain path can judge.
	doubtful
)

// confirm decides whether a failure among these tests (nil for the whole suite) is the mutant's doing.
func (w *worker) confirm(ctx context.Context, m *runner.Mutant, mode runner.Mode, tests []int, failure runner.Outcome) (ruling, error) {
	if failure.Kind == runner.Inconclusive {
		return needsSlowerMode, nil
	}
	culprit, known := w.suite.index[failure.Test]
	if !known {
		return w.confirmLoadFailure(ctx, m, mode, tests)
	}
	setting, err := w.setting(ctx, mode, culprit)
	switch {
	case err != nil || w.suite.isAside(failure.Test):
		return testDistrusted, err
	case setting == nil:
		return needsSlowerMode, nil
	}

	// Only a failure in the test's own setting has a control to stand against.
	inSetting := tests != nil && slices.Equal(tests[:slices.Index(tests, culprit)+1], setting)
	repeats := w.repeats(culprit, failure)
	if !inSetting {
		repeats = max(repeats, 1)
	}
	failed, err := w.repeat(ctx, w.switchedTrial(m, mode, setting), failure.Test, repeats)
	if err != nil || failed == repeats {
		w.killers.learn(m, culprit)
		return upheld, err
	}

	unrepeatable := inSetting || failed > 0
	flaky, err := w.investigate(ctx, mode, culprit, setting, unrepeatable)
	switch {
	case err != nil || flaky:
		return testDistrusted, err
	case unrepeatable || tests == nil:
		return doubtful, nil
	}
	return onlyOutOfOrder, nil
}

// confirmLoadFailure judges a failure that belongs to no test of the baseline: an import, a hook, or a test that the
// mutant has added.
func (w *worker) confirmLoadFailure(ctx context.Context, m *runner.Mutant, mode runner.Mode, tests []int) (ruling, error) {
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
	if w.suite.flakeSeen() {
		if failed, err := w.repeat(ctx, w.switchedTrial(m, mode, tests), "", w.FlakyRuns); err != nil || failed < w.FlakyRuns {
			return doubtful, err
		}
	}
	return upheld, nil
}

// repeats returns how often a kill by this test must be repeated. A timeout is dear, and is repeated once at most.
func (w *worker) repeats(test int, failure runner.Outcome) int {
	switch {
	case w.suite.proven(test):
		return 0
	case failure.Kind == runner.TimedOut:
		return min(w.FlakyRuns, 1)
	}
	return w.FlakyRuns
}

// repeat runs a trial until it does not fail, and returns how often it failed. A test, if given, must be the one to fail.
func (w *worker) repeat(ctx context.Context, trial runner.Trial, test string, times int) (int, error) {
	for failed := range times {
		outcome, err := w.try(ctx, trial)
		if err != nil || outcome.Kind == runner.Passed || outcome.Kind == runner.Inconclusive || test != "" && outcome.Test != test {
			return failed, err
		}
	}
	return times, nil
}
