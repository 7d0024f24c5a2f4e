package judge

import (
	"math"

	"mutbox/internal/model"
)

const (
	// A flaky command is repeated until chance alone would fail it that often less than falseKillRate of the time.
	falseKillRate = 0.001
	maxRepeats    = 20
	slowColdRun   = 2 * model.Second
)

// judgePlain writes the mutant into its file and runs the whole suite from cold. If the mutant has a verdict already,
// this run verifies it.
func (w *worker) judgePlain(m *model.Mutant, isolate bool) {
	w.isolating = isolate
	defer func() { w.isolating = false }()
	started := w.spent
	earlier, verifying := w.verdicts[m]
	// Where there is a switched path, only doubtful mutants get here, so each kill is repeated at once.
	plan, _ := w.narrowed(writtenPlan(model.Plain, m), m)
	verdict := w.plainVerdict(plan, len(w.Modes) > 0 || verifying)
	verdict.Path, verdict.Milliseconds = pathPlain, w.millisecondsSince(started)
	if isolate {
		verdict.Path = pathIsolated
	}
	if verifying && verdict.Status != model.RuntimeError {
		verdict.Check, verdict.Changed = checkAlone, verdict.Undetected() != earlier.Undetected()
		if !verdict.Changed && !isolate {
			verdict.Path = earlier.Path
		}
	}
	w.record(m, verdict)
}

// plainVerdict repeats a kill if it is to be careful, or if the suite is known to flake. Any other kill waits for steady.go.
func (w *worker) plainVerdict(plan model.Plan, careful bool) model.Verdict {
	for round := 0; ; round++ {
		quarantined := len(w.suite.skip)
		outcome := w.try(plan)
		verdict := verdictOf(outcome, "")
		verdict.TestsRun = w.suite.countRun(outcome)
		_, named := w.suite.index[outcome.Test]
		if verdict.Detected() && !named && (quarantined > 0 || w.Steps) && !w.runsAsForAMutant() {
			reason := "the suite fails in the same way with no mutant"
			if quarantined > 0 {
				reason = "without the tests that were set aside, the suite fails with no mutant too"
			}
			return model.Verdict{Status: model.RuntimeError, Reason: reason}
		}
		if !verdict.Detected() || !careful && !w.suite.flakeSeen() {
			return verdict
		}
		verdict.Repeated = true
		switch {
		case w.confirmPlain(plan, outcome):
			return verdict
		case len(w.suite.skip) > quarantined:
			round = -1
		case !named:
			return model.Verdict{Status: model.Survived, Reason: "a failure did not repeat"}
		case round == retries:
			// That failure did not repeat either, but only a run that passes makes a survivor.
			return verdict
		}
	}
}

// runsAsForAMutant checks that the suite still runs with no mutant, when it is not asked for what the baseline was: the
// quarantined tests are left out, and a shim takes its shortcuts. Otherwise a failure that names no test says nothing.
func (w *worker) runsAsForAMutant() bool {
	for try := range retries {
		if w.loads(controlKey{mode: model.Plain, quarantined: len(w.suite.skip), try: try}, model.Plan{Mode: model.Plain}) {
			return true
		}
	}
	return false
}

// confirmPlain reports whether a failure of the whole suite comes back.
func (w *worker) confirmPlain(plan model.Plan, failure model.Outcome) bool {
	culprit, known := w.suite.index[failure.Test]
	if !known {
		return w.confirmCommand(plan, failure)
	}
	if w.provesSteady(culprit, failure) && (!w.Steps || w.failsAfterAnotherLoad(plan, culprit, failure)) {
		return true
	}
	tc := w.contextOf(model.Plain, culprit)
	if tc.tests == nil {
		w.quarantine(model.Quarantine{Test: failure.Test, Failures: retries, Message: failure.Message})
	}
	if w.suite.isQuarantined(failure.Test) {
		return false
	}
	repeats := w.repeatsOwed(tc, failure)
	alone := plan
	alone.Tests = w.suite.pick(tc.tests)
	if w.repeat(alone, failure.Test, repeats) == repeats {
		return true
	}
	// The mutant may do its harm in one test and fail another.
	if w.repeat(plan, failure.Test, repeats) == repeats {
		// Or the test is flaky: it has both failed and passed with this mutant.
		w.vet(tc, trustedPasses, vettingTime)
		w.control(model.Plan{Mode: model.Plain}, retries)
		return !w.suite.isQuarantined(failure.Test)
	}
	w.investigate(tc, true)
	return false
}

// provesSteady proves a test stable on the switched path, if that is quicker than repeating its kill from cold.
func (w *worker) provesSteady(test int, failure model.Outcome) bool {
	// Where there is a server, changing modes starts it again each time, which only a slow cold run makes up for.
	if w.coverage == nil || w.isolating || w.External || w.Steps && (!w.Groups || w.suite.coldRun < slowColdRun) {
		return false
	}
	// Without Steps the kill gets no further load, so each of the passes needs its own.
	owed := func() int {
		if w.Steps {
			return trustedPasses - w.suite.passes[test]
		}
		return trustedPasses - w.suite.loads[test] + w.doubtedPasses[test]
	}
	if owed() > 0 {
		if tc := w.contextOf(w.modes[len(w.modes)-1], test); tc.repeatable {
			vetted := &testContext{mode: tc.mode, tests: tc.tests, repeatable: w.Steps}
			w.vet(vetted, w.suite.passes[test]+owed(), model.Duration(w.FlakyRuns)*(failure.Wall+failure.Built.Wall))
		}
	}
	return owed() <= 0 && w.suite.proven(test) && !w.suite.isQuarantined(failure.Test)
}

// failsAfterAnotherLoad repeats a kill of the plain path in the mode Fresh. A test that has proved steady in a few
// processes may still fail by a chance that is decided once for each.
func (w *worker) failsAfterAnotherLoad(plan model.Plan, test int, failure model.Outcome) bool {
	tc, repeats := w.contextOf(model.Fresh, test), w.FlakyRuns
	if failure.Kind == model.TimedOut {
		repeats = min(repeats, 1)
	}
	if tc.tests == nil {
		return false
	}
	if plan.Mode, plan.Tests = model.Fresh, w.suite.pick(tc.tests); w.repeat(plan, failure.Test, repeats) == repeats {
		return true
	}
	// The mutant may do its harm in one test and fail another. Those tests must then pass together with no mutant.
	plan.Tests = w.suite.pick(w.suite.upTo(test))
	return w.repeat(plan, failure.Test, repeats) == repeats && w.control(model.Plan{Mode: model.Fresh, Tests: plan.Tests}, retries).Kind == model.Passed &&
		!w.suite.isQuarantined(failure.Test)
}

// confirmCommand repeats a failure that names no test.
func (w *worker) confirmCommand(plan model.Plan, failure model.Outcome) bool {
	repeats := w.FlakyRuns
	if rate := w.suite.commandFailureRate(); rate > 0 && repeats > 0 && failure.Kind != model.TimedOut {
		repeats = max(repeats, min(maxRepeats, int(math.Log(falseKillRate)/math.Log(rate))))
	} else if len(w.suite.tests) == 0 && w.suite.commandPasses >= trustedPasses && rate == 0 {
		return true
	} else if failure.Kind == model.TimedOut && rate == 0 {
		repeats = min(repeats, 1)
	}
	failed := w.repeat(plan, "", repeats)
	if failed < repeats && len(w.suite.tests) == 0 && w.suite.command == nil {
		w.quarantine(model.Quarantine{Failures: failed + 1, Runs: failed + 2, Message: failure.Message})
	}
	return failed == repeats
}
