package judge

import (
	"cmp"
	"maps"
	"slices"

	"mutbox/internal/model"
)

const (
	// cpuFloor and wallFloor come on top of the multiplied baseline. Wall time is only the backstop for deadlocks.
	cpuFloor  = model.Second
	wallFloor = 5 * model.Second
	// Tests up to quickTest share one budget, which keeps requests short.
	quickTest = 10 * model.Millisecond
	// wideFixtures is how many of the slowest set-ups one test may have to pay for when it runs alone.
	wideFixtures = 3

	// tracingFactor allows for a test that spends its time in small functions, each of whose calls tracing follows.
	tracingFactor = 10

	// buildFloor is generous, since the baseline's build may have had nothing to do.
	buildFloor = 60 * model.Second
)

// deriveBudgets takes the time that each part may take from the time that it took in a cold baseline.
func (p *Policy) deriveBudgets(baseline model.Outcome) *model.Budgets {
	build := model.Budget{CPU: buildFloor + p.scale(baseline.Built.CPU), Wall: buildFloor + p.scale(baseline.Built.Wall)}
	if p.Timeout > 0 {
		return &model.Budgets{Whole: model.Budget{Wall: p.Timeout}, Build: build}
	}
	whole := model.Budget{CPU: baseline.CPU, Wall: baseline.Wall}
	budgets := &model.Budgets{
		Allow: p.allow, Build: build, Whole: p.allow(whole), Test: p.allow(model.Budget{CPU: quickTest, Wall: quickTest}), Slow: map[string]model.Budget{},
	}
	load := outsideTests(baseline)
	for _, result := range baseline.Results {
		if max(result.Time.CPU, result.Time.Wall) > quickTest {
			budgets.Slow[result.Test] = p.allow(result.Time)
		}
	}
	budgets.Load, p.coldLoad = p.allow(load), load.CPU
	bySetup := slices.SortedFunc(slices.Values(baseline.Results), func(a, b model.Result) int {
		return cmp.Compare(b.Setup.Wall, a.Setup.Wall)
	})
	for _, result := range bySetup[:min(wideFixtures, len(bySetup))] {
		budgets.Setup.CPU += p.scale(result.Setup.CPU)
		budgets.Setup.Wall += p.scale(result.Setup.Wall)
	}
	return budgets
}

func (p *Policy) scale(took model.Duration) model.Duration {
	return model.Duration(p.TimeoutMultiplier * float64(max(took, 0)))
}

func (p *Policy) allow(took model.Budget) model.Budget {
	return model.Budget{CPU: cpuFloor + p.scale(took.CPU), Wall: wallFloor + p.scale(took.Wall)}
}

// tracedBudgets returns the budgets for a run with no mutant that shows what its tests reach.
func (p *Policy) tracedBudgets() *model.Budgets {
	if p.Timeout > 0 {
		return p.budgets
	}
	lengthen := func(budget model.Budget) model.Budget {
		return model.Budget{CPU: cpuFloor + tracingFactor*(budget.CPU-cpuFloor), Wall: wallFloor + tracingFactor*(budget.Wall-wallFloor)}
	}
	traced := p.budgetsWithTests(lengthen)
	traced.Whole = lengthen(traced.Whole)
	return traced
}

// budgetsWithTests returns a copy of the budgets in which that of each test is changed.
func (p *Policy) budgetsWithTests(change func(model.Budget) model.Budget) *model.Budgets {
	changed := *p.budgets
	changed.Test, changed.Slow = change(changed.Test), maps.Clone(changed.Slow)
	for id, budget := range changed.Slow {
		changed.Slow[id] = change(budget)
	}
	return &changed
}

// budgetsHere returns the budgets for a switched plan in this worker's box. The baseline also had to fill the box's
// caches, so a later run of the whole suite gives a tighter limit for loading.
func (w *worker) budgetsHere() *model.Budgets {
	if w.loadHere == 0 || w.loadHere >= w.budgets.Load.CPU {
		return w.budgets
	}
	closer := *w.budgets
	closer.Load.CPU = w.loadHere
	return &closer
}
