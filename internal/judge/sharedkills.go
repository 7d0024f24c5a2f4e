package judge

import (
	"slices"

	"mutbox/internal/model"
)

// The failures that a shared search finds are confirmed in a second shared process, under stricter rules. There each test
// passes with no mutant, fails with it, and passes again. State that the runner cannot rewind can mislead in two ways:
//
//   - Another test leaves it. So the tests come in the suite's order, and each finds only what it could find there too.
//   - It holds a result of the code with no mutant, which then differs from the mutant's. So a test is let in only if it
//     runs just the same code when it comes again.

// forkTime is about what a process of its own costs. A test that takes longer gains nothing from a shared one, where
// it also needs a control.
const forkTime = 15 * model.Millisecond

// A proof is the steps that confirm a failure: a control, and runs in which the killer must fail.
type proof struct {
	*quarry
	killer int
	steps  []model.Step
}

// confirmTogether marks the failures that it can confirm. The others still need a process of their own.
func (w *worker) confirmTogether(failures []*quarry) {
	var proofs []proof
	for _, q := range failures {
		killer, _ := w.killerOf(q)
		_ = w.unlessLost(func() { // alone, it will meet the same loss
			if steps := w.provingSteps(q, killer); steps != nil {
				proofs = append(proofs, proof{q, killer, steps})
			}
		})
	}
	w.proveAll(proofs, 2)
}

// proveAll starts processes for as long as this many proofs are left.
func (w *worker) proveAll(proofs []proof, fewest int) {
	slices.SortStableFunc(proofs, func(a, b proof) int { return a.killer - b.killer })
	for len(proofs) >= fewest && w.canShare(model.Warm) {
		proofs = slices.DeleteFunc(w.prove(proofs), func(p proof) bool { return w.suite.spoils(p.killer) })
	}
}

// provingSteps returns nil for a failure that cannot be confirmed in a shared process, or not more cheaply.
func (w *worker) provingSteps(q *quarry, test int) []model.Step {
	if w.suite.flakeSeen() || w.suite.shaky[test] || w.suite.spoils(test) {
		return nil
	}
	tc := w.contextOf(model.Warm, test)
	if !tc.forgetful || w.suite.proven(test) && w.suite.timeOf(tc.tests) > forkTime {
		return nil
	}
	after := w.withOverwriters(q.Mutant, q.reach, tc, q.last.Outcome)
	if overlap(w.coverage.leavers, after) {
		return nil
	}
	context := w.suite.pick(tc.tests)
	steps := []model.Step{{Tests: context, KeepGoing: true}, {Mutant: q.Mutant, Tests: context, If: model.Passed, KeepGoing: true}}
	if after != nil {
		steps = append(steps, model.Step{Mutant: q.Mutant, Tests: w.suite.pick(after), If: model.Failed, KeepGoing: true})
	}
	for !w.suite.proven(test) && len(steps)-1 < w.FlakyRuns {
		steps = append(steps, model.Step{Mutant: q.Mutant, Tests: context, If: model.Failed, KeepGoing: true})
	}
	return steps
}

// prove runs proofs in one process, and returns those that it did not get to.
func (w *worker) prove(proofs []proof) (unserved []proof) {
	var steps []model.Step
	// Each proof is followed by a control of its killer, which is that of the next proof if it can be.
	closes := func(i int) bool { return i+1 == len(proofs) || proofs[i+1].killer != proofs[i].killer }
	for i, p := range proofs {
		if steps = append(steps, p.steps...); closes(i) {
			steps = append(steps, p.steps[0])
		}
	}
	outcomes, each := w.trySteps(steps)
	for i, p := range proofs {
		if len(outcomes) < len(p.steps) {
			// The first proof has had a process to itself. A later one may have found it spoiled.
			if i > 0 {
				return proofs[i:]
			}
			w.suite.noteSpoiling(p.killer, true)
			return proofs[1:]
		}
		own, id := outcomes[:len(p.steps)], w.suite.tests[p.killer].ID
		outcomes = outcomes[len(own):]
		passesAfter := len(outcomes) > 0 && outcomes[0].Kind == model.Passed
		if len(outcomes) > 0 && closes(i) {
			outcomes = outcomes[1:]
		}
		p.last.refuted = own[1].Kind == model.Passed
		if own[0].Kind == model.Passed && passesAfter && !slices.ContainsFunc(own[1:], func(run model.Outcome) bool { return run.Kind != model.Failed || !failsIn(run, id) }) {
			p.last.confirmed, p.last.Message = true, messageOf(own[1], id)
			p.last.took += each * model.Duration(len(own))
		}
	}
	return nil
}
