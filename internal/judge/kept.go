package judge

import (
	"cmp"
	"maps"
	"slices"

	"mutbox/internal/model"
)

// After an edit, most of what the last baseline has shown still holds. This file starts from that. Only the tests that are
// new or stale are traced in full and run backwards. The others run in their places if they are quick, or if they share
// state with any test. Whatever turns out otherwise than it was kept is done again the long way.

// A renewal is a kept baseline on its way to being today's.
type renewal struct {
	*model.KeptBaseline
	byID map[string]model.KeptTest
	// known has the traces that still hold, and spare those of their tests that need not run.
	known map[string]model.Trace
	spare map[string]bool
	// strays have run other code than they did, although they are not stale. So they find other state.
	strays map[string]bool
	// programs says that tests of different files share nothing, and wholeFiles that they share only what they leave behind.
	programs, wholeFiles bool
}

func newRenewal(kept *model.KeptBaseline, can model.Abilities) *renewal {
	if kept == nil {
		kept = &model.KeptBaseline{Reorder: true}
	}
	r := &renewal{
		KeptBaseline: kept, byID: map[string]model.KeptTest{}, known: map[string]model.Trace{}, spare: map[string]bool{}, strays: map[string]bool{},
		programs: can.Programs, wholeFiles: can.WholeFiles,
	}
	for _, test := range kept.Tests {
		if r.byID[test.Test] = test; !test.Stale {
			r.known[test.Test] = test.Trace
		}
	}
	if can.Renews && !kept.RunAll {
		r.chooseSpared()
	}
	return r
}

func leavesState(trace model.Trace) bool {
	return len(trace.State)+len(trace.Left) > 0 || len(trace.Written) > len(trace.Undone)
}

func (r *renewal) isShared(probe model.Probe) bool {
	_, found := slices.BinarySearch(r.Shared, probe)
	return found
}

func (r *renewal) sharedAmong(probes []model.Probe) []model.Probe {
	return slices.DeleteFunc(slices.Clone(probes), func(probe model.Probe) bool { return !r.isShared(probe) })
}

// tryTracing runs the traced baseline, or as much of it as is not known. Its outcome must go through borneOut.
func (w *worker) tryTracing() model.Outcome {
	r, plan := w.renewal, tracedBaseline
	var quarantined []string
	if w.suite != nil {
		quarantined = w.suite.skip
	}
	// What a test has left before it was quarantined, any other may miss.
	if slices.ContainsFunc(quarantined, r.isKnown) {
		clear(r.spare)
	}
	if plan.Known, plan.Skip = maps.Clone(r.known), quarantined; r.byFile() {
		plan.Spared, plan.Notes = slices.DeleteFunc(slices.Clone(r.Tests), func(test model.KeptTest) bool { return !r.spare[test.Test] }), r.Notes
	} else {
		plan.Skip = slices.Concat(slices.Sorted(maps.Keys(r.spare)), quarantined)
	}
	return w.try(plan)
}

// borneOut returns an outcome for the whole suite, however little of it had to run. It traces again what is in doubt.
func (w *worker) borneOut(traced model.Outcome) model.Outcome {
	r := w.renewal
	for round := 0; len(r.known) > 0; round, traced = round+1, w.tryTracing() {
		switch {
		case traced.LoadFailed && traced.Kind == model.Failed:
			r.forget()
			return traced
		case traced.Map == nil || !traced.Finished:
			r.forget()
		case r.holds(traced, w.Changes()):
			if r.noteStrays(traced); w.Renews {
				return r.completed(traced)
			}
			return traced
		case round > 1:
			r.forget()
		}
	}
	r.noteStrays(traced)
	return traced
}

func (r *renewal) isKnown(id string) bool {
	_, is := r.known[id]
	return is
}

func (r *renewal) forget() {
	clear(r.known)
	clear(r.spare)
}

// holds reports whether a run bears out all that it has borrowed and left out. If not, the next one will do less of that.
func (r *renewal) holds(outcome model.Outcome, changes *model.Changes) bool {
	holds := true
	// A test that turns out otherwise may mislead any that was left out, unless each file starts afresh.
	isSettled := func(id string) bool {
		return !outcome.Traces[id].Borrowed && (len(r.spare) == 0 || r.wholeFiles && !r.spare[id])
	}
	for _, result := range outcome.Results {
		if kept, isKnown := r.known[result.Test]; isKnown && (r.byID[result.Test].Status != result.Status || !slices.Equal(kept.Probes, outcome.Traces[result.Test].Probes)) {
			delete(r.known, result.Test)
			holds = holds && isSettled(result.Test)
		}
	}
	unsettled := changes == nil || r.losesState(outcome) || r.isReordered(outcome.Tests)
	for id := range r.known {
		if unsettled || changes.Affected[id] {
			delete(r.known, id)
			holds = holds && isSettled(id)
		}
	}
	if holds = holds && !r.missesSpared(outcome); !holds {
		clear(r.spare)
	}
	return holds
}

// losesState reports whether a stale test no longer leaves all that it did. Any other may now do that in its place.
func (r *renewal) losesState(outcome model.Outcome) bool {
	return slices.ContainsFunc(r.Tests, func(test model.KeptTest) bool {
		now := outcome.Traces[test.Test]
		isLost := func(label string) bool {
			return !slices.Contains(now.State, label) && !slices.Contains(now.Left, label)
		}
		return test.Stale && test.Failures == 0 && slices.ContainsFunc(slices.Concat(test.State, test.Left), isLost)
	})
}

// isReordered reports whether the tests of some file have changed places, and so may find other state than they did.
// Some frameworks start their files in no fixed order.
func (r *renewal) isReordered(tests []model.Test) bool {
	places, last := map[string]int{}, map[string]int{}
	for place, test := range r.Tests {
		places[test.Test] = place
	}
	for _, test := range tests {
		if place, was := places[test.ID]; was && place < last[test.File] {
			return true
		} else if was {
			last[test.File] = place
		}
	}
	return false
}

func failedTests(outcome model.Outcome) map[string]bool {
	failed := map[string]bool{}
	for _, result := range outcome.Results {
		if result.Status == model.TestFailed {
			failed[result.Test] = true
		}
	}
	return failed
}

func (r *renewal) noteStrays(outcome model.Outcome) {
	clear(r.strays)
	for id, trace := range outcome.Traces {
		if kept, had := r.byID[id]; had && !kept.Stale && !slices.Equal(kept.Probes, trace.Probes) {
			r.strays[id] = true
		}
	}
}

// completed adds the tests that were left out to an outcome. Those that are known get the times of a plain run,
// unless they have become slower.
func (r *renewal) completed(outcome model.Outcome) model.Outcome {
	ran := map[string]model.Result{}
	for _, result := range outcome.Results {
		ran[result.Test] = result
	}
	traces := map[string]model.Trace{}
	maps.Copy(traces, outcome.Traces)
	outcome.Results, outcome.Traces = nil, traces
	for _, test := range outcome.Tests {
		result, has := ran[test.ID]
		if kept := r.byID[test.ID].Result; r.isKnown(test.ID) {
			if result.Time.Wall > kept.Time.Wall+sharedWork {
				kept.Time, kept.Setup = result.Time, result.Setup
			}
			result, has = kept, true
		}
		if r.spare[test.ID] {
			traces[test.ID] = r.known[test.ID]
		}
		if has {
			outcome.Results = append(outcome.Results, result)
		}
	}
	return outcome
}

// sparesPlainRun reports whether the traced baseline, with the times that were kept, can stand for the plain one.
func (p *Policy) sparesPlainRun() bool {
	return p.Renews && !p.Compiles && len(p.renewal.known) > 0 && p.renewal.Load.Wall > 0
}

// settleKept takes a traced baseline for the plain one, if each test that fails in it is known to fail plainly. It reports whether it could.
func (w *worker) settleKept(traced model.Outcome) (bool, error) {
	r, failed := w.renewal, failedTests(traced)
	if len(r.known) == 0 && !w.Previews || traced.Kind != model.Passed && len(failed) == 0 || 2*len(failed) > len(traced.Tests) || !w.failPlainly(traced) {
		return false, nil
	}
	w.suite = newSuite(traced.Tests)
	for _, result := range traced.Results {
		if runs := cmp.Or(r.byID[result.Test].Failures, 1+countingRuns); failed[result.Test] {
			w.quarantine(model.Quarantine{Test: result.Test, Failures: runs, Runs: runs, Message: result.Message})
		}
	}
	if len(failed) > 0 {
		if traced = w.borneOut(w.tryTracing()); traced.Kind != model.Passed {
			return false, nil
		}
	}
	w.suite.takeResults(traced.Results)
	if err := w.takeCoverage(traced, traced.Traces, nil); err != nil {
		return true, err
	}
	cold := traced
	cold.CPU, cold.Wall, cold.Built = r.Load.CPU, r.Load.Wall, r.Built
	add := func(took model.Budget) { cold.CPU, cold.Wall = cold.CPU+took.CPU, cold.Wall+took.Wall }
	for _, result := range traced.Results {
		// A runner may time only whole programs, which can have become slower since the last plain run.
		if add(result.Time); traced.Traces[result.Test].Program != nil {
			add(traced.Traces[result.Test].Program.Whole)
		}
	}
	w.results, w.load, w.built, w.suite.coldRun = traced.Results, r.Load, r.Built, cold.Wall
	w.budgets = w.deriveBudgets(slower(cold, traced))
	return true, w.announce(traced, len(r.spare))
}

// failPlainly takes the tests that have begun to fail in a traced baseline. It reports whether an edit explains that, and
// whether they fail with the same words each time that they run again, lastly from cold. That spares several runs of the whole suite.
func (w *worker) failPlainly(traced model.Outcome) bool {
	messages := map[string]string{}
	for _, result := range traced.Results {
		if kept, had := w.renewal.byID[result.Test]; result.Status == model.TestFailed && kept.Failures == 0 {
			if messages[result.Test] = result.Message; had && !kept.Stale || w.Previews || !traced.Finished || traced.LoadFailed {
				return false
			}
		}
	}
	tests := slices.DeleteFunc(slices.Clone(traced.Tests), func(test model.Test) bool { _, fails := messages[test.ID]; return !fails })
	for run := 1; run <= countingRuns && len(messages) > 0; run++ {
		plan := model.Plan{Title: "failing tests again", Mode: model.Fresh, Tests: tests, KeepGoing: true, Budgets: w.budgets}
		if run == countingRuns {
			plan.Mode, plan.Within = model.Plain, tests
		}
		outcome := w.try(plan)
		for id, message := range messages {
			if !failsIn(outcome, id) || messageOf(outcome, id) != message {
				return false
			}
		}
	}
	return true
}

// inheritTrust credits each known test with its earlier passes.
func (p *Policy) inheritTrust() {
	for index, test := range p.suite.tests {
		if p.renewal.isKnown(test.ID) {
			kept := p.renewal.byID[test.ID]
			p.suite.passes[index], p.suite.loads[index] = p.suite.passes[index]+kept.Passes, p.suite.loads[index]+kept.Loads
		}
	}
}

// ordersAreAsKept runs the tests that are not known backwards, and reports whether that shows nothing new.
func (w *worker) ordersAreAsKept() bool {
	r, c := w.renewal, w.coverage
	var order, dependent []int
	for _, index := range slices.Backward(w.suite.all()) {
		id := w.suite.tests[index].ID
		if !r.isKnown(id) {
			order = append(order, index)
		} else if r.byID[id].Dependent {
			dependent = append(dependent, index)
		}
	}
	wasDependent := func(test model.KeptTest) bool { return test.Dependent && !r.isKnown(test.Test) }
	if r.Reorder || len(c.blind) > 0 || 2*len(order) > len(w.suite.tests) || slices.ContainsFunc(r.Tests, wasDependent) {
		return false
	}
	// A file that runs whole has only its own order, and needs none of those that were left out.
	if len(order) > 0 && (!r.wholeFiles || len(r.spare) == 0 || len(w.suite.inFileOf(order[0], order)) < len(order)) {
		plan := w.backwards(order)
		plan.Title = "changed tests backwards"
		if outcome := w.try(plan); outcome.Kind != model.Passed || !c.behavesAsKept(order, outcome, r.isShared) {
			return false
		}
	}
	c.settleOrder(r.Shared, dependent)
	return true
}

// behavesAsKept reports whether some tests end as they do in the suite, and differ only in code that is known to be shared.
func (c *coverage) behavesAsKept(tests []int, apart model.Outcome, isShared func(model.Probe) bool) bool {
	statuses := statusesIn(apart)
	onlyIn := func(these, others []model.Probe) bool {
		return slices.ContainsFunc(these, func(probe model.Probe) bool {
			_, inBoth := slices.BinarySearch(others, probe)
			_, atLoad := slices.BinarySearch(c.load, probe)
			return !inBoth && !atLoad && !isShared(probe)
		})
	}
	return !slices.ContainsFunc(tests, func(test int) bool {
		id := c.suite.tests[test].ID
		here, there := allProbes(c.traces[test]), allProbes(apart.Traces[id])
		return statuses[id] != c.suite.status[test] || onlyIn(here, there) || onlyIn(there, here)
	})
}

// keepBaseline hands on what this run has learnt of the suite, if tracing has shown all of it.
func (p *Policy) keepBaseline() {
	c := p.coverage
	if p.Keep == nil || c == nil || !c.compared || len(c.blind) > 0 {
		return
	}
	kept := model.KeptBaseline{Shared: c.shared, Reorder: len(p.modes) < len(p.Modes), Load: p.load, Built: p.built, Notes: c.notes, Tests: make([]model.KeptTest, len(p.suite.tests))}
	for index, test := range p.suite.tests {
		quarantine, isQuarantined := p.suite.quarantined[index]
		kept.Tests[index] = model.KeptTest{Result: model.Result{Test: test.ID}, Trace: c.traces[index], Listed: test, Dependent: slices.Contains(c.dependent, index), Stale: isQuarantined}
		if isQuarantined && quarantine.Failures == quarantine.Runs {
			kept.Tests[index].Failures = quarantine.Failures
		} else if !p.suite.shaky[index] {
			kept.Tests[index].Passes, kept.Tests[index].Loads = min(p.suite.passes[index], trustedPasses), min(p.suite.loads[index], trustedPasses)
		}
	}
	for _, result := range p.results {
		if index, known := p.suite.index[result.Test]; known {
			kept.Tests[index].Result = result
		}
	}
	p.Keep(kept)
}
