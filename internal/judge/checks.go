package judge

import (
	"slices"

	"mutbox/internal/model"
)

// waveSize is how many mutants get their groups together. That bounds the size of a group, the time that packing takes
// and the work that an interrupted run loses. The last wave may be twice as large, since a small one costs more for each member.
const waveSize = 1024

// A member is an undetected mutant on its way through the groups.
type member struct {
	*model.Mutant
	// verdict is what it gets once owed more groups have counted for it.
	verdict model.Verdict
	owed    int
	// runs says that it may run at all, and passedAll that it has passed each test that reaches it, with no other mutant on.
	runs, passedAll bool
	// sociable says that it may share a function with others that are: its own tests have settled all but its side effects.
	sociable bool
}

// watchesGroups reports whether groups show which tests reach their members. They can then stand in for most of a
// mutant's own tests. Tests that fail when they are traced would fail there too.
func (p *Policy) watchesGroups() bool {
	return p.Groups && p.coverage != nil && len(p.coverage.blind) == 0 && !p.AllTests
}

// enlist lets a mutant wait for its groups.
func (p *Policy) enlist(m *model.Mutant, verdict model.Verdict, passedAll bool) {
	p.members[m] = &member{Mutant: m, verdict: verdict, runs: verdict.Status != model.NoCoverage, passedAll: passedAll}
	p.waiting, p.enlisted[lineOf(m)] = append(p.waiting, p.members[m]), append(p.enlisted[lineOf(m)], p.members[m])
	toCome := len(p.Mutants) - len(p.verdicts) - len(p.members)
	if p.watchesGroups() && p.coverage.compared && len(p.waiting) >= waveSize && toCome >= waveSize {
		p.planGroups()
	}
}

// planChecks queues a run of the whole suite, alone or in groups, for each undetected mutant that needs one.
func (p *Policy) planChecks() {
	for _, m := range p.Mutants {
		switch verdict := p.verdicts[m]; {
		case !verdict.Undetected() || verdict.Path == pathIsolated || p.CoveredOnly && verdict.Status == model.NoCoverage:
		case p.VerifySurvivors:
			p.pushAlone(m, true)
		case verdict.Path != pathSwitched || verdict.Check != "":
		case p.coverage == nil || p.coverage.code.Site(m).Exposed:
			p.pushAlone(m, false)
		case !verdict.Whole:
			p.enlist(m, verdict, !verdict.Cached)
		}
	}
	p.planGroups()
}

func (p *Policy) pushAlone(m *model.Mutant, isolate bool) {
	p.push(model.Plain, func(w *worker) { w.judging(m, func() { w.judgePlain(m, isolate) }) })
}

// planGroups puts each waiting mutant into two groups, so that a member which masks it in one is not in the other.
func (p *Policy) planGroups() {
	p.waiting = slices.DeleteFunc(p.waiting, func(m *member) bool { return p.members[m.Mutant] != m })
	for _, m := range p.waiting {
		m.sociable = m.passedAll && p.watchesGroups() && !p.coverage.isShared(m.Mutant, p.coverage.reach(m.Mutant))
	}
	for _, wave := range inWaves(p.waiting) {
		for round, groups := range packTwice(wave) {
			for _, group := range groups {
				for _, m := range group {
					m.owed++
				}
				// A mutant can break the collection of tests that never run, so one of its groups collects those too.
				p.pushGroup(group, round == 0)
			}
		}
	}
	p.waiting = nil
}

// inWaves deals the members out in turn, which spreads those of a crowded function.
func inWaves(members []*member) [][]*member {
	waves := make([][]*member, max(1, len(members)/waveSize))
	for i, m := range members {
		waves[i%len(waves)] = append(waves[i%len(waves)], m)
	}
	return waves
}

func (p *Policy) groupMode() model.Mode {
	if p.watchesGroups() {
		return model.Fresh
	}
	return model.Plain
}

func (p *Policy) pushGroup(group []*member, thorough bool) {
	p.push(p.groupMode(), func(w *worker) { w.checkGroup(group, thorough) })
}

// writtenPlan returns a run of the whole suite with these mutants written into their files. They must not overlap.
func writtenPlan(mode model.Mode, mutants ...*model.Mutant) model.Plan {
	bySource := map[*model.Source][]model.Edit{}
	for _, m := range mutants {
		bySource[m.Source] = append(bySource[m.Source], m.Mutant)
	}
	plan := model.Plan{Mode: mode, Files: map[string][]byte{}}
	for source, edits := range bySource {
		plan.Files[source.Path] = source.Apply(edits...)
	}
	return plan
}

func mutantsOf(group []*member) []*model.Mutant {
	mutants := make([]*model.Mutant, len(group))
	for i, m := range group {
		mutants[i] = m.Mutant
	}
	return mutants
}

// checkGroup runs the whole suite with a group's members applied. It must give the baseline's results. If it does not,
// the members that are to blame leave the group, or else each half is checked again.
func (w *worker) checkGroup(group []*member, thorough bool) {
	// Some may have been judged meanwhile, in their other group.
	group = slices.DeleteFunc(slices.Clone(group), func(m *member) bool { return w.members[m.Mutant] != m })
	if len(group) < 2 {
		for _, m := range group {
			w.judging(m.Mutant, func() { w.checkAlone(m, nil) })
		}
		return
	}
	plan := writtenPlan(w.groupMode(), mutantsOf(group)...)
	if plan.Thorough = thorough; w.watchesGroups() {
		for _, m := range group {
			plan.Group = append(plan.Group, model.Member{Mutant: m.Mutant, Watch: w.watched(m)})
		}
	}
	var outcome model.Outcome
	var culprits []*member
	var tests []int
	lost := w.unlessLost(func() {
		if outcome = w.try(plan); outcome.Kind != model.Passed {
			culprits, tests = w.findCulprits(group, outcome)
		}
	})
	switch {
	case lost == nil && outcome.Kind == model.Passed && w.suite.asInBaseline(outcome.Results):
		w.credit(group, plan, outcome)
	case len(culprits) > 0:
		w.judgeCulprits(culprits, tests)
		w.pushGroup(group, thorough)
	default:
		// No member fails the test alone, so chance may have.
		if test, named := w.suite.index[outcome.Test]; named && w.watchesGroups() {
			w.suite.loads[test] = 0
		}
		w.pushGroup(group[:len(group)/2], thorough)
		w.pushGroup(group[len(group)/2:], thorough)
	}
}

// checkAlone gives a member the whole suite to itself, after any tests that are expected to kill it. That is final.
func (w *worker) checkAlone(m *member, first []int) {
	if w.members[m.Mutant] != m {
		return
	}
	delete(w.members, m.Mutant)
	if !w.watchesGroups() || !m.runs {
		w.judgePlain(m.Mutant, false)
		return
	}
	stages := [][]int{nil}
	if len(first) > 0 {
		stages = [][]int{first, nil}
	}
	if verdict, passed := w.runStages(m.Mutant, w.coverage.reach(m.Mutant), model.Fresh, nil, stages...); passed {
		verdict.Check = checkAlone
		w.record(m.Mutant, verdict)
	}
}

// watched returns the code that tests must still reach in a member's group: its own, or what uses its result if it
// runs at load. It is nil if the member owes no such proof.
func (w *worker) watched(m *member) []model.Span {
	if !m.runs || m.sociable {
		return nil
	}
	reach := w.coverage.reach(m.Mutant)
	if reach.atLoad {
		return reach.Users
	}
	return reach.Runs
}

// credit counts a group that passed for its members. Another member may have turned off the branch that holds one, so
// each test that reaches a member in the baseline, but did not here, must also pass with that member alone.
func (w *worker) credit(group []*member, plan model.Plan, outcome model.Outcome) {
	testsRun := w.suite.countRun(outcome)
	for i, m := range group {
		var missed []int
		if plan.Group != nil {
			missed = w.missed(i, plan.Group[i].Watch, outcome)
		}
		if len(missed) == 0 {
			w.countGroup(m, testsRun)
		} else {
			w.push(model.Fresh, func(w *worker) { w.judging(m.Mutant, func() { w.makeUp(m, missed, testsRun) }) })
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
