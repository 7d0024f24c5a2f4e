package judge

import (
	"slices"

	"mutbox/internal/model"
)

// A replay looks for a former kill where it was: in its test, after those that may prepare the ground for that. If the
// kill recurs there, the test's context need not be found again, which costs more than the kill.

// replayOf returns the tests of a mutant's replay, or nil if it gets none.
func (p *Policy) replayOf(m *model.Mutant, reach reach) []int {
	former := p.formerFailure(m)
	if former.Kind != model.Failed || !p.canShare(model.Warm) || !p.coverage.compared || reach.Exposed || reach.Unswitchable || p.replayed[m] {
		return nil
	}
	// A test that needs others may fail without them just as it does with a mutant in what they set up.
	killer := p.suite.index[former.Test]
	if slices.Contains(p.coverage.dependent, killer) || !reach.atLoad && !holds(reach.tests, killer) {
		return nil
	}
	if tests := p.withOverwriters(m, reach, &testContext{tests: []int{killer}}, model.Outcome{}); tests != nil {
		return tests
	}
	return []int{killer}
}

func (p *Policy) pushReplays(mutants []*model.Mutant) {
	var warm []*model.Mutant
	for _, m := range mutants {
		// A slow test gains nothing from a shared process, where it also needs a control.
		if reach := p.coverage.reach(m); reach.atLoad || p.suite.timeOf(p.replayOf(m, reach)) > forkTime {
			mode := p.fastestMode(reach)
			p.push(mode, func(w *worker) { w.judging(m, func() { w.replayAlone(m, mode) }) })
		} else {
			warm = append(warm, m)
		}
	}
	for batch := range slices.Chunk(warm, batchSizes[model.Warm]) {
		p.push(model.Warm, func(w *worker) { w.replayTogether(batch) })
	}
}

func (w *worker) replayAlone(m *model.Mutant, mode model.Mode) {
	var outcome model.Outcome
	started := w.spent
	if tests := w.replayOf(m, w.coverage.reach(m)); tests != nil {
		outcome = w.try(model.Plan{Mode: mode, Mutant: m, Tests: w.suite.pick(tests), KeepGoing: true})
	}
	if !w.recordIfRecurring(m, outcome, w.spent-started) {
		w.queueReplayed(m)
	}
}

// replayTogether shares a process, and so needs the controls of sharedkills.go.
func (w *worker) replayTogether(batch []*model.Mutant) {
	var proofs []proof
	quarries := w.quarries(batch)
	for _, q := range quarries {
		tests := w.replayOf(q.Mutant, q.reach)
		if q.last = new(attempt); tests == nil || slices.ContainsFunc(tests, w.suite.spoils) || overlap(w.coverage.leavers, tests) {
			continue
		}
		killer := tests[len(tests)-1]
		control := model.Step{Tests: w.suite.pick([]int{killer}), KeepGoing: true}
		proofs = append(proofs, proof{q, killer, []model.Step{control, {Mutant: q.Mutant, Tests: w.suite.pick(tests), If: model.Passed, KeepGoing: true, Inherits: true}}})
	}
	w.proveAll(proofs, 1)
	var rest []*model.Mutant
	for _, q := range quarries {
		failure := model.Outcome{Kind: model.Failed, Test: w.formerFailure(q.Mutant).Test, Message: q.last.Message}
		if !q.last.confirmed || !w.recordIfRecurring(q.Mutant, failure, q.last.took) {
			rest = append(rest, q.Mutant)
		}
	}
	w.queueReplayed(rest...)
}

// recordIfRecurring gives a mutant its former kill, if a run that went on after each failure has shown that again.
func (w *worker) recordIfRecurring(m *model.Mutant, outcome model.Outcome, took model.Duration) bool {
	killer := w.formerFailure(m).Test
	if outcome.Kind != model.Failed || !failsIn(outcome, killer) {
		return false
	}
	if outcome.Test, outcome.Message = killer, messageOf(outcome, killer); !w.recurs(m, outcome) {
		return false
	}
	kill := verdictOf(outcome, pathSwitched)
	kill.TestsRun, kill.Milliseconds, kill.Repeated = w.suite.countRun(outcome), float64(took.Microseconds())/1000, true
	w.killers.learn(m, w.suite.index[killer])
	w.record(m, kill)
	return true
}

// queueReplayed sends mutants on the usual way.
func (p *Policy) queueReplayed(mutants ...*model.Mutant) {
	for _, m := range mutants {
		p.replayed[m] = true
	}
	p.queue(mutants...)
}
