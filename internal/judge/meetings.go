package judge

import (
	"maps"
	"slices"

	"mutbox/internal/model"
)

// A survivor that meets a new or edited test is killed about one time in killShare.
const killShare = 5

// A meeting is an earlier survivor, with the tests that it must pass to stay one. Nil stands for the whole suite.
type meeting struct {
	*model.Mutant
	verdict model.Verdict
	// edited has those of the tests that are new or have other code, so the mutant may give them cases that they never had.
	tests, edited []int
}

// meetingsOf has the meeting of each member of some groups.
type meetingsOf map[*member]meeting

// pushMeetings lets each survivor meet its tests alone, or in two groups as it did the whole suite, whichever is cheaper.
func (p *Policy) pushMeetings(meetings []meeting) {
	var members []*member
	of, share := meetingsOf{}, p.shareOfGroups(meetings)
	for _, m := range meetings {
		inGroups := share
		if len(m.edited) > 0 {
			inGroups += p.blameTime() / killShare
		}
		if p.watchesGroups() && (p.coverage.reach(m.Mutant).atLoad || forkTime+p.suite.timeOf(m.tests) > inGroups) {
			members = append(members, &member{Mutant: m.Mutant, verdict: m.verdict, runs: true})
			of[members[len(members)-1]] = m
		} else {
			p.pushMeeting(m)
		}
	}
	for round, groups := range packTwice(members) {
		for _, group := range groups {
			for _, m := range group {
				m.owed++
			}
			p.pushGroupMeeting(group, of, round == 0)
		}
	}
}

// shareOfGroups returns about what one more member adds to the time of all groups, if each runs the tests of all meetings.
func (p *Policy) shareOfGroups(meetings []meeting) model.Duration {
	met := map[int]bool{}
	for _, m := range meetings {
		for _, test := range m.tests {
			met[test] = true
		}
	}
	return (p.loadTime() + p.suite.timeOf(slices.Collect(maps.Keys(met)))) / model.Duration(max(leastGroups(len(meetings)), 1))
}

func (p *Policy) pushMeeting(m meeting) {
	reach := p.coverage.reach(m.Mutant)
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

// pushGroupMeeting runs the tests of all members.
func (p *Policy) pushGroupMeeting(group []*member, of meetingsOf, thorough bool) {
	// One that owes nothing has been sent on from its other group.
	owing := func() []*member {
		return slices.DeleteFunc(slices.Clone(group), func(m *member) bool { return m.owed <= 0 })
	}
	if group = owing(); len(group) == 1 && !p.coverage.reach(group[0].Mutant).atLoad {
		group[0].owed = 0
		p.pushMeeting(of[group[0]])
		return
	}
	p.push(model.Fresh, func(w *worker) {
		if group = owing(); len(group) == 0 {
			return
		}
		plan, tests := w.meetingPlan(group, of, thorough)
		var outcome model.Outcome
		var culprits []*member
		_ = w.unlessLost(func() { // that is no pass, and alone each will meet its own fate
			if outcome = w.try(plan); outcome.Kind == model.Failed && len(group) > 1 {
				culprits, _ = w.findCulprits(group, outcome)
			}
		})
		switch {
		case outcome.Kind == model.Passed && w.suite.ranAsInBaseline(tests, outcome.Results):
			w.creditMeeting(group, of, plan, outcome)
		case len(group) == 1:
			w.judgeAnew(group[0], outcome.Test)
		case len(culprits) > 0:
			for _, m := range culprits {
				w.judgeAnew(m, outcome.Test)
			}
			w.pushGroupMeeting(group, of, thorough)
		default:
			w.pushGroupMeeting(group[:len(group)/2], of, thorough)
			w.pushGroupMeeting(group[len(group)/2:], of, thorough)
		}
	})
}

// meetingPlan also returns the plan's tests. A mutant can give an edited test further cases, which no list names, so a
// thorough run collects the files of those tests whole, and leaves out the tests that it knows and does not need.
func (p *Policy) meetingPlan(group []*member, of meetingsOf, thorough bool) (plan model.Plan, tests []int) {
	var edited []int
	plan = writtenPlan(model.Fresh, mutantsOf(group)...)
	for _, m := range group {
		tests, edited = append(tests, of[m].tests...), append(edited, of[m].edited...)
		plan.Group = append(plan.Group, model.Member{Mutant: m.Mutant, Watch: p.watched(m)})
	}
	tests = p.suite.trusted(slices.Compact(slices.Sorted(slices.Values(tests))))
	if plan.Thorough = thorough && len(edited) > 0; plan.Thorough {
		plan.Skip, plan.Within, plan.Beside = p.suite.idsExcept(tests), p.suite.pick(distinct(edited)), p.suite.pick(tests)
	} else {
		plan.Tests = p.suite.pick(tests)
	}
	return plan, tests
}

// judgeAnew takes a member that may have failed a test out of its groups, unless it has left them already.
func (w *worker) judgeAnew(m *member, failed string) {
	if m.owed <= 0 {
		return
	}
	if m.owed = 0; failed != "" && w.Former != nil {
		w.Former[m.ID] = model.Verdict{Killer: failed}
	}
	w.queue(m.Mutant)
}

// creditMeeting counts a group for its members. One whose code a test no longer reached may have been masked, and goes alone.
func (w *worker) creditMeeting(group []*member, of meetingsOf, plan model.Plan, outcome model.Outcome) {
	for i, m := range group {
		if len(group) > 1 && overlap(w.missed(i, plan.Group[i].Watch, outcome), of[m].tests) {
			w.pushGroupMeeting([]*member{m}, of, plan.Thorough)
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
