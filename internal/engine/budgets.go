package engine

import (
	"cmp"
	"slices"
	"time"

	"mutbox/internal/runner"
	"mutbox/sandbox"
)

const (
	// cpuFloor and wallFloor come on top of the multiplied baseline. Wall time is only the backstop for deadlocks.
	cpuFloor  = time.Second
	wallFloor = 5 * time.Second
	// Tests up to quickTest share one budget, which keeps requests short.
	quickTest = 10 * time.Millisecond
	// wideFixtures is how many of the slowest set-ups one test may have to pay for when it runs alone.
	wideFixtures = 3

	defaultBaselineTimeout = 30 * time.Minute
)

func (r *run) baselineBudgets() *runner.Budgets {
	return &runner.Budgets{Whole: sandbox.Budget{Wall: cmp.Or(r.BaselineTimeout, defaultBaselineTimeout)}}
}

// deriveBudgets takes the time that each part may take from the time that it took in a cold baseline.
func (r *run) deriveBudgets(baseline runner.Outcome) *runner.Budgets {
	if r.Timeout > 0 {
		return &runner.Budgets{Whole: sandbox.Budget{Wall: r.Timeout}}
	}
	scale := func(took time.Duration) time.Duration {
		return time.Duration(r.TimeoutMultiplier * float64(max(took, 0)))
	}
	allow := func(took sandbox.Budget) sandbox.Budget {
		return sandbox.Budget{CPU: cpuFloor + scale(took.CPU), Wall: wallFloor + scale(took.Wall)}
	}
	whole := sandbox.Budget{CPU: baseline.CPU, Wall: baseline.Wall}
	budgets := &runner.Budgets{
		Whole: allow(whole), Test: allow(sandbox.Budget{CPU: quickTest, Wall: quickTest}), Slow: map[string]sandbox.Budget{},
	}
	load := whole
	for _, result := range baseline.Results {
		load.CPU, load.Wall = load.CPU-result.Time.CPU, load.Wall-result.Time.Wall
		if max(result.Time.CPU, result.Time.Wall) > quickTest {
			budgets.Slow[result.Test] = allow(result.Time)
		}
	}
	budgets.Load = allow(load)
	bySetup := slices.SortedFunc(slices.Values(baseline.Results), func(a, b runner.Result) int {
		return cmp.Compare(b.Setup.Wall, a.Setup.Wall)
	})
	for _, result := range bySetup[:min(wideFixtures, len(bySetup))] {
		budgets.Setup.CPU += scale(result.Setup.CPU)
		budgets.Setup.Wall += scale(result.Setup.Wall)
	}
	return budgets
}
