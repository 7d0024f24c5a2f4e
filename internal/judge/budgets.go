package judge

import (
	"cmp"
	"slices"
	"time"

	"mutbox/internal/model"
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

	// buildFloor is generous, since the baseline's build may have had nothing to do.
	buildFloor = time.Minute
)

// deriveBudgets takes the time that each part may take from the time that it took in a cold baseline.
func (r *run) deriveBudgets(baseline model.Outcome) *model.Budgets {
	build := sandbox.Budget{CPU: buildFloor + r.scale(baseline.Built.CPU), Wall: buildFloor + r.scale(baseline.Built.Wall)}
	if r.Timeout > 0 {
		return &model.Budgets{Whole: sandbox.Budget{Wall: r.Timeout}, Build: build}
	}
	whole := sandbox.Budget{CPU: baseline.CPU, Wall: baseline.Wall}
	budgets := &model.Budgets{
		Allow: r.allow, Build: build, Whole: r.allow(whole), Test: r.allow(sandbox.Budget{CPU: quickTest, Wall: quickTest}), Slow: map[string]sandbox.Budget{},
	}
	load := whole
	for _, result := range baseline.Results {
		load.CPU, load.Wall = load.CPU-result.Time.CPU, load.Wall-result.Time.Wall
		if max(result.Time.CPU, result.Time.Wall) > quickTest {
			budgets.Slow[result.Test] = r.allow(result.Time)
		}
	}
	budgets.Load = r.allow(load)
	bySetup := slices.SortedFunc(slices.Values(baseline.Results), func(a, b model.Result) int {
		return cmp.Compare(b.Setup.Wall, a.Setup.Wall)
	})
	for _, result := range bySetup[:min(wideFixtures, len(bySetup))] {
		budgets.Setup.CPU += r.scale(result.Setup.CPU)
		budgets.Setup.Wall += r.scale(result.Setup.Wall)
	}
	return budgets
}

func (r *run) scale(took time.Duration) time.Duration {
	return time.Duration(r.TimeoutMultiplier * float64(max(took, 0)))
}

func (r *run) allow(took sandbox.Budget) sandbox.Budget {
	return sandbox.Budget{CPU: cpuFloor + r.scale(took.CPU), Wall: wallFloor + r.scale(took.Wall)}
}

// budgetsHere returns the budgets for a switched trial in this worker's box. The baseline also had to fill the box's
// caches, so a later run of the whole suite gives a tighter limit for loading.
func (w *worker) budgetsHere() *model.Budgets {
	if w.loadHere == 0 || w.loadHere >= w.budgets.Load.CPU {
		return w.budgets
	}
	closer := *w.budgets
	closer.Load.CPU = w.loadHere
	return &closer
}
