package judge

import (
	"fmt"
	"slices"

	"mutbox/internal/model"
)

// seekHints looks in warm processes for the killers of mutants whose functions also run at load. Those mutants need a
// fresh load, which costs far less if it is known which test to run in it.
func (w *worker) seekHints(batch []*model.Mutant) {
	quarries := w.quarries(batch)
	w.search(slices.Clone(quarries), w.hintYields, func([]*quarry) {})
	for _, q := range quarries {
		w.takeHint(q)
	}
	w.pushBatches(model.Fresh, batch)
}

// takeHint remembers the test in which a search ended, if it did.
func (w *worker) takeHint(q *quarry) {
	if q.last == nil {
		return
	}
	if test, named := w.suite.index[q.last.Test]; named {
		w.hints[q.Mutant], w.ranAway[q.Mutant] = test, q.last.Kind == model.TimedOut
	}
}

// tryAsHint takes the test that failed among a mutant's first tests for its hint, unless that failure is proof enough
// or needs only a repeat. One more load then does the work of several. It returns nil if that settles nothing.
func (w *worker) tryAsHint(m *model.Mutant, reach reach, mode model.Mode, first *attempt) *attempt {
	test, named := w.suite.index[first.Test]
	if mode != model.Fresh || !named || first.Kind != model.Failed || len(first.tests) == 0 || first.tests[0] == test || reach.Exposed {
		return nil
	}
	w.hints[m] = test
	defer delete(w.hints, m)
	made := w.tryHint(m, reach)
	if made == nil || !made.confirmed && made.Kind != model.Passed {
		return nil
	}
	if made.confirmed {
		w.killers.learn(m, test)
	}
	made.Results, made.took = append(first.Results, made.Results...), made.took+first.took
	return made
}

// tryHint runs a mutant's hinted test after a fresh load, with all the tests before it that a kill must hold after.
// The test has failed once already, in another load of the project or an earlier run, so this one run can be the whole proof.
// It returns nil if the mutant has no such hint.
func (w *worker) tryHint(m *model.Mutant, reach reach) *attempt {
	hint, hinted := w.hints[m]
	if !hinted || w.suite.flakeSeen() || w.suite.shaky[hint] {
		return nil
	}
	tc := w.contextOf(model.Fresh, hint)
	if !tc.repeatable && !tc.lastRepeats || tc.tests == nil || w.suite.flakeSeen() {
		return nil
	}
	delete(w.hints, m)
	after := w.withOverwriters(m, reach, tc, model.Outcome{})
	tests := after
	if after == nil {
		tests = tc.tests
	}
	if !w.suite.proven(hint) {
		tests = slices.Concat(tests, slices.Repeat([]int{hint}, max(w.FlakyRuns-1, 0)))
	}
	made := w.attempt(model.Plan{Mode: model.Fresh, Mutant: m, Tests: w.suite.pick(tests), KeepGoing: true}, tests)
	id := w.suite.tests[hint].ID
	passed := slices.ContainsFunc(made.Results, func(result model.Result) bool { return result.Test == id && result.Status != model.TestFailed })
	fails, message := made.Kind == model.Failed && made.Finished && !made.LoadFailed && failsIn(made.Outcome, id) && !passed, messageOf(made.Outcome, id)
	if fails && (after == nil || w.recurs(m, model.Outcome{Kind: model.Failed, Test: id, Message: message}) || w.passTogether(after)) {
		made.confirmed, made.Test, made.Message = true, id, message
	}
	return made
}

// passTogether reports whether some tests pass with no mutant. In the suite, others may stand between them and clean up.
func (w *worker) passTogether(tests []int) bool {
	key := fmt.Sprint(tests)
	if !w.passedTogether[key] {
		w.passedTogether[key] = w.try(w.switchedPlan(nil, model.Fresh, tests)).Kind == model.Passed
	}
	return w.passedTogether[key]
}
