package judge

import (
	"slices"

	"mutbox/internal/model"
)

// A fork costs more than most tests, so neighbours get their first tests in one warm process. The runner rewinds that
// process before each step, and ends it if it cannot. It cannot see the state inside libraries, so nothing there is
// final: a failure only names the test to confirm (sharedkills.go), and a pass is followed by the groups.

const (
	// spoilings is how often in a row a test may end a shared process before it is kept out of one.
	spoilings = 2
	// A search has a control after each mutant at first. Each calmControls that pass in a row put them one mutant further apart.
	calmControls  = 4
	widestSpacing = 12
	// A mutant that is slow in a shared process is tried alone, so it can be stopped there far sooner.
	hastyCPUFloor  = 50 * model.Millisecond
	hastyWallFloor = 500 * model.Millisecond
)

func (p *Policy) canShare(mode model.Mode) bool {
	return mode == model.Warm && slices.Contains(p.modes, mode) && p.Steps && p.watchesGroups() && !p.External && p.Timeout == 0
}

// judgeShared searches for the killers of a batch in shared processes, and returns the mutants that need their own.
func (w *worker) judgeShared(batch []*model.Mutant) (alone []*model.Mutant) {
	sendOn := func(q *quarry) {
		t := turn{Mutant: q.Mutant, reach: q.reach, isAll: len(q.left) == 0}
		w.judging(q.Mutant, func() { w.afterFirstTests(t, model.Warm, q.last) })
	}
	others := w.search(w.quarries(batch), w.killYields, func(failures []*quarry) {
		w.confirmTogether(failures)
		for _, q := range failures {
			sendOn(q)
		}
	})
	for _, q := range others {
		if q.last != nil && q.last.Kind == model.Passed {
			w.trySpoilers(q, sendOn)
		} else {
			w.takeHint(q)
			alone = append(alone, q.Mutant)
		}
	}
	return alone
}

// trySpoilers gives a mutant that has passed its search the likeliest of the tests that were kept out of it, for as
// long as those find enough kills. It then sends the mutant on.
func (w *worker) trySpoilers(q *quarry, sendOn func(*quarry)) {
	spoilers := slices.DeleteFunc(slices.Clone(w.suite.trusted(q.left)), func(test int) bool { return !w.suite.spoils(test) })
	// A mutant that has few other tests is the likeliest to need these, so such mutants have their own count.
	isMost, started := 2*len(spoilers) > len(q.reach.tests), w.spent
	if len(spoilers) == 0 || !w.canShare(model.Warm) || !w.pays(w.spoilerYields[isMost]) {
		sendOn(q)
		return
	}
	tests := w.withinTime(w.likeliestFirst(q.Mutant, spoilers), firstTime)
	_ = w.unlessLost(func() { // its groups will meet the same loss
		q.note(w.attempt(w.switchedPlan(q.Mutant, model.Warm, tests), tests))
	})
	sendOn(q)
	gain := w.spoilerYields[isMost]
	if gain.spent += w.spent - started; w.verdicts[q.Mutant].Detected() {
		gain.kills++
	}
	w.spoilerYields[isMost] = gain
}

// trySteps runs one process, which is rewound before each step. It returns the outcome of each step that it got to,
// and the time that one took on average.
func (w *worker) trySteps(steps []model.Step) (outcomes []model.Outcome, each model.Duration) {
	plan := model.Plan{Mode: model.Warm, Mutant: steps[0].Mutant, Tests: steps[0].Tests, Then: steps[1:], Rewind: true, Budgets: w.hastyBudgets()}
	started := w.spent
	// If its boxes are lost, each mutant is inconclusive, and meets its own fate alone.
	outcomes = make([]model.Outcome, len(steps))
	_ = w.unlessLost(func() {
		first := w.try(plan)
		outcomes = slices.Concat([]model.Outcome{first}, first.Then[:min(len(first.Then), len(plan.Then))])
	})
	return outcomes, (w.spent - started) / model.Duration(len(outcomes))
}

// noteSpoiling records whether a shared process ended early after a test.
func (s *suite) noteSpoiling(test int, ended bool) {
	if s.spoiled[test]++; !ended {
		s.spoiled[test] = 0
	}
}

func (s *suite) spoils(test int) bool { return s.spoiled[test] >= spoilings }

// controlSpacing returns how many mutants of a search share one control. A spoiled process may name a wrong
// killer meanwhile, but each failure is then confirmed between two controls of its own.
func (s *suite) controlSpacing() int { return min(1+s.calm/calmControls, widestSpacing) }

// hastyBudgets returns the budgets for a shared process.
func (p *Policy) hastyBudgets() *model.Budgets {
	if p.hasty == nil {
		shorten := func(budget model.Budget) model.Budget {
			return model.Budget{CPU: budget.CPU - cpuFloor + hastyCPUFloor, Wall: budget.Wall - wallFloor + hastyWallFloor}
		}
		p.hasty = p.budgetsWithTests(shorten)
	}
	return p.hasty
}
