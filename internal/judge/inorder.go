package judge

import (
	"slices"

	"mutbox/internal/model"
)

// contextOfFailure returns the context in which to confirm a failure. A test that failed in the suite's order stays in
// that order, which saves the run that would reproduce the failure in a shorter context.
func (w *worker) contextOfFailure(mode model.Mode, test int, whole bool, failure model.Outcome) *testContext {
	if !failure.InOrder {
		return w.contextOf(mode, test)
	}
	key := contextKey{mode, test, true, whole}
	if found := w.knownContext(key); found != nil {
		return found
	}
	found := &testContext{mode: mode, tests: w.suite.upTo(test)}
	inFile := w.suite.inFileOf(test, found.tests)
	if !whole {
		found.tests = inFile
	}
	// The baseline has already shown that the whole suite passes, unless it has left out this file.
	if (!whole || w.WholeFiles && w.renewal.spare[failure.Test]) && !w.suite.isQuarantined(failure.Test) && !w.passesInFile(mode, inFile) {
		found.tests = nil
	}
	if found.tests != nil && !w.suite.isQuarantined(failure.Test) {
		w.repeatLast(found)
		w.vet(found, killerPasses, vettingTime)
	}
	w.contexts[key] = found
	return found
}

// passesInFile is the control for the first tests of a file. Where files run whole, one control serves all their tests.
func (w *worker) passesInFile(mode model.Mode, tests []int) bool {
	file := w.suite.tests[tests[0]].File
	passes := w.passedFiles[file] || w.control(w.switchedPlan(nil, mode, tests), 2).Kind == model.Passed
	w.passedFiles[file] = passes && w.WholeFiles && !w.External
	return passes
}

// contextsOfKills returns the contexts in which a test may have killed after a fresh load, shortest first.
func (w *worker) contextsOfKills(test int) (all []*testContext) {
	for _, key := range []contextKey{{model.Fresh, test, false, false}, {model.Fresh, test, true, false}, {model.Fresh, test, true, true}} {
		if known := w.knownContext(key); known != nil {
			all = append(all, known)
		}
	}
	if len(all) == 0 {
		all = append(all, w.contextOf(model.Fresh, test))
	}
	return slices.DeleteFunc(all, func(tc *testContext) bool { return tc.tests == nil })
}

// earnTrust repeats a quick test with no mutant, in a few processes, so that its further kills need no repeat.
func (w *worker) earnTrust(tc *testContext) {
	test := tc.test()
	if tc.mode == model.Plain || w.External || trustedPasses*w.suite.cost[test] > vettingTime || tc.sought {
		return
	}
	tc.sought = true
	tests := tc.repeated(repeatsInOneProcess)
	for w.suite.passes[test] < trustedPasses {
		before := w.suite.passes[test]
		if w.try(w.switchedPlan(nil, tc.mode, tests)).Kind != model.Passed {
			// The test is flaky, or cannot be repeated in one process. Either way each of its kills is repeated.
			if w.suite.shaky[test] = true; tc.repeatable {
				w.vet(tc, w.suite.passes[test]+trustedPasses, investigationTime)
			}
			return
		}
		if w.suite.passes[test] < before+repeatsInOneProcess {
			return
		}
	}
}
