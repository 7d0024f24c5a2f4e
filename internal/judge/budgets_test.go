package judge

import (
	"slices"
	"testing"

	"mutbox/internal/model"
)

func TestLoadingGetsLessTimeOnceTheBoxIsWarm(t *testing.T) {
	p := newPolicy(Options{TimeoutMultiplier: 10})
	p.suite, p.budgets = newSuite(nil), p.deriveBudgets(model.Outcome{CPU: 5 * model.Second})
	p.push(model.Fresh, func(w *worker) {
		for _, mode := range []model.Mode{model.Fresh, model.Fresh, model.Plain, model.Fresh} {
			w.try(model.Plan{Mode: mode})
		}
	})
	var budgets []model.Duration
	for _, box := range []int{1, 1, 2, 2} {
		plan, _ := p.Next(0)
		budgets = append(budgets, plan.Budgets.Load.CPU)
		p.Apply(model.Event{Box: box, Outcome: model.Outcome{Kind: model.Passed, CPU: 100 * model.Millisecond}})
	}
	cold, warm := 51*model.Second, 2*model.Second
	if want := []model.Duration{cold, warm, cold, cold}; !slices.Equal(budgets, want) {
		t.Errorf("the budgets were %v, want %v", budgets, want)
	}
}
