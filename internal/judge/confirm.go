package judge

import (
	"slices"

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
func (w *worker) confirm(m *model.Mutant, reach reach, mode model.Mode, tests []int, failure model.Outcome) ruling {
	if failure.Kind == model.Inconclusive {
		return needsSlowerMode
	}
	culprit, known := w.suite.index[failure.Test]
	if reach.Exposed && !known || slices.Contains(reach.ExposedTo, failure.Test) || slices.Contains(reach.ExposedTo, "") {
		return doubtful
	}
	if !known {
		return w.confirmLoadFailure(m, mode, tests, failure)
	}
	tc := w.contextOfFailure(mode, culprit, tests == nil, failure)
	switch {
	case w.suite.isQuarantined(failure.Test):
		return testQuarantined
	case tc.tests == nil && failure.InOrder && tests != nil:
		return onlyOutOfOrder
	case tc.tests == nil:
		return needsSlowerMode
	}

	// A failure counts only in the test's context, because only there is the test known to pass with no mutant.
	trial := w.switchedTrial(m, mode, tc.tests)
	owed := w.repeatsOwed(tc, failure)
	inContext := failure.InOrder || tests != nil && slices.Equal(tests[:slices.Index(tests, culprit)+1], tc.tests)
	if !inContext {
		if again := w.try(trial); again.Test == failure.Test && again.Kind != model.Inconclusive {
			inContext, failure, owed = true, again, max(owed-1, 0)
		}
	}
	stands := inContext && w.failsAgain(trial, tc, failure, owed)
	switch {
	case w.suite.isQuarantined(failure.Test):
		return testQuarantined
	case stands && tests != nil && !w.outlastsOverwriters(m, reach, tc, failure):
		return onlyOutOfOrder
	case stands:
		if len(tc.tests) == 1 || failure.InOrder {
			w.killers.learn(m, culprit)
		}
		return upheld
	case w.investigate(tc, inContext):
		return testQuarantined
	case inContext || tests == nil:
		return doubtful
	}
	return onlyOutOfOrder
}

// confirmingSteps returns the steps that confirm a failure of the first test in the same process, which saves a
// process for each: the test must pass with the mutant off, where that can be done, and fail again with it on.
func (w *worker) confirmingSteps(mode model.Mode, test int) (steps []model.Step) {
	if !w.Steps || w.External || w.FlakyRuns == 0 || w.suite.proven(test) && (mode != model.Warm || w.passedHere[test]) {
		return nil
	}
	last := model.Failed
	if mode == model.Warm {
		steps, last = append(steps, model.Step{If: last}), model.Passed
	}
	for range w.FlakyRuns {
		steps, last = append(steps, model.Step{On: true, If: last}), model.Failed
	}
	return steps
}

// repeatedInProcess reports whether a failure went through all of its confirming steps.
func (w *worker) repeatedInProcess(mode model.Mode, failure model.Outcome) bool {
	steps := w.FlakyRuns
	if mode == model.Warm {
		steps++
	}
	return w.FlakyRuns > 0 && len(failure.Then) == steps && failure.Then[steps-1] == model.Failed
}

// failsAgain repeats a failure in the test's context, and reports whether it came back each of the owed times.
func (w *worker) failsAgain(trial model.Trial, tc *testContext, failure model.Outcome, owed int) bool {
	repeated := w.repeatedInProcess(trial.Mode, failure)
	if repeated && trial.Mode == model.Warm {
		return true
	}
	// Loading a project can involve chance, so the test must have passed in this very process.
	if trial.Mode == model.Warm && !w.passedHere[tc.test()] && w.control(w.switchedTrial(nil, trial.Mode, tc.tests), 1).Kind != model.Passed {
		return false
	}
	if repeated && tc.repeatable && !w.suite.flakeSeen() {
		owed = min(owed, w.loadsOwed(tc))
	}
	trial.Then = nil
	stands := w.repeat(trial, failure.Test, owed) == owed
	tc.hasKilled = tc.hasKilled || stands
	return stands
}

// confirmLoadFailure judges a failure that belongs to no test of the baseline: an import, a hook, or a test that the
// mutant has added.
func (w *worker) confirmLoadFailure(m *model.Mutant, mode model.Mode, tests []int, failure model.Outcome) ruling {
	key := controlKey{mode: mode}
	if tests != nil {
		if len(w.suite.inFileOf(tests[0], tests)) < len(tests) {
			return onlyOutOfOrder
		}
		key.file = w.suite.tests[tests[0]].File
	}
	if !w.loads(key, w.switchedTrial(nil, mode, tests)) {
		return needsSlowerMode
	}
	repeats := 0
	if w.suite.flakeSeen() {
		repeats = w.FlakyRuns
	}
	// An earlier mutant may have emptied the caches that the tighter budget relies on.
	if failure.Kind == model.TimedOut && w.budgetsHere() != w.budgets {
		repeats = max(repeats, 1)
	}
	if w.repeat(w.switchedTrial(m, mode, tests), "", repeats) < repeats {
		return doubtful
	}
	return upheld
}

// repeatsOwed returns how often a kill must be repeated. A timeout is slow, so it is repeated once at most, and not
// at all if it is quicker to prove the test stable.
func (w *worker) repeatsOwed(tc *testContext, failure model.Outcome) int {
	test, owed := tc.test(), w.FlakyRuns
	if failure.Kind == model.TimedOut {
		owed = min(owed, 1)
		if owed > 0 && tc.repeatable && model.Duration(trustedPasses-w.suite.passes[test])*w.suite.cost[test] < failure.Wall {
			w.vet(tc, trustedPasses, failure.Wall)
		}
	}
	// On a test's second kill, check that it is stable, so that its later kills need no repeats.
	if owed > 0 && tc.hasKilled && (!w.Steps || len(tc.tests) > 1) {
		w.earnTrust(tc)
	}
	switch {
	case !w.suite.proven(test):
		return owed
	case failure.Kind == model.TimedOut:
		return 0
	}
	return w.loadsOwed(tc)
}

// loadsOwed returns how many further processes a kill needs, although its test is steady within one. Chance may decide
// a test's result once for each load of the project, until it has passed after many.
func (w *worker) loadsOwed(tc *testContext) int {
	if !w.Steps || tc.mode == model.Warm || w.suite.loads[tc.test()] >= trustedPasses {
		return 0
	}
	return min(w.FlakyRuns, 1)
}

// repeat runs tests until they do not fail, and returns how often they failed. A test, if given, must be the one to fail.
func (w *worker) repeat(trial model.Trial, test string, times int) int {
	for failed := range times {
		if outcome := w.try(trial); outcome.Kind == model.Passed || outcome.Kind == model.Inconclusive || test != "" && outcome.Test != test {
			return failed
		}
	}
	return times
}
