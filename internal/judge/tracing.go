package judge

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"mutbox/internal/model"
)

// tracedRuns is how often the traced baseline may run in order to tell a flake from a test that the switch breaks.
const tracedRuns = 4

// learnCoverage checks that the suite passes with the switch in place, and learns what each test reaches.
// If it does not pass, the run goes on by the plain path.
func (w *worker) learnCoverage(ctx context.Context, traced model.Outcome, budgets *model.Budgets) error {
	traces := map[string]model.Trace{}
	failures := tally{}
	// The first run included tests that are now quarantined, and they may have filled a memo for the others.
	for runs, current := 1, len(w.suite.quarantinedIDs()) == 0; ; runs, current = runs+1, true {
		maps.Copy(traces, traced.Traces)
		failures.add(traced)
		if err := w.quarantineFlakes(failures); err != nil {
			return err
		}
		if current && traced.Kind == model.Passed || runs == tracedRuns || traced.Kind == model.Inconclusive {
			break
		}
		var err error
		if traced, err = w.try(ctx, tracedBaseline); err != nil {
			return err
		}
	}
	blind, usable, err := w.blindTests(ctx, traced, failures)
	if err != nil {
		return err
	}
	if !usable {
		// The test that failed may only be very flaky.
		w.modes, w.RepeatPlain = nil, w.RepeatPlain || traced.Test != ""
		why := cmp.Or(traced.Message, traced.Reason, "they give other outcomes")
		if traced.Test != "" {
			why = w.nameOf(traced.Test) + ": " + why
		}
		w.Observer.Notice("the tests pass plainly but not with the switch in place (" + why + "), so every mutant takes the slower plain path")
		return nil
	}
	if err := traced.Map.Refusal(); err != nil {
		return err
	}
	w.coverage = newCoverage(w.suite, traced.Map, traced.Load, traces, blind)
	w.ranking = newRanking(w.coverage)
	return w.compareOrders(ctx, budgets)
}

// quarantineFlakes quarantines the tests that have both failed and passed.
func (w *worker) quarantineFlakes(failures tally) error {
	for _, id := range failures.failing() {
		if count := failures[id]; count.Failures < count.Runs {
			if err := w.quarantine(count); err != nil {
				return err
			}
		}
	}
	return nil
}

// blindTests returns the tests that fail only while they are traced, so that what they reach is unknown.
func (w *worker) blindTests(ctx context.Context, traced model.Outcome, failures tally) (blind []int, usable bool, err error) {
	if traced.Map == nil {
		return nil, false, nil
	}
	if traced.Kind == model.Passed && w.suite.asInBaseline(traced.Results) {
		return nil, true, nil
	}
	untraced, err := w.control(ctx, model.Trial{Mode: model.Fresh}, retries)
	if err != nil || untraced.Kind != model.Passed || !w.suite.asInBaseline(untraced.Results) {
		return nil, false, err
	}
	for _, result := range traced.Results {
		if index, known := w.suite.index[result.Test]; known && (failures[result.Test].Failures > 0 || result.Status != w.suite.status[index]) {
			blind = append(blind, index)
		}
	}
	return w.suite.trusted(blind), true, nil
}

// compareOrders runs the suite backwards. Code that different tests reach in that order holds shared state, and a test
// that fails in that order depends on the ones before it.
func (w *worker) compareOrders(ctx context.Context, budgets *model.Budgets) error {
	failures := tally{}
	for runs := 1; ; runs++ {
		order := w.suite.upTo(len(w.suite.tests) - 1)
		slices.Reverse(order)
		trial := model.Trial{Mode: w.modes[0], Tests: w.suite.pick(order), KeepGoing: true, Trace: true, Budgets: budgets}
		backwards, err := w.try(ctx, trial)
		if err != nil {
			return err
		}
		if backwards.Kind != model.Passed && runs == 1 && len(w.modes) > 1 {
			fit, err := w.modeFits(ctx, budgets)
			if err != nil {
				return err
			}
			if !fit {
				runs--
				continue
			}
		}
		failures.add(backwards)
		if err := w.quarantineFlakes(failures); err != nil {
			return err
		}
		if backwards.Kind == model.Passed || runs > 1 {
			w.coverage.compare(backwards)
			return nil
		}
	}
}

// modeFits checks that the suite, in its own order, passes in the fastest mode. If not, that mode is given up.
func (w *worker) modeFits(ctx context.Context, budgets *model.Budgets) (bool, error) {
	failures := tally{}
	var outcome model.Outcome
	for range tracedRuns {
		var err error
		if outcome, err = w.try(ctx, model.Trial{Mode: w.modes[0], KeepGoing: true, Budgets: budgets}); err != nil {
			return false, err
		}
		failures.add(outcome)
		if err := w.quarantineFlakes(failures); err != nil || outcome.Kind == model.Passed {
			return true, err
		}
		if outcome.Kind == model.Inconclusive {
			break
		}
	}
	w.modes = w.modes[1:]
	w.Observer.Notice("the tests cannot share one loaded process (" + cmp.Or(outcome.Message, outcome.Reason) + "), so each mutant loads the project anew")
	return false, nil
}
