package judge

import (
	"cmp"
	"maps"
	"slices"

	"mutbox/internal/model"
)

// tracedRuns is how often the traced baseline may run in order to tell a flake from a test that the switch breaks.
const tracedRuns = 4

// learnCoverage checks that the suite passes with the switch in place, and learns what each test reaches.
// If it does not pass, the run goes on by the plain path.
func (w *worker) learnCoverage(traced model.Outcome) error {
	traces := map[string]model.Trace{}
	failures := tally{}
	// The first run included tests that are now quarantined, and they may have filled a memo for the others.
	for runs, current := 1, len(w.suite.skip) == 0; ; runs, current = runs+1, true {
		traced = w.borneOut(traced)
		maps.Copy(traces, traced.Traces)
		failures.add(traced)
		w.quarantineFlakes(failures)
		if current && traced.Kind == model.Passed || runs == tracedRuns || traced.Kind == model.Inconclusive {
			break
		}
		traced = w.tryTracing()
	}
	blind, usable := w.blindTests(traced, failures)
	if !usable {
		w.modes = nil
		why := cmp.Or(traced.Message, traced.Reason, w.suite.differenceIn(traced))
		if traced.Test != "" {
			why = w.nameOf(traced.Test) + ": " + why
		}
		w.tell(Notice("the tests pass plainly but not with the switch in place (" + why + "), so every mutant takes the slower plain path"))
		return nil
	}
	return w.takeCoverage(traced, traces, blind)
}

// differenceIn says how a run that has passed differs from the baseline.
func (s *suite) differenceIn(outcome model.Outcome) string {
	for _, test := range outcome.Tests {
		if _, known := s.index[test.ID]; !known {
			return "their names change from run to run, and one is now " + test.Name
		}
	}
	return "they give other outcomes"
}

func (w *worker) takeCoverage(traced model.Outcome, traces map[string]model.Trace, blind []int) error {
	if err := traced.Map.Refusal(); err != nil {
		return err
	}
	// A framework may not time its tests, where a runner that starts each by itself can.
	if w.suite.total == 0 {
		w.suite.takeTimes(traced.Results)
	}
	w.coverage = newCoverage(w.suite, traced.Map, traced.Load, traces, blind)
	w.coverage.programs, w.coverage.notes = w.Programs, traced.Notes
	w.ranking = newRanking(w.coverage)
	w.inheritTrust()
	return nil
}

// blindTests returns the tests that fail only while they are traced, so that what they reach is unknown.
func (w *worker) blindTests(traced model.Outcome, failures tally) (blind []int, usable bool) {
	if traced.Map == nil {
		return nil, false
	}
	if traced.Kind == model.Passed && w.suite.asInBaseline(traced.Results) {
		return nil, true
	}
	untraced := w.control(model.Plan{Title: "tests without tracing", Mode: model.Fresh}, retries)
	if untraced.Kind != model.Passed || !w.suite.asInBaseline(untraced.Results) {
		return nil, false
	}
	for _, result := range traced.Results {
		if index, known := w.suite.index[result.Test]; known && (failures[result.Test].Failures > 0 || result.Status != w.suite.status[index]) {
			blind = append(blind, index)
		}
	}
	return w.suite.trusted(blind), true
}

// compareOrders runs the suite backwards. Code that different tests reach in that order holds shared state, and a test
// that fails in that order depends on the ones before it.
func (w *worker) compareOrders() {
	if !w.ordersAreAsKept() {
		w.runBackwards()
	}
	for _, waited := range w.afterCompare {
		waited()
	}
}

func (w *worker) backwards(order []int) model.Plan {
	return model.Plan{Title: "tests backwards", Mode: w.modes[0], Tests: w.suite.pick(order), KeepGoing: true, Trace: true, Budgets: w.tracedBudgets()}
}

func (w *worker) runBackwards() {
	failures := tally{}
	// What was kept still holds for the files that the baseline has left out.
	isSpared := func(test int) bool { return w.renewal.byFile() && w.renewal.spare[w.suite.tests[test].ID] }
	for runs := 1; ; runs++ {
		order := slices.DeleteFunc(w.suite.all(), isSpared)
		slices.Reverse(order)
		backwards := w.try(w.backwards(order))
		if backwards.Kind != model.Passed && runs == 1 && len(w.modes) > 1 && !w.modeFits() {
			runs--
			continue
		}
		failures.add(backwards)
		w.quarantineFlakes(failures)
		if backwards.Kind == model.Passed || runs > 1 {
			shared, dependent := w.coverage.compare(order, backwards)
			for _, test := range slices.DeleteFunc(w.suite.all(), func(test int) bool { return !isSpared(test) }) {
				kept := w.renewal.byID[w.suite.tests[test].ID]
				if shared = append(shared, w.renewal.sharedAmong(kept.Probes)...); kept.Dependent {
					dependent = append(dependent, test)
				}
			}
			w.coverage.settleOrder(shared, dependent)
			return
		}
	}
}

// modeFits checks that the suite, in its own order, passes in the fastest mode. If not, that mode is given up.
func (w *worker) modeFits() bool {
	failures := tally{}
	var outcome model.Outcome
	for range tracedRuns {
		outcome = w.try(model.Plan{Title: "tests in a warm process", Mode: w.modes[0], KeepGoing: true, Budgets: w.budgets})
		failures.add(outcome)
		if w.quarantineFlakes(failures); outcome.Kind == model.Passed {
			return true
		}
		if outcome.Kind == model.Inconclusive {
			break
		}
	}
	w.modes = w.modes[1:]
	w.tell(Notice("the tests cannot share one loaded process (" + cmp.Or(outcome.Message, outcome.Reason) + "), so each mutant loads the project anew"))
	for _, m := range w.earlyKills {
		if w.verdicts[m].Detected() {
			w.withdraw(m)
		}
	}
	return false
}

func (s *suite) takeTimes(results []model.Result) {
	for _, result := range results {
		if index, known := s.index[result.Test]; known {
			s.cost[index], s.total = result.Time.Wall, s.total+result.Time.Wall
		}
	}
}
