package judge

import (
	"slices"

	"mutbox/internal/model"
)

// Where each repeat of a kill costs a run from cold or a new load of the project, kills are not repeated as they come.
// A test is trusted once it has passed often enough, provided that none of its failures up to then was a flake. This file
// shows that, by repeating those kills or by gathering the passes again with no mutant.

// wholeCommand takes the place of a test's index for a kill that names none.
const wholeCommand = -1

func (p *Policy) killerIn(kill model.Verdict) int {
	if test, named := p.suite.index[kill.Killer]; named {
		return test
	}
	return wholeCommand
}

// noteUnrepeated takes a kill that has had no repeat.
func (p *Policy) noteUnrepeated(m *model.Mutant, kill model.Verdict) {
	p.cameTrusted[m] = p.passesOf(kill) >= trustedPasses
	if _, waits := p.doubtedPasses[p.killerIn(kill)]; !waits && !p.cameTrusted[m] {
		p.doubtedPasses[p.killerIn(kill)] = 0
	}
}

// doubtPasses takes the tests that have passed in a run whose failure might have been taken for a kill.
func (p *Policy) doubtPasses(plan model.Plan, outcome model.Outcome, passed []int) {
	if plan.Mode == model.Warm || plan.Mutant == nil && (plan.Files == nil || plan.Group != nil) {
		return
	}
	if plan.Mode == model.Plain && outcome.Kind == model.Passed {
		passed = append(slices.Clip(passed), wholeCommand)
	}
	for _, test := range passed {
		if _, waits := p.doubtedPasses[test]; waits {
			p.doubtedPasses[test]++
		}
	}
}

// surePassesOf leaves out the passes that may have had unseen flakes between them.
func (p *Policy) surePassesOf(kill model.Verdict) int {
	return max(p.passesOf(kill)-p.doubtedPasses[p.killerIn(kill)], 0)
}

// owingKills returns those that nothing vouches for yet.
func (p *Policy) owingKills() []*model.Mutant {
	return slices.DeleteFunc(p.kills(func(kill model.Verdict) bool { return !kill.Repeated && p.surePassesOf(kill) < trustedPasses }),
		func(m *model.Mutant) bool { return p.cameTrusted[m] && p.passesOf(p.verdicts[m]) >= trustedPasses })
}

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
	kills := p.owingKills()
	if len(kills) == 0 || p.FlakyRuns == 0 {
		return
	}
	if p.coverage != nil {
		p.planSwitchedVouching(kills)
		return
	}
	fewest, fewestSure, repeating := trustedPasses, trustedPasses, model.Duration(0)
	for _, m := range kills {
		fewest, fewestSure = min(fewest, p.passesOf(p.verdicts[m])), min(fewestSure, p.surePassesOf(p.verdicts[m]))
		repeating += model.Duration(p.verdicts[m].Milliseconds*float64(p.FlakyRuns)) * model.Millisecond
	}
	controls := trustedPasses - fewestSure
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
	var killers []int
	for _, m := range kills {
		if killer := p.killerIn(p.verdicts[m]); killer != wholeCommand {
			killers = append(killers, killer)
		}
		spared[trustedPasses-p.surePassesOf(p.verdicts[m])] += p.loadTime()
	}
	around, each := p.wholeAround(killers...), p.wholeTime()
	if p.WholeFiles && len(p.coverage.leavers) == 0 && len(killers) > 0 {
		around = p.suite.inFiles(p.suite.files(killers), p.suite.all())
		each = p.timeOfFiles(around)
	}
	var controls int
	var saving, best model.Duration
	for runs := 1; runs <= trustedPasses && !p.controlled && !p.External; runs++ {
		if saving += spared[runs] - each; saving > best {
			controls, best = runs, saving
		}
	}
	for range controls {
		p.push(model.Fresh, func(w *worker) { w.gatherLoads(around) })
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

// gatherLoads runs tests, or with nil the suite, with no mutant. An earlier mutant may be to blame for a failure in a test process that lives on,
// so that only has each kill of its test repeated.
func (w *worker) gatherLoads(tests []int) {
	var outcome model.Outcome
	_ = w.unlessLost(func() { outcome = w.try(w.switchedPlan(nil, model.Fresh, w.suite.trusted(tests))) }) // the repeats then take its place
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
