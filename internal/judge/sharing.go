package judge

import (
	"maps"
	"slices"

	"mutbox/internal/model"
)

// A fork costs more than most tests, so neighbours get their first tests in one warm process. The runner rewinds that
// process before each step, and ends it if it cannot. It cannot see the state inside libraries, so nothing there is
// final: a failure only names the test to try in a process of its own, and a pass is followed by the groups.

const (
	// spoilings is how often a test may be in the way of sharing a process before it is kept out of one.
	spoilings = 2
	// A mutant that is slow in a shared process is tried alone, so it can be stopped there far sooner.
	hastyCPUFloor  = 50 * model.Millisecond
	hastyWallFloor = 500 * model.Millisecond
)

// A turn is a mutant with its first tests.
type turn struct {
	*model.Mutant
	reach reach
	tests []int
	// isAll says that they are all that reach it, and partial that some were left out because they cannot share a process.
	isAll, partial bool
}

func (p *Policy) canShare(mode model.Mode) bool {
	return mode == model.Warm && slices.Contains(p.modes, mode) && p.Steps && p.watchesGroups() && !p.External && p.Timeout == 0
}

// judgeShared gives mutants their first tests in as few processes as it can, and returns those that need their own.
func (w *worker) judgeShared(batch []*model.Mutant) (alone []*model.Mutant) {
	for len(batch) > 1 && w.canShare(model.Warm) {
		var turns []turn
		for _, m := range batch {
			t := turn{Mutant: m, reach: w.coverage.reach(m)}
			first, isAll := w.firstTests(m, t.reach, model.Warm)
			t.tests = slices.DeleteFunc(slices.Clone(first), func(test int) bool { return w.suite.spoiled[test] >= spoilings })
			if t.isAll, t.partial = isAll, len(t.tests) < len(first); len(t.tests) > 0 {
				turns = append(turns, t)
			} else {
				alone = append(alone, m)
			}
		}
		if len(turns) == 0 {
			return alone
		}
		unclear, unserved := w.share(turns)
		alone, batch = append(alone, unclear...), unserved
	}
	return append(alone, batch...)
}

// seekHints looks in warm processes for the killers of mutants whose functions also run at load. Those mutants need a
// fresh load, which costs far less if it is known which test to run in it.
func (w *worker) seekHints(batch []*model.Mutant) {
	var turns []turn
	for _, m := range batch {
		tests := w.withinTime(w.likeliestFirst(m, w.suite.trusted(w.coverage.reach(m).tests)), w.suite.total/2)
		if len(tests) > 0 {
			turns = append(turns, turn{Mutant: m, tests: tests})
		}
	}
	for len(turns) > 0 && w.canShare(model.Warm) {
		outcomes := w.tryShared(turns)
		for i, outcome := range outcomes {
			if killer, named := w.suite.index[outcome.Test]; named {
				w.hints[turns[i].Mutant] = killer
			}
		}
		turns = turns[len(outcomes):]
	}
	for some := range slices.Chunk(batch, batchSizes[model.Fresh]) {
		w.pushBatch(model.Fresh, some...)
	}
}

// tryShared runs one process, and returns the outcome of each turn that it got to.
func (w *worker) tryShared(turns []turn) []model.Outcome {
	plan := model.Plan{Mode: model.Warm, Mutant: turns[0].Mutant, Tests: w.suite.pick(turns[0].tests), Rewind: true, Budgets: w.hastyBudgets()}
	for _, t := range turns[1:] {
		plan.Then = append(plan.Then, model.Step{Mutant: t.Mutant, Tests: w.suite.pick(t.tests)})
	}
	// If its boxes are lost, each mutant is inconclusive, and meets its own fate alone.
	outcomes := make([]model.Outcome, len(turns))
	_ = w.unlessLost(func() {
		first := w.try(plan)
		outcomes = slices.Concat([]model.Outcome{first}, first.Then[:min(len(first.Then), len(plan.Then))])
	})
	return outcomes
}

// share acts on one process. It returns the mutants whose results are unclear, and those that it did not get to.
func (w *worker) share(turns []turn) (unclear, unserved []*model.Mutant) {
	started := w.spent
	outcomes := w.tryShared(turns)
	each := (w.spent - started) / model.Duration(len(outcomes))
	for i, t := range turns {
		if i >= len(outcomes) {
			unserved = append(unserved, t.Mutant)
			continue
		}
		first := &attempt{tests: t.tests, Outcome: outcomes[i], shared: true, took: each}
		first.Called = outcomes[0].Called
		killer, named := w.suite.index[first.Test]
		failed := first.Kind == model.Failed && named && slices.Contains(t.tests, killer)
		if failed && i == len(outcomes)-1 && i < len(turns)-1 {
			w.suite.spoiled[killer]++
		}
		if failed || first.Kind == model.Passed && !t.partial {
			w.judging(t.Mutant, func() { w.afterFirstTests(t, model.Warm, first) })
		} else {
			unclear = append(unclear, t.Mutant)
		}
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
