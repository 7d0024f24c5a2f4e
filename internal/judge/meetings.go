package judge

import (
	"slices"

	"mutbox/internal/model"
)

// A meeting is an earlier survivor, with the tests that it must pass to stay one. Nil stands for the whole suite.
type meeting struct {
	*model.Mutant
	verdict model.Verdict
	tests   []int
	// edited says that some test is new or has other code, so the mutant may give it cases that it never had.
	edited bool
}

// pushMeetings lets each survivor meet its tests alone. Those that run at load would each cost a load of the project, so
// they go in two groups each, as they did for the whole suite.
func (p *Policy) pushMeetings(meetings []meeting) {
	var atLoad []*member
	testsOf, edited := map[*member][]int{}, false
	for _, m := range meetings {
		if reach := p.coverage.reach(m.Mutant); reach.atLoad && p.watchesGroups() {
			atLoad = append(atLoad, &member{Mutant: m.Mutant, verdict: m.verdict, runs: true})
			testsOf[atLoad[len(atLoad)-1]], edited = m.tests, edited || m.edited
		} else {
			p.pushMeeting(m, reach)
		}
	}
	for round, groups := range packTwice(atLoad) {
		for _, group := range groups {
			for _, m := range group {
				m.owed++
			}
			p.pushGroupMeeting(group, testsOf, round == 0 && edited)
		}
	}
}

func (p *Policy) pushMeeting(m meeting, reach reach) {
	mode := p.fastestMode(reach)
	// Where a switched run may miss the mutant, its earlier groups say nothing of these tests.
	if reach.final = !reach.Unproven; !reach.final {
		m.verdict.Check, m.verdict.Whole = "", false
	}
	p.push(mode, func(w *worker) {
		w.judging(m.Mutant, func() {
			if _, passed := w.runStages(m.Mutant, reach, mode, nil, m.tests); passed {
				w.record(m.Mutant, m.verdict)
			}
		})
	})
}

// pushGroupMeeting runs the tests of all members. A mutant can give a test further cases, which no list names, so a
// thorough run collects their files whole and leaves out the other tests.
func (p *Policy) pushGroupMeeting(group []*member, testsOf map[*member][]int, thorough bool) {
	p.push(model.Fresh, func(w *worker) {
		// One that owes nothing has failed in its other group.
		group = slices.DeleteFunc(slices.Clone(group), func(m *member) bool { return m.owed <= 0 })
		if len(group) == 0 {
			return
		}
		var tests []int
		plan := writtenPlan(model.Fresh, mutantsOf(group)...)
		for _, m := range group {
			tests, plan.Group = append(tests, testsOf[m]...), append(plan.Group, model.Member{Mutant: m.Mutant, Watch: w.watched(m)})
		}
		tests = w.suite.trusted(slices.Compact(slices.Sorted(slices.Values(tests))))
		if plan.Thorough = thorough; thorough {
			plan.Skip, plan.Within = w.suite.idsExcept(tests), w.suite.pick(tests)
		} else {
			plan.Tests = w.suite.pick(tests)
		}
		var outcome model.Outcome
		_ = w.unlessLost(func() { outcome = w.try(plan) }) // that is no pass, and alone each will meet its own fate
		switch {
		case outcome.Kind == model.Passed && w.suite.ranAsInBaseline(tests, outcome.Results):
			w.creditMeeting(group, testsOf, plan, outcome)
		case len(group) > 1:
			w.pushGroupMeeting(group[:len(group)/2], testsOf, thorough)
			w.pushGroupMeeting(group[len(group)/2:], testsOf, thorough)
		case group[0].owed > 0:
			if group[0].owed = 0; outcome.Test != "" && w.FormerKillers != nil {
				w.FormerKillers[group[0].ID] = outcome.Test
			}
			w.queue(group[0].Mutant)
		}
	})
}

// creditMeeting counts a group for its members. One whose code a test no longer reached may have been masked, and goes alone.
func (w *worker) creditMeeting(group []*member, testsOf map[*member][]int, plan model.Plan, outcome model.Outcome) {
	for i, m := range group {
		if len(group) > 1 && overlap(w.missed(i, plan.Group[i].Watch, outcome), testsOf[m]) {
			w.pushGroupMeeting([]*member{m}, testsOf, plan.Thorough)
		} else if m.owed--; m.owed == 0 {
			w.record(m.Mutant, m.verdict)
		}
	}
}

// idsExcept returns the IDs of all tests but these, which must be in order.
func (s *suite) idsExcept(tests []int) (ids []string) {
	for index, test := range s.tests {
		if !holds(tests, index) {
			ids = append(ids, test.ID)
		}
	}
	return ids
}

// ranAsInBaseline reports whether a run had just these tests, with the outcomes of the baseline.
func (s *suite) ranAsInBaseline(tests []int, results []model.Result) bool {
	return slices.EqualFunc(tests, results, func(test int, result model.Result) bool {
		return result.Test == s.tests[test].ID && result.Status == s.status[test]
	})
}
