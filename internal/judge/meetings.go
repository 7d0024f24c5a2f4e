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
	var groups [][]*member
	of, counts, size := meetingsOf{}, attendance(meetings), max(leastGroups(len(meetings)), 1)
	// A test is rare if most groups would not run it anyway.
	isCommon := func(test int) bool { return counts[test] >= min(size, len(meetings)/2) }
	// share is about what one more member adds to the time of all groups.
	share := (p.loadTime() + p.suite.timeOf(slices.DeleteFunc(slices.Collect(maps.Keys(counts)), func(test int) bool { return !isCommon(test) }))) / model.Duration(size)
	for _, m := range meetings {
		inGroups := share
		if len(m.edited) > 0 {
			inGroups += p.blameTime() / killShare
		}
		took, joining := p.suite.timeOf(m.tests), &member{Mutant: m.Mutant, verdict: m.verdict, runs: true}
		switch of[joining] = m; {
		case !p.watchesGroups() || !p.coverage.reach(m.Mutant).atLoad && forkTime+took <= inGroups:
			p.pushMeeting(m)
		case p.suite.timeOf(slices.DeleteFunc(slices.Clone(m.tests), isCommon)) > p.loadTime():
			// Its rare tests would run in both of its groups.
			groups = append(groups, []*member{joining})
		default:
			members = append(members, joining)
		}
	}
	groups = append(groups, packInPairs(members)...)
	for _, group := range groups {
		for _, m := range group {
			m.owed++
		}
	}
	for _, group := range groups {
		if m := group[0]; len(group) == 1 && m.owed == 1 && !p.coverage.reach(m.Mutant).atLoad {
			p.pushMeeting(of[m])
		} else {
			p.pushGroupMeeting(group, of)
		}
	}
}

// attendance counts the meetings that have each test.
func attendance(meetings []meeting) map[int]int {
	counts := map[int]int{}
	for _, m := range meetings {
		for _, test := range m.tests {
			counts[test]++
		}
	}
	return counts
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
func (p *Policy) pushGroupMeeting(group []*member, of meetingsOf) {
	// One that owes nothing has been sent on from its other group.
	owing := func() []*member {
		return slices.DeleteFunc(slices.Clone(group), func(m *member) bool { return m.owed <= 0 })
	}
	p.push(model.Fresh, func(w *worker) {
		if group = owing(); len(group) == 0 {
			return
		}
		plan, tests := w.meetingPlan(group, of)
		var outcome model.Outcome
		var culprits []*member
		_ = w.unlessLost(func() { // that is no pass, and alone each will meet its own fate
			// Each member has passed the unedited tests before, so those are likely to fail by two together, which halving parts.
			if outcome = w.try(plan); outcome.Kind == model.Failed && len(group) > 1 && w.isEdited(outcome.Test, group, of) {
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
			w.pushGroupMeeting(group, of)
		default:
			w.pushGroupMeeting(group[:len(group)/2], of)
			w.pushGroupMeeting(group[len(group)/2:], of)
		}
	})
}

func (p *Policy) isEdited(id string, group []*member, of meetingsOf) bool {
	test, named := p.suite.index[id]
	return named && slices.ContainsFunc(group, func(m *member) bool { return holds(of[m].edited, test) })
}

// meetingPlan also returns the plan's tests. A mutant can give an edited test further cases, which no list names, so the
// run collects the files of those tests whole, and leaves out the tests that it knows and does not need.
func (p *Policy) meetingPlan(group []*member, of meetingsOf) (plan model.Plan, tests []int) {
	var edited []int
	plan = writtenPlan(model.Fresh, mutantsOf(group)...)
	for _, m := range group {
		tests, edited = append(tests, of[m].tests...), append(edited, of[m].edited...)
		plan.Group = append(plan.Group, model.Member{Mutant: m.Mutant, Watch: p.watched(m)})
	}
	tests = p.suite.trusted(slices.Compact(slices.Sorted(slices.Values(tests))))
	if plan.Thorough = len(edited) > 0; plan.Thorough {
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
			w.pushGroupMeeting([]*member{m}, of)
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
