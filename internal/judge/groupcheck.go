package judge

import (
	"slices"

	"mutbox/internal/model"
)

// A groupCheck is one group on its way through the whole suite.
type groupCheck struct {
	members []*member
	// missed has, for each member, the tests that reach it in the baseline and have passed here without reaching it.
	missed   map[*member][]int
	testsRun int
	// failed has the tests that failed in the run of the whole suite.
	failed []int
	// mended says that members have left it because they failed a test. blameless is a test that failed by no member's fault.
	mended    bool
	blameless string
}

// checkGroup runs the whole suite with a group's members applied. It must give the baseline's results. If it does not,
// the members that are to blame leave the group, or else each half is checked again.
//
// What the others passed beside those members counts, unless the group is thorough. So each survivor has been in one
// run that passed from start to end.
func (w *worker) checkGroup(group []*member, thorough bool) {
	if group = w.unsettled(group); len(group) < 2 {
		for _, m := range group {
			w.judging(m.Mutant, func() { w.checkAlone(m, nil) })
		}
		return
	}
	check, passed := &groupCheck{members: group, missed: map[*member][]int{}}, false
	_ = w.unlessLost(func() { // that is no pass, and alone each will meet its own fate
		passed = w.passes(check, thorough) && (!check.mended || !thorough && w.isExplained(check, group))
	})
	switch {
	case passed:
		w.credit(check)
	case check.mended:
		w.retryGroup(group, thorough)
	default:
		// No member fails the test alone, so chance may have.
		if test, named := w.suite.index[check.blameless]; named && w.watchesGroups() {
			w.suite.loads[test] = 0
		}
		w.retryGroup(group[:len(group)/2], thorough)
		w.retryGroup(group[len(group)/2:], thorough)
	}
}

// unsettled leaves out the members that have been judged meanwhile, such as in their other group.
func (p *Policy) unsettled(group []*member) []*member {
	return slices.DeleteFunc(slices.Clone(group), func(m *member) bool { return p.members[m.Mutant] != m })
}

// passes reports whether each test has passed, and each run was orderly. The suite goes on after a failure, so that one
// run shows all culprits. Each time that some have left, only the tests that still failed run again.
func (w *worker) passes(check *groupCheck, thorough bool) bool {
	var tests []int
	for wasOrderly := true; len(check.members) > 0; {
		plan := w.groupPlan(check.members, tests, thorough)
		var within []int
		if plan.Mode == model.Plain && tests == nil {
			plan, within = w.narrowed(plan, mutantsOf(check.members)...)
		}
		outcome := w.try(plan)
		failed, isOrderly := w.suite.failuresIn(outcome, tests)
		isOrderly = isOrderly || within != nil && outcome.Kind == model.Passed && w.suite.hasJust(within, outcome.Results)
		check.testsRun = max(check.testsRun, w.suite.countRun(model.Outcome{Results: outcome.Results}))
		for i, m := range plan.Group {
			missed := slices.DeleteFunc(w.missed(i, m.Watch, outcome), func(test int) bool {
				return tests != nil && !holds(tests, test) || holds(failed, test)
			})
			check.missed[check.members[i]] = append(check.missed[check.members[i]], missed...)
		}
		if wasOrderly = wasOrderly && isOrderly; outcome.Kind == model.Passed && (isOrderly || tests != nil) {
			return wasOrderly
		}
		culprits, killers := w.findCulprits(check.members, outcome)
		if len(culprits) == 0 {
			check.blameless = outcome.Test
			return false
		}
		w.judgeCulprits(culprits, killers)
		if tests == nil {
			check.failed = failed
		}
		check.members, check.mended, tests = w.unsettled(check.members), true, failed
		// It goes on while the failed tests are cheap, even after a disorderly run, since they may show further culprits.
		if len(failed) == 0 || w.suite.timeOf(failed) > w.suite.total/3 {
			break
		}
	}
	return false
}

// isExplained reports whether each test that failed in the suite also fails with only the members that have left.
// If one does not, it may have failed by what another member left behind in an earlier test.
func (w *worker) isExplained(check *groupCheck, group []*member) bool {
	left := slices.DeleteFunc(slices.Clone(group), func(m *member) bool { return slices.Contains(check.members, m) })
	plan := writtenPlan(model.Fresh, mutantsOf(left)...)
	plan.Tests, plan.KeepGoing = w.suite.pick(check.failed), true
	failed, _ := w.suite.failuresIn(w.try(plan), check.failed)
	return slices.Equal(failed, check.failed)
}

// groupPlan runs these tests, or the whole suite if they are nil.
func (w *worker) groupPlan(group []*member, tests []int, thorough bool) model.Plan {
	plan := writtenPlan(w.groupMode(), mutantsOf(group)...)
	if plan.Thorough = thorough && tests == nil; tests != nil {
		plan.Tests = w.suite.pick(tests)
	}
	if w.watchesGroups() {
		// Tests that go on after a failure could do more harm to what they share outside the sandbox.
		plan.KeepGoing = !w.External
		for _, m := range group {
			plan.Group = append(plan.Group, model.Member{Mutant: m.Mutant, Watch: w.watched(m)})
		}
	}
	return plan
}

// failuresIn returns the tests that failed in a run of these tests, or of the whole suite if they are nil. The run is
// orderly if nothing else went wrong: all the others ended as in the baseline.
func (s *suite) failuresIn(outcome model.Outcome, tests []int) (failed []int, isOrderly bool) {
	results := slices.Clone(outcome.Results)
	for i, result := range results {
		if test, known := s.index[result.Test]; known && result.Status == model.TestFailed && !s.isQuarantined(result.Test) {
			failed, results[i].Status = append(failed, test), s.status[test]
		}
	}
	slices.Sort(failed)
	ended := outcome.Kind == model.Passed || outcome.Kind == model.Failed && outcome.Finished && !outcome.LoadFailed && len(failed) > 0
	if tests == nil {
		return failed, ended && s.asInBaseline(results)
	}
	return failed, ended && s.ranAsInBaseline(tests, results)
}

// watched returns the code that tests must still reach in a member's group: its own, or what uses its result if it
// runs at load. It is nil if the member owes no such proof.
func (p *Policy) watched(m *member) []model.Span {
	if !m.runs || m.sociable {
		return nil
	}
	reach := p.coverage.reach(m.Mutant)
	if reach.atLoad {
		return reach.Users
	}
	return reach.Runs
}

// credit counts a group that passed for its members. Another member may have turned off the branch that holds one, so
// each test that reaches a member in the baseline, but did not here, must also pass with that member alone.
func (w *worker) credit(check *groupCheck) {
	for _, m := range check.members {
		if missed := slices.Sorted(slices.Values(check.missed[m])); len(missed) == 0 {
			w.countGroup(m, check.testsRun)
		} else {
			w.push(model.Fresh, func(w *worker) { w.judging(m.Mutant, func() { w.makeUp(m, missed, check.testsRun) }) })
		}
	}
}

// countGroup gives a member its verdict, if this was the last group that it owed.
func (w *worker) countGroup(m *member, testsRun int) {
	if m.owed--; m.owed == 0 && w.members[m.Mutant] == m {
		if m.verdict.Check = checkGroup; m.runs && !m.passedAll {
			m.verdict.TestsRun = testsRun
		}
		w.record(m.Mutant, m.verdict)
	}
}

// makeUp runs the tests that did not reach a member in its group. If they are much of the suite, or if others may see
// its result, it gets the whole suite instead.
func (w *worker) makeUp(m *member, missed []int, testsRun int) {
	reach := w.coverage.reach(m.Mutant)
	switch {
	case w.members[m.Mutant] != m:
	case w.suite.timeOf(missed) > w.suite.total/3 || w.coverage.isShared(m.Mutant, reach):
		w.checkAlone(m, nil)
	default:
		if _, passed := w.runStages(m.Mutant, reach, model.Fresh, nil, missed); passed {
			w.countGroup(m, testsRun)
		}
	}
}

// missed returns the tests that reach the watched code in the baseline, but did not reach this member of a group.
func (w *worker) missed(member int, watch []model.Span, outcome model.Outcome) []int {
	return slices.DeleteFunc(slices.Clone(w.suite.trusted(w.coverage.testsOf(watch...))), func(test int) bool {
		return slices.Contains(outcome.Reached[w.suite.tests[test].ID], member)
	})
}
