package cache

import (
	"context"
	"slices"
	"sync"

	"mutbox/internal/lang"
	"mutbox/internal/model"
)

// A recorder stands before a suite's runner, and notes which units run with each test and each mutant.
type recorder struct {
	lang.Runner
	state *State
	// settled is for Plan.Settled.
	settled map[string]model.VerdictStatus

	mu sync.Mutex
	// tests are those of the baseline, in order.
	tests []*recordedTest
	byID  map[string]*recordedTest
	// listedPlainly says that they come from a plain baseline.
	listedPlainly bool
	// traced says that the tests' calls are known, and common has the units that may matter to all tests.
	traced bool
	common set
	// passed has, for each mutant, what ran when its tests passed and belongs to no one test.
	passed map[string]set
	failed map[string]failures
}

// failures has what ran when a mutant's tests failed. A search runs many tests that have no part in the kill, so of
// most runs only the last counts, which has confirmed it.
type failures struct {
	always, last set
	// inSuite is the test that has failed in a run of the whole suite, if one has.
	inSuite string
}

type recordedTest struct {
	model.Test
	status model.Status
	// own has its Setup and its Test unit. calls and ever are those of storedTest.
	own, calls, ever set
}

func newRecorder(runner lang.Runner, state *State) *recorder {
	return &recorder{Runner: runner, state: state, byID: map[string]*recordedTest{}, failed: map[string]failures{}, passed: map[string]set{}}
}

func (r *recorder) Run(ctx context.Context, box lang.Box, plan model.Plan) (model.Outcome, error) {
	plan.Calls, plan.Settled = r.state.Units.Split != nil, r.settled
	outcome, err := r.Runner.Run(ctx, box, plan)
	if err != nil {
		return outcome, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case plan.Describe && !plan.Trace:
		r.noteTests(outcome)
	case plan.Describe:
		r.noteBaseline(outcome, len(plan.Quarantined) > 0)
	case plan.Trace:
		r.noteOtherOrder(outcome.Calls)
	case plan.Group != nil:
		// Even a group that fails may count for some of its members.
		for _, member := range plan.Group {
			r.noteShared(member.Mutant, outcome.Calls)
		}
		r.notePassedTests(outcome.Calls)
	default:
		r.noteStep(model.Step{Mutant: plan.Mutant, KeepGoing: plan.KeepGoing || plan.Tests == nil}, outcome, nil)
		r.noteFurtherSteps(plan, outcome)
		if m := plan.Mutant; m != nil && plan.Tests == nil && outcome.Kind == model.Failed {
			failed := r.failed[m.ID]
			failed.inSuite = outcome.Test
			r.failed[m.ID] = failed
		}
	}
	return outcome, nil
}

func (r *recorder) test(id string) *recordedTest {
	if r.byID[id] == nil {
		r.byID[id] = &recordedTest{}
	}
	return r.byID[id]
}

// noteTests takes a plain baseline. Like the judge, it keeps the tests of the first and the outcomes of the last.
func (r *recorder) noteTests(outcome model.Outcome) {
	if !r.listedPlainly {
		r.list(outcome.Tests)
		r.listedPlainly = len(outcome.Tests) > 0
	}
	r.noteResults(outcome.Results)
}

func (r *recorder) list(tests []model.Test) {
	r.tests = nil
	for _, test := range tests {
		recorded := r.test(test.ID)
		recorded.Test, recorded.own = test, r.state.ownUnits(test)
		r.tests = append(r.tests, recorded)
	}
}

func (r *recorder) noteResults(results []model.Result) {
	for _, result := range results {
		r.test(result.Test).status = result.Status
	}
}

// assume gives each test of a kept baseline that is not stale what it did there, for as long as it does not run.
func (r *recorder) assume(c *comparison, kept *model.KeptBaseline) {
	for i, test := range kept.Tests {
		if !test.Stale {
			recorded := r.test(test.Test)
			recorded.status, recorded.calls = test.Status, c.today(c.Tests[i].Calls)
			recorded.ever = union(recorded.calls)
		}
	}
}

// noteBaseline takes a traced one. It stands for the plain one until that has run, which it may never do.
// One that skips tests may not list them.
func (r *recorder) noteBaseline(outcome model.Outcome, skips bool) {
	if !r.listedPlainly {
		if len(outcome.Tests) > 0 && (!skips || len(r.tests) == 0) {
			r.list(outcome.Tests)
		}
		r.noteResults(outcome.Results)
	}
	calls := outcome.Calls
	if calls == nil {
		return
	}
	r.traced = true
	r.common.addAll(r.state.called(calls.Shared))
	for id, names := range calls.ByTest {
		r.test(id).calls = r.state.called(names)
	}
	r.notePassedTests(calls)
}

// noteOtherOrder takes tests that ran apart or backwards. A unit that a test runs in only one order leaves its result
// to other tests, as a memo or a wide fixture does.
func (r *recorder) noteOtherOrder(calls *model.Calls) {
	if calls == nil {
		return
	}
	for id, names := range calls.ByTest {
		r.common.addAll(r.test(id).calls.difference(r.state.called(names)))
	}
}

// noteFurtherSteps lets a step rest on the calls of those before it, if they may have filled a memo for it.
func (r *recorder) noteFurtherSteps(plan model.Plan, outcome model.Outcome) {
	inherits := func(step model.Step) bool { return !plan.Rewind || step.Inherits }
	var earlier set
	last, matters := outcome, slices.ContainsFunc(plan.Then, inherits)
	for i, step := range outcome.Then[:min(len(outcome.Then), len(plan.Then))] {
		if matters && last.Calls != nil {
			earlier = union(earlier, r.inTests(last.Calls))
		}
		if last = step; inherits(plan.Then[i]) {
			r.noteStep(plan.Then[i], step, earlier)
		} else {
			r.noteStep(plan.Then[i], step, nil)
		}
	}
}

func (r *recorder) inTests(calls *model.Calls) (units set) {
	for _, names := range calls.ByTest {
		units.addAll(r.state.called(names))
	}
	return units
}

func (r *recorder) noteStep(step model.Step, outcome model.Outcome, earlier set) {
	switch m := step.Mutant; {
	case m == nil || outcome.Kind == model.Inconclusive:
	case outcome.Kind == model.Passed:
		r.noteShared(m, outcome.Calls)
		r.notePassedTests(outcome.Calls)
	default:
		r.noteFailure(m, outcome, step.KeepGoing, earlier)
	}
}

func (r *recorder) shared(calls *model.Calls) set {
	if calls == nil {
		return setOf(anyCode)
	}
	return r.state.called(calls.Shared)
}

// noteShared counts the tests that only the mutant has, since no entry lists those.
func (r *recorder) noteShared(m *model.Mutant, calls *model.Calls) {
	passed := union(r.passed[m.ID], r.shared(calls))
	if calls != nil {
		for id, names := range calls.ByTest {
			if r.test(id).ID == "" {
				passed.addAll(r.state.called(names))
			}
		}
	}
	r.passed[m.ID] = passed
}

func (r *recorder) notePassedTests(calls *model.Calls) {
	if calls != nil {
		for id, names := range calls.ByTest {
			r.test(id).ever.addAll(r.state.called(names))
		}
	}
}

// noteFailure takes a run whose tests are in order if they were meant to show what each leaves to the next.
func (r *recorder) noteFailure(m *model.Mutant, outcome model.Outcome, inOrder bool, earlier set) {
	uses := union(r.test(outcome.Test).own, earlier)
	for _, result := range upToLastFailure(outcome) {
		uses.addAll(r.test(result.Test).own)
	}
	if outcome.Calls != nil {
		if _, ended := outcome.Calls.ByTest[outcome.Test]; !ended {
			uses.addAll(r.state.called(outcome.Calls.Rest))
		}
		uses.addAll(r.inTests(outcome.Calls))
	}
	always := union(r.failed[m.ID].always, r.shared(outcome.Calls))
	if inOrder {
		always.addAll(uses)
	}
	r.failed[m.ID] = failures{always, uses, r.failed[m.ID].inSuite}
}

// upToLastFailure leaves out the results that can have no part in a failure, such as those of the control after it.
func upToLastFailure(outcome model.Outcome) []model.Result {
	if outcome.Kind == model.Failed && outcome.Finished && !outcome.LoadFailed {
		for i, result := range slices.Backward(outcome.Results) {
			if result.Status == model.TestFailed {
				return outcome.Results[:i+1]
			}
		}
	}
	return outcome.Results
}

// uses returns the units that a verdict of this run rests on.
func (r *recorder) uses(id string, verdict model.Verdict) set {
	uses, seen := r.passed[id], verdict.Path == model.PathSwitched
	if !verdict.Undetected() {
		failed, hasFailed := r.failed[id]
		// The plain path shows no calls, but a switched run of the whole suite that ended in the same way does.
		seen = seen && hasFailed || verdict.Status == model.Killed && verdict.Killer != "" && verdict.Killer == failed.inSuite
		uses = union(failed.always, failed.last)
	}
	// A verdict that was kept has run nothing.
	if !seen && !verdict.Cached {
		uses = union(uses, setOf(anyCode))
	}
	// A failure that belongs to no test may come from the loading of any.
	if verdict.Detected() && r.test(verdict.Killer).ID == "" {
		uses = union(uses, setOf(anyTest))
	}
	return uses
}
