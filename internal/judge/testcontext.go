package judge

import (
	"maps"
	"slices"
	"strings"

	"mutbox/internal/model"
)

const (
	// killerPasses is how often a test must have passed before it kills at all. Repeating the kill is not enough:
	// a test that fails more often than not repeats its failures too.
	killerPasses = 12
	// vettingTime limits the time that a slow test may spend on those passes.
	vettingTime = model.Second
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

// A controlKey names a control, which is a run with no mutant: of some tests, or without any of the whole suite.
type controlKey struct {
	mode   model.Mode
	loaded string
	// whole says that it has all tests of the files that it loads.
	whole bool
	// quarantined is the number of quarantined tests at the time, and try numbers the attempts with that many.
	quarantined, try int
}

// loads reports whether a run with no mutant gets to its tests and through its hooks.
func (w *worker) loads(key controlKey, plan model.Plan) bool {
	if _, known := w.controls[key]; !known {
		plan.KeepGoing = true
		outcome := w.try(plan)
		w.controls[key] = outcome.Kind == model.Passed || outcome.Finished && !outcome.LoadFailed && outcome.Test != ""
	}
	return w.controls[key]
}

// loadsAround does that for all of the suite that matters to some tests.
func (w *worker) loadsAround(mode model.Mode, tests ...int) bool {
	around := w.wholeAround(tests...)
	return w.loads(controlKey{mode: mode, whole: true, loaded: w.filesOf(around)}, w.switchedPlan(nil, mode, around))
}

// filesOf names the files of some tests, each on a line.
func (p *Policy) filesOf(tests []int) string {
	return strings.Join(slices.Sorted(maps.Keys(p.suite.files(tests))), "\n")
}

// A testContext is the shortest list of tests in which the last one passes with no mutant, and behaves as it does in
// the suite. That is the test alone, after those that set up its state, after those of its file, or after all.
// tests is nil if no list works in this mode.
type testContext struct {
	mode  model.Mode
	tests []int
	// repeatable says that the test passes again and again in one process.
	// lastRepeats says that it may do so after the others of a longer context.
	repeatable, lastRepeats bool
	// forgetful says that the context runs the same code again once that process is rewound, so no result of that code is left.
	forgetful bool
	// suspect says that it failed after it had passed twice in one process, which a test that cannot be repeated does not.
	suspect bool
	// hasKilled says that the test has a confirmed kill, and sought that earnTrust has been tried for it.
	hasKilled, sought bool
	// repeating is what the repeats of its kills have cost so far.
	repeating model.Duration
}

func (tc *testContext) test() int { return tc.tests[len(tc.tests)-1] }

// repeated returns the context's tests, with the last one this many times.
func (tc *testContext) repeated(times int) []int {
	return slices.Concat(tc.tests, slices.Repeat([]int{tc.test()}, times-1))
}

func (w *worker) knownContext(key contextKey) *testContext {
	if found := w.contexts[key]; found != nil && len(w.suite.trusted(found.tests)) == len(found.tests) {
		return found
	}
	return nil
}

func (w *worker) contextOf(mode model.Mode, test int) *testContext {
	key := contextKey{mode: mode, test: test}
	if found := w.knownContext(key); found != nil {
		return found
	}
	found, alone := w.contextAlone(mode, test)
	if found.tests == nil {
		found.tests, found.forgetful = w.findContext(mode, test, alone)
	}
	if len(found.tests) > 1 && mode != model.Plain {
		w.repeatLast(found)
	}
	if found.tests != nil && found.suspect {
		w.vet(found, w.suite.passes[test]+trustedPasses, investigationTime)
	} else if found.tests != nil {
		w.vet(found, killerPasses, vettingTime)
	}
	w.contexts[key] = found
	return found
}

// contextAlone tries the usual case in one process: a test that needs no other test, and can be repeated.
// It also returns what the test does alone.
func (w *worker) contextAlone(mode model.Mode, test int) (*testContext, model.Trace) {
	found := &testContext{mode: mode}
	if mode == model.Plain {
		return found, model.Trace{}
	}
	times := max(2, w.affordable(test, killerPasses, vettingTime))
	if w.Steps && w.suite.cost[test] > quickTest {
		times = 2 // it gathers its other passes without tracing
	}
	plan := w.switchedPlan(nil, mode, slices.Repeat([]int{test}, times))
	outcome := w.try(w.traced(plan, []int{test}))
	id := w.suite.tests[test].ID
	if outcome.Kind == model.Passed && len(outcome.Results) == times && w.coverage.behavesAsInSuite(test, outcome.Traces[id]) {
		found.tests, found.repeatable, found.forgetful = []int{test}, true, forgets(outcome)
	}
	// Tracing alone can use up a test's time.
	if outcome.Kind == model.TimedOut {
		return found, outcome.Traces[id]
	}
	found.suspect = outcome.Test == id && len(outcome.Results) > 1
	if outcome.Test == id && len(outcome.Results) == 0 {
		// If it now passes alone, this failure has shown it to be flaky.
		failures := tally{}
		failures.add(outcome)
		failures.add(w.try(w.switchedPlan(nil, mode, []int{test})))
		w.quarantineFlakes(failures)
	}
	return found, outcome.Traces[id]
}

// traced asks a plan for what its tests run and, where processes are shared, for those of a context again after a rewind.
func (w *worker) traced(plan model.Plan, context []int) model.Plan {
	if plan.Trace, plan.Budgets = true, w.tracedBudgets(); w.canShare(plan.Mode) {
		plan.Rewind, plan.Then = true, []model.Step{{Tests: w.suite.pick(context), If: model.Passed, KeepGoing: true}}
	}
	return plan
}

func forgets(traced model.Outcome) bool {
	return len(traced.Then) == 1 && traced.Then[0].Kind == model.Passed && !traced.Then[0].Remembers
}

// repeatLast runs a context once and then repeats only its last test, which is a cheap way to gather passes.
// If the test cannot be repeated, vet gathers them by running the whole context each time.
func (w *worker) repeatLast(tc *testContext) {
	times := w.affordable(tc.test(), killerPasses, vettingTime)
	tc.lastRepeats = times < 2 || w.try(w.switchedPlan(nil, tc.mode, tc.repeated(times))).Kind == model.Passed
}

// affordable returns how many more runs of a test towards these passes fit well into the limit.
func (w *worker) affordable(test, passes int, limit model.Duration) int {
	return min(passes-w.suite.passes[test], int(limit/2/max(w.suite.cost[test], model.Microsecond)))
}

func (w *worker) findContext(mode model.Mode, test int, alone model.Trace) (context []int, forgetful bool) {
	id := w.suite.tests[test].ID
	for quarantined := -1; quarantined < len(w.suite.skip) && !w.suite.isQuarantined(id); {
		quarantined = len(w.suite.skip)
		all := w.suite.upTo(test)
		afterSetters := append(w.suite.trusted(w.coverage.firstSetters(alone.State, test)), test)
		for _, candidate := range slices.CompactFunc([][]int{{test}, afterSetters, w.suite.inFileOf(test, all), all}, slices.Equal) {
			inOrder := len(candidate) == len(all)
			plan := w.switchedPlan(nil, mode, candidate)
			if !inOrder && mode != model.Plain {
				plan = w.traced(plan, candidate)
			}
			tries := 2
			if inOrder {
				tries = retries
			}
			outcome := w.control(plan, tries)
			if w.suite.isQuarantined(id) {
				return nil, false
			}
			ran := slices.ContainsFunc(outcome.Results, func(result model.Result) bool { return result.Test == id })
			if outcome.Kind == model.Passed && ran && (!plan.Trace || w.coverage.behavesAsInSuite(test, outcome.Traces[id])) {
				return candidate, forgets(outcome)
			}
		}
		// Look again only if another test was quarantined meanwhile.
	}
	return nil, false
}

// control runs tests with no mutant until they pass. A test that fails and then passes is quarantined.
func (w *worker) control(plan model.Plan, tries int) (outcome model.Outcome) {
	failures := tally{}
	for range tries {
		if outcome = w.try(plan); outcome.Kind == model.Passed && len(failures) == 0 {
			break
		}
		failures.add(outcome)
		if w.quarantineFlakes(failures); outcome.Kind == model.Passed || outcome.Test == "" {
			break
		}
	}
	return outcome
}

// vet runs a context with no mutant until its last test has passed often enough. A test that fails is quarantined.
func (w *worker) vet(tc *testContext, passes int, limit model.Duration) {
	test := tc.test()
	for started := w.spent; w.suite.passes[test] < passes && w.spent-started < limit; {
		before, tests := w.suite.passes[test], tc.tests
		if tc.repeatable || tc.lastRepeats {
			tests = tc.repeated(max(1, min(repeatsInOneProcess, w.affordable(test, passes, limit))))
		}
		outcome := w.try(w.switchedPlan(nil, tc.mode, tests))
		_, named := w.suite.index[outcome.Test]
		switch {
		case outcome.Kind == model.Passed && w.suite.passes[test] > before:
			continue
		case len(tests) > len(tc.tests) && len(outcome.Results) > 0:
			// The test may fail only because it was repeated in one process, so try separate processes.
			apart := &testContext{mode: tc.mode, tests: tc.tests}
			w.vet(apart, max(passes, w.suite.passes[test]+trustedPasses), investigationTime)
		case named:
			w.quarantine(model.Quarantine{Test: outcome.Test, Failures: 1, Runs: 1, Message: outcome.Message})
		}
		return
	}
}
