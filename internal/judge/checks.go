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
	p.waiting = p.unsettled(p.waiting)
	for _, m := range p.waiting {
		m.sociable = m.passedAll && p.watchesGroups() && !p.coverage.isShared(m.Mutant, p.coverage.reach(m.Mutant))
	}
	for _, wave := range inWaves(p.waiting) {
		// The thorough groups come last. They must pass at one go, so by then the others should have found the kills.
		sets := packTwice(wave)
		for round, groups := range slices.Backward(sets[:]) {
			for _, group := range groups {
				for _, m := range group {
					m.owed++
				}
				// A mutant can break the collection of tests that never run, so one of its groups collects those too.
				p.push(p.groupMode(), p.groupTask(group, round == 0))
			}
		}
	}
	p.waiting = nil
}

// inWaves deals the members out in turn, which spreads those of a crowded function. Those that never run need no
// further group, so they do not count.
func inWaves(members []*member) [][]*member {
	running := slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return !m.runs })
	waves, dealt := make([][]*member, max(1, len(running)/waveSize)), map[bool]int{}
	for _, m := range members {
		wave := &waves[dealt[m.runs]%len(waves)]
		*wave = append(*wave, m)
		dealt[m.runs]++
	}
	return waves
}

func (p *Policy) groupMode() model.Mode {
	if p.watchesGroups() {
		return model.Fresh
	}
	return model.Plain
}

// retryGroup goes ahead of the other groups, since a culprit that is still in it would also fail one of those.
func (p *Policy) retryGroup(group []*member, thorough bool) {
	p.pushFirst(p.groupMode(), p.groupTask(group, thorough))
}

func (p *Policy) groupTask(group []*member, thorough bool) task {
	p.groups.Total++
	return func(w *worker) {
		w.tell(w.groups)
		w.checkGroup(group, thorough)
		w.groups.Done++
		w.tell(w.groups)
	}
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

// checkAlone gives a member the whole suite to itself, which is final. Unless first is nil, those tests come before it,
// since they are expected to kill it. With no tests, loading is.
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
	if first != nil {
		stages = [][]int{first, nil}
	}
	if verdict, passed := w.runStages(m.Mutant, w.coverage.reach(m.Mutant), model.Fresh, nil, stages...); passed {
		verdict.Check = checkAlone
		w.record(m.Mutant, verdict)
	}
}
