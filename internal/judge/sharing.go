package judge

import (
	"maps"
	"slices"

	"mutbox/internal/model"
)

// A fork costs more than most tests, so neighbours get their first tests in one warm process. The runner rewinds that
// process before each step, and ends it if it cannot. It cannot see all state, so a kill there must also pass with the
// mutant off and fail again. Whatever is less clear gets a process of its own.

const (
	// spoilings is how often a test may be in the way of sharing a process before it is kept out of one.
	spoilings = 2
	// A mutant that is slow in a shared process is tried alone, so it can be stopped there far sooner.
	hastyCPUFloor  = 50 * model.Millisecond
	hastyWallFloor = 500 * model.Millisecond
)

// A turn is one mutant's part of a shared process.
type turn struct {
	*model.Mutant
	reach reach
	tests []int
	// isAll says that its first tests are all that reach it, and partial that some of them are kept out of this process.
	isAll, partial bool
	// step is the index of its first step, and confirming the number of those that follow it.
	step, confirming int
}

func (w *worker) canShare(mode model.Mode) bool {
	return mode == model.Warm && slices.Contains(w.modes, mode) && w.Steps && w.watchesGroups() && !w.External && w.Timeout == 0
}

// judgeShared gives mutants their first tests in as few processes as it can, and returns those that need their own.
func (w *worker) judgeShared(batch []*model.Mutant) (alone []*model.Mutant) {
	for len(batch) > 1 && w.canShare(model.Warm) {
		var turns []turn
		var steps []model.Step
		for _, m := range batch {
			t := turn{Mutant: m, reach: w.coverage.reach(m), step: len(steps)}
			t.tests, t.isAll = w.firstTests(m, t.reach, model.Warm)
			all := len(t.tests)
			t.tests = slices.DeleteFunc(slices.Clone(t.tests), func(test int) bool { return w.suite.spoiled[test] >= spoilings })
			if t.partial = len(t.tests) < all; len(t.tests) == 0 {
				alone = append(alone, m)
				continue
			}
			repeats := w.FlakyRuns
			if !slices.ContainsFunc(t.tests, func(test int) bool { return !w.suite.proven(test) }) {
				repeats = 1
			}
			confirming := confirmingSteps(m, true, max(repeats, 1))
			steps, t.confirming = slices.Concat(steps, []model.Step{{Mutant: m, Tests: w.suite.pick(t.tests)}}, confirming), len(confirming)
			turns = append(turns, t)
		}
		if batch = nil; len(turns) == 0 {
			break
		}
		unclear, unserved := w.share(turns, steps)
		alone, batch = append(alone, unclear...), unserved
	}
	return append(alone, batch...)
}

// share runs one process. It returns the mutants whose results are unclear, and those that it did not get to.
func (w *worker) share(turns []turn, steps []model.Step) (unclear, unserved []*model.Mutant) {
	var whole model.Outcome
	started := w.spent
	plan := model.Plan{Mode: model.Warm, Mutant: steps[0].Mutant, Tests: steps[0].Tests, Then: steps[1:], Rewind: true, Budgets: w.hastyBudgets()}
	lost := w.unlessLost(func() { whole = w.try(plan) })
	outcomes := slices.Concat([]model.Outcome{whole}, whole.Then)
	each := (w.spent - started) / model.Duration(len(turns))
	var suspects []int
	for _, t := range turns {
		if lost == nil && t.step >= len(outcomes) {
			unserved = append(unserved, t.Mutant)
			continue
		}
		var first model.Outcome
		if lost == nil {
			first = outcomes[t.step]
			first.Then, first.Called = outcomes[t.step+1:min(len(outcomes), t.step+1+t.confirming)], whole.Called
		}
		killer, named := w.suite.index[first.Test]
		if first.Kind == model.Failed && named && !repeatedInProcess(first, t.confirming) {
			if w.suite.spoiled[killer]++; len(first.Then) > 0 {
				suspects = append(suspects, killer)
			}
		}
		switch {
		case first.Kind == model.Passed && !t.partial:
			w.judging(t.Mutant, func() { w.afterFirstTests(t, model.Warm, &attempt{t.tests, first, false, each}) })
		case first.Kind == model.Failed && named && repeatedInProcess(first, t.confirming):
			w.judging(t.Mutant, func() { w.afterFirstTests(t, model.Warm, &attempt{[]int{killer}, first, true, each}) })
		default:
			unclear = append(unclear, t.Mutant)
		}
	}
	for _, test := range suspects {
		// Its result changed within one process, so it may be flaky. If boxes are lost, its next kill will find out.
		_ = w.unlessLost(func() {
			if tc := w.contextOf(model.Warm, test); tc.repeatable || tc.lastRepeats {
				w.vet(tc, trustedPasses, vettingTime)
			}
		})
	}
	return unclear, unserved
}

// hastyBudgets returns the budgets for a shared process.
func (p *Policy) hastyBudgets() *model.Budgets {
	if p.hasty == nil {
		shorten := func(budget model.Budget) model.Budget {
			return model.Budget{CPU: budget.CPU - cpuFloor + hastyCPUFloor, Wall: budget.Wall - wallFloor + hastyWallFloor}
		}
		hasty := *p.budgets
		hasty.Test, hasty.Slow = shorten(hasty.Test), maps.Clone(hasty.Slow)
		for id, budget := range hasty.Slow {
			hasty.Slow[id] = shorten(budget)
		}
		p.hasty = &hasty
	}
	return p.hasty
}
