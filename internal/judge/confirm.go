package judge

import (
	"fmt"
	"slices"
	"strings"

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

// An attempt is one run of some tests, or of the whole suite if they are nil, with a mutant on.
type attempt struct {
	tests []int
	model.Outcome
	// shared says that other mutants had the same process, and repeated that its failure came back in each further step.
	shared, repeated bool
	// confirmed says that its failure has had all of its proof, from sharedkills.go or hints.go.
	// refuted says that its test has since passed in its context, and so gets no further chance to fail there by luck.
	confirmed, refuted bool
	took               model.Duration
	// plans is the worker's mutantPlans just after it.
	plans int
}

func (w *worker) attempt(plan model.Plan, tests []int) *attempt {
	started := w.spent
	outcome := w.try(plan)
	steps := len(plan.Then)
	repeated := steps > 0 && len(outcome.Then) == steps && outcome.Then[steps-1].Kind == model.Failed
	return &attempt{tests: tests, Outcome: outcome, repeated: repeated, took: w.spent - started, plans: w.mutantPlans}
}

// confirm decides whether the failure of an attempt is the mutant's doing. If an earlier test proves to fail too, its
// failure takes the attempt's place.
func (w *worker) confirm(m *model.Mutant, reach reach, mode model.Mode, failed *attempt) ruling {
	first, tests, failure := failed, failed.tests, failed.Outcome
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
	case failed.confirmed && !w.suite.flakeSeen():
		return upheld
	}

	// A failure counts only in the test's context, because only there is the test known to pass with no mutant.
	owed := 0
	if !w.recurs(m, failure) {
		owed = w.repeatsOwed(tc, failure)
	}
	inContext := failure.InOrder || tests != nil && !failed.shared && slices.Equal(tests[:slices.Index(tests, culprit)+1], tc.tests)
	if failure.Kind == model.TimedOut && !failure.InOrder && !failed.shared {
		if tests != nil && w.waitsLessInSuite(m, reach, tc) {
			return onlyOutOfOrder
		}
		// The whole suite is a context too, if it gets to its end with no mutant. A repeat would come in the shorter one, though.
		inContext = inContext || tests == nil && owed == 0 && w.loadsAround(mode, culprit)
	}
	if !inContext && !failed.refuted {
		plan := w.switchedPlan(m, mode, tc.tests)
		if steps := len(plan.Then); steps > 1 && plan.Then[steps-1].If == model.Failed && plan.Then[steps-2].Mutant != nil {
			plan.Then = plan.Then[:steps-1] // this run is itself one of the repeats
		}
		again := w.attempt(plan, tc.tests)
		if _, named := w.suite.index[again.Test]; named && again.Test != failure.Test && again.Kind == model.Failed && tests != nil {
			// An earlier test of the context fails first, which is no sign of a flake.
			*first = *again
			return w.confirm(m, reach, mode, first)
		}
		if again.Test == failure.Test && again.Kind != model.Inconclusive {
			inContext, failed, owed = true, again, max(owed-1, 0)
		}
	}
	var after []int
	if tests != nil {
		after = w.withOverwriters(m, reach, tc, failed.Outcome)
	}
	if failed.repeated && tc.repeatable && !w.suite.flakeSeen() {
		owed = 0
	}
	stands := inContext && (failed.repeated && mode == model.Warm || w.failsAgain(m, tc, owed))
	switch {
	case w.suite.isQuarantined(failure.Test):
		return testQuarantined
	case stands && after != nil && !w.failsAfter(m, tc, after):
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

// confirmingSteps returns the steps that confirm a failure in the same process, which saves a process for each: the
// test must pass with the mutant off, if there is to be a control, and fail again with it on.
func confirmingSteps(m *model.Mutant, control bool, repeats int) (steps []model.Step) {
	last := model.Failed
	if control {
		steps, last = append(steps, model.Step{If: last}), model.Passed
	}
	for range repeats {
		steps, last = append(steps, model.Step{Mutant: m, If: last}), model.Failed
	}
	return steps
}

// failsAgain repeats a failure in the test's context, and reports whether it came back each of the owed times.
func (w *worker) failsAgain(m *model.Mutant, tc *testContext, owed int) bool {
	plan := w.switchedPlan(nil, tc.mode, tc.tests)
	// Loading a project can involve chance, so the test must have passed in this very process.
	if tc.mode == model.Warm && !w.passedHere[tc.test()] && w.control(plan, 1).Kind != model.Passed {
		return false
	}
	plan.Mutant = m
	stands := w.repeat(plan, w.suite.tests[tc.test()].ID, owed) == owed
	tc.hasKilled = tc.hasKilled || stands
	return stands
}

// confirmLoadFailure judges a failure that belongs to no test of the baseline: an import, a hook, or a test that the
// mutant has added.
func (w *worker) confirmLoadFailure(m *model.Mutant, mode model.Mode, tests []int, failure model.Outcome) ruling {
	key := controlKey{mode: mode, loaded: w.filesOf(tests)}
	if w.Steps {
		// Such a runner loads only the chosen tests, and a hook may miss any of the others.
		key.loaded = fmt.Sprint(slices.Sorted(slices.Values(tests)))
	} else if strings.Contains(key.loaded, "\n") {
		// Any other may start each file apart, and a control of several would cost more than the suite.
		return onlyOutOfOrder
	}
	if tests == nil && !w.loadsAround(mode, w.coverage.inProgramsOf(w.coverage.reach(m), w.suite.all())...) ||
		tests != nil && !w.loads(key, w.switchedPlan(nil, mode, tests)) {
		return needsSlowerMode
	}
	repeats := 0
	// Without Steps, the whole suite may hold a program that names no tests, and so can never earn trust.
	switch mayBeATest := !w.Steps && tests == nil; {
	case w.suite.flakeSeen() || mayBeATest && failure.Kind == model.Failed:
		repeats = w.FlakyRuns
	case mayBeATest:
		repeats = min(w.FlakyRuns, 1)
	}
	// An earlier mutant may have emptied the caches that the tighter budget relies on, unless it has room for a cold load.
	if failure.Kind == model.TimedOut && w.budgetsHere() != w.budgets && w.loadHere < cpuFloor+2*w.coldLoad {
		repeats = max(repeats, 1)
	}
	if w.repeat(w.switchedPlan(m, mode, tests), "", repeats) < repeats {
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
		if owed > 0 && (tc.repeatable || tc.lastRepeats) && model.Duration(trustedPasses-w.suite.passes[test])*w.suite.cost[test] < failure.Wall {
			w.vet(tc, trustedPasses, failure.Wall)
		}
	}
	// Once a test's repeats have cost as much as checking that it is stable, do that, so that its later kills need none.
	tc.repeating += model.Duration(owed) * failure.Wall
	pays := w.Steps || tc.repeating >= model.Duration(trustedPasses-w.suite.passes[test])*w.suite.cost[test]
	if owed > 0 && tc.hasKilled && pays && (!w.Steps || len(tc.tests) > 1) {
		w.earnTrust(tc)
	}
	switch {
	case !w.suite.proven(test):
		return owed
	case failure.Kind == model.TimedOut || tc.mode != model.Plain && !w.suite.flakeSeen():
		return 0
	}
	return w.loadsOwed(tc)
}

// loadsOwed returns how many further processes a kill needs, although its test is steady within one. Chance may decide
// a test's result once for each load of the project, until it has passed after many.
func (w *worker) loadsOwed(tc *testContext) int {
	if tc.mode == model.Warm || w.suite.loads[tc.test()] >= trustedPasses {
		return 0
	}
	return min(w.FlakyRuns, 1)
}

// repeat runs tests until they do not fail, and returns how often they failed. A test, if given, must be the one to fail.
func (w *worker) repeat(plan model.Plan, test string, times int) int {
	for failed := range times {
		if outcome := w.try(plan); outcome.Kind == model.Passed || outcome.Kind == model.Inconclusive || test != "" && outcome.Test != test {
			return failed
		}
	}
	return times
}
