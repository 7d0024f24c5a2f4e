package judge

import (
	"slices"

	"mutbox/internal/model"
)

// Where each repeat of a kill costs a run from cold or a new load of the project, kills are not repeated as they come.
// By the end of a long run most tests have passed often enough to be trusted. This file deals with the kills of the others.

// passesOf returns how often a kill's test has passed, or the whole command if it names none.
func (p *Policy) passesOf(kill model.Verdict) int {
	test, named := p.suite.index[kill.Killer]
	switch {
	case !named:
		return p.suite.commandPasses
	case p.suite.shaky[test]:
		return 0
	case kill.Path == pathSwitched:
		return p.suite.loads[test]
	}
	return p.suite.passes[test]
}

// planVouching queues the runs which show that the unrepeated kills were no flakes. It either repeats each kill, or
// runs the suite with no mutant until their tests are trusted, whichever is quicker.
func (p *Policy) planVouching() {
	kills := p.kills(func(kill model.Verdict) bool { return !kill.Repeated && p.passesOf(kill) < trustedPasses })
	if len(kills) == 0 || p.FlakyRuns == 0 {
		return
	}
	if p.coverage != nil {
		p.planSwitchedVouching(kills)
		return
	}
	fewest, repeating := trustedPasses, model.Duration(0)
	for _, m := range kills {
		fewest = min(fewest, p.passesOf(p.verdicts[m]))
		repeating += model.Duration(p.verdicts[m].Milliseconds*float64(p.FlakyRuns)) * model.Millisecond
	}
	controls := trustedPasses - fewest
	if model.Duration(controls)*p.suite.coldRun > repeating {
		// A test that fails more often than not repeats its failures too, so it must have some passes all the same.
		controls = min(killerPasses-fewest, int(max(repeating, investigationTime)/max(p.suite.coldRun, 1)))
	}
	if controls > 0 && !p.controlled {
		p.controlled = true
		for range controls {
			p.push(model.Plain, (*worker).seekFlake)
		}
		return
	}
	for _, m := range kills {
		p.push(model.Plain, func(w *worker) { w.judging(m, func() { w.vouch(m) }) })
	}
}

// planSwitchedVouching makes that choice where one more load is the whole repeat. Each run of the suite spares the repeats of
// the tests that it brings to trust, so it plans as many as save the most.
func (p *Policy) planSwitchedVouching(kills []*model.Mutant) {
	var spared [trustedPasses + 1]model.Duration
	for _, m := range kills {
		spared[trustedPasses-p.passesOf(p.verdicts[m])] += p.loadTime()
	}
	var controls int
	var saving, best model.Duration
	for runs := 1; runs <= trustedPasses && !p.controlled && !p.External; runs++ {
		if saving += spared[runs] - p.wholeTime(); saving > best {
			controls, best = runs, saving
		}
	}
	for range controls {
		p.push(model.Fresh, (*worker).gatherLoads)
	}
	if p.controlled = true; controls > 0 {
		return
	}
	for _, m := range kills {
		p.push(model.Fresh, func(w *worker) { w.judging(m, func() { w.vouchSwitched(m) }) })
	}
}

// markRepeated records that a kill, if it still stands, has been shown to be no flake.
func (p *Policy) markRepeated(m *model.Mutant) {
	if kill := p.verdicts[m]; kill.Detected() {
		kill.Repeated = true
		p.record(m, kill)
	}
}

// seekFlake runs the suite with no mutant. Whatever fails is quarantined.
func (w *worker) seekFlake() {
	// Once a flake is seen, each kill is judged again with care.
	if w.suite.flakeSeen() {
		return
	}
	var outcome model.Outcome
	if w.unlessLost(func() { outcome = w.try(model.Plan{Mode: model.Plain}) }) == nil && (outcome.Kind == model.Failed || outcome.Kind == model.TimedOut) {
		w.quarantine(model.Quarantine{Test: outcome.Test, Failures: 1, Runs: 1 + w.suite.commandPasses, Message: outcome.Message})
	}
}

// gatherLoads runs the suite with no mutant. An earlier mutant may be to blame for a failure in a test process that lives on,
// so that only has each kill of its test repeated.
func (w *worker) gatherLoads() {
	var outcome model.Outcome
	_ = w.unlessLost(func() { outcome = w.try(model.Plan{Mode: model.Fresh}) }) // the repeats then take its place
	if test, named := w.suite.index[outcome.Test]; named {
		w.suite.shaky[test] = true
	}
}

// vouchSwitched repeats a kill after a second load of the project. If it does not come back, the plain path decides.
func (w *worker) vouchSwitched(m *model.Mutant) {
	kill := w.verdicts[m]
	if !kill.Detected() || kill.Repeated {
		return
	}
	if test, named := w.suite.index[kill.Killer]; named {
		if slices.ContainsFunc(w.contextsOfKills(test), func(tc *testContext) bool { return w.failsAgain(m, tc, 1) }) {
			w.markRepeated(m)
			return
		}
		w.suite.shaky[test] = true
	}
	if w.verdicts[m].Detected() {
		w.forget(m)
		w.pushBatch(model.Plain, m)
	}
}

// vouch repeats a kill. If it does not come back, the mutant is judged again with care.
func (w *worker) vouch(m *model.Mutant) {
	kill := w.verdicts[m]
	if !kill.Detected() || kill.Repeated {
		return
	}
	repeats := w.FlakyRuns
	if kill.Status == model.Timeout {
		repeats = 1
	}
	w.isolating = kill.Path == pathIsolated
	defer func() { w.isolating = false }()
	if w.repeat(writtenPlan(model.Plain, m), kill.Killer, repeats) == repeats {
		w.markRepeated(m)
		return
	}
	test, named := w.suite.index[kill.Killer]
	tc := &testContext{}
	if named {
		tc = w.contextOf(model.Plain, test)
	}
	switch {
	case tc.tests != nil:
		w.investigate(tc, true)
	case named || len(w.suite.tests) == 0:
		w.quarantine(model.Quarantine{Test: kill.Killer, Failures: 1, Runs: 1 + w.suite.commandPasses, Message: kill.Failure})
	}
	// A quarantine has queued it already.
	if now := w.verdicts[m]; now.Detected() && !now.Repeated {
		verdict := w.plainVerdict(writtenPlan(model.Plain, m), true)
		verdict.Path, verdict.Milliseconds = kill.Path, kill.Milliseconds
		w.record(m, verdict)
	}
}
