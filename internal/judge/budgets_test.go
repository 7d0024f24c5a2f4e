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

func TestATestThatIsSlowUnderTracingKeepsItsKills(t *testing.T) {
	for _, factor := range []model.Duration{20, 1000} {
		s, timeouts := crowded(0, 3, "a", "b"), 0
		s.mutants[0].harms = []int{1}
		s.observe = func(plan model.Plan, event *model.Event) {
			if plan.Trace && !plan.Describe && slices.Contains(plan.Tests, s.tests[1].Test) && plan.Budgets.Slow["t1"].Wall < wallFloor+factor*s.testTime {
				event.Outcome, timeouts = model.Outcome{Kind: model.TimedOut, Test: "t1"}, timeouts+1
			}
		}
		if expectTruth(t, s, s.options(1)); factor == 20 && timeouts > 0 {
			t.Errorf("%d traced runs had too little time", timeouts)
		}
	}
}
