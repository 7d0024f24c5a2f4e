package engine

import (
	"context"
	"slices"
	"time"

	"mutbox/internal/model"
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
	setting, err := w.settingFor(ctx, mode, culprit, tests == nil, failure)
	switch {
	case err != nil || w.suite.isAside(failure.Test):
		return testDistrusted, err
	case setting.tests == nil && failure.InOrder && tests != nil:
		return onlyOutOfOrder, nil
	case setting.tests == nil:
		return needsSlowerMode, nil
	}

	// Only a failure in the test's own setting has a control to stand against.
	trial := w.switchedTrial(m, mode, setting.tests)
	owed, err := w.repeatsOwed(ctx, setting, failure)
	inSetting := failure.InOrder || tests != nil && slices.Equal(tests[:slices.Index(tests, culprit)+1], setting.tests)
	if err == nil && !inSetting {
		var again model.Outcome
		if again, err = w.try(ctx, trial); err == nil && again.Test == failure.Test && again.Kind != model.Inconclusive {
			inSetting, failure, owed = true, again, max(owed-1, 0)
		}
	}
	stands := false
	if err == nil && inSetting {
		stands, err = w.failsAgain(ctx, trial, setting, failure, owed)
	}
	switch {
	case err != nil || w.suite.isAside(failure.Test):
		return testDistrusted, err
	case stands:
		if tests != nil && !failure.InOrder {
			if outlasts, err := w.outlastsOverwriters(ctx, m, setting); err != nil || !outlasts {
				return onlyOutOfOrder, err
			}
		}
		if len(setting.tests) == 1 || failure.InOrder {
			w.killers.learn(m, culprit)
		}
		return upheld, nil
	}

	flaky, err := w.investigate(ctx, setting, inSetting)
	switch {
	case err != nil || flaky:
		return testDistrusted, err
	case inSetting || tests == nil:
		return doubtful, nil
	}
	return onlyOutOfOrder, nil
}

// failsAgain reports whether a failure in the test's own setting comes back as often as is owed.
func (w *worker) failsAgain(ctx context.Context, trial model.Trial, setting *setting, failure model.Outcome, owed int) (bool, error) {
	if failure.Controlled {
		return true, nil
	}
	// Two warm processes can differ, if loading the project leaves anything to chance.
	if trial.Mode == model.Warm && !w.passedHere[setting.test()] {
		control, err := w.control(ctx, w.switchedTrial(nil, trial.Mode, setting.tests), 1)
		if err != nil || control.Kind != model.Passed {
			return false, err
		}
	}
	// Repeats in one process share whatever chance decided as it loaded, so a test's first kill gets a process more.
	if failure.Repeated && setting.repeatable && !w.suite.flakeSeen() {
		owed = min(owed, 1)
		if setting.hasKilled.Load() {
			owed = 0
		}
	}
	trial.Repeats = 0
	failed, err := w.repeat(ctx, trial, failure.Test, owed)
	if failed == owed {
		setting.hasKilled.Store(true)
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
	// An earlier mutant may have emptied the caches on which the closer budget counts.
	if failure.Kind == model.TimedOut && w.budgetsHere() != w.budgets {
		repeats = max(repeats, 1)
	}
	if failed, err := w.repeat(ctx, w.switchedTrial(m, mode, tests), "", repeats); err != nil || failed < repeats {
		return doubtful, err
	}
	return upheld, nil
}

// repeatsOwed returns how often a kill must be repeated. A timeout is dear: it is repeated once at most, and not at all
// if the test can earn its trust in less time.
func (w *worker) repeatsOwed(ctx context.Context, setting *setting, failure model.Outcome) (int, error) {
	test, owed := setting.test(), w.FlakyRuns
	var err error
	if failure.Kind == model.TimedOut {
		owed = min(owed, 1)
		if owed > 0 && setting.repeatable && time.Duration(trustedPasses-w.suite.passed(test))*w.suite.cost[test] < failure.Wall {
			err = w.vet(ctx, setting, trustedPasses, failure.Wall)
		}
	}
	// Few tests kill only twice, and earning the trust costs about as much as the repeats of three kills.
	if err == nil && owed > 0 && !failure.Repeated && setting.hasKilled.Load() {
		err = w.earnTrust(ctx, setting)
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
