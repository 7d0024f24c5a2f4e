package judge

import (
	"context"
	"math"
	"slices"
	"time"

	"mutbox/internal/model"
	"mutbox/reports"
)

const (
	// A flaky command is repeated until chance alone would fail it that often less than falseKillRate of the time.
	falseKillRate = 0.001
	maxRepeats    = 20
)

// judgePlain writes the mutant into its file and runs the whole suite from cold. If the mutant has a verdict already,
// this run verifies it.
func (w *worker) judgePlain(ctx context.Context, m *model.Mutant, isolate bool) error {
	w.isolating = isolate
	defer func() { w.isolating = false }()
	path := pathPlain
	if isolate {
		path = pathIsolated
	}
	trial := plainTrial(m)
	started := time.Now()
	earlier, verifying := w.verdicts.get(m)
	// Where there is a switched path, only doubtful mutants get here, so each kill is repeated.
	careful := w.RepeatPlain || w.coverage != nil || verifying

	verdict, err := w.plainVerdict(ctx, trial, careful)
	if err != nil {
		return err
	}
	verdict.Path, verdict.Milliseconds = path, millisecondsSince(started)
	if verifying && verdict.Status != reports.RuntimeError {
		verdict.Check, verdict.Changed = checkAlone, verdict.Undetected() != earlier.Undetected()
		if !verdict.Changed && !isolate {
			verdict.Path = earlier.Path
		}
	}
	return w.record(m, verdict)
}

func (w *worker) plainVerdict(ctx context.Context, trial model.Trial, careful bool) (model.Verdict, error) {
	for round := 0; ; round++ {
		quarantined := len(w.suite.quarantinedIDs())
		outcome, err := w.try(ctx, trial)
		verdict := verdictOf(outcome, "", time.Now())
		verdict.TestsRun = w.suite.countRun(outcome)
		// Baselines miss most flakes, so a test that has a name is repeated where that is cheap.
		_, named := w.suite.index[outcome.Test]
		if err == nil && verdict.Detected() && !named && quarantined > 0 {
			if runs, err := w.runsWithoutQuarantined(ctx); err != nil || !runs {
				return model.Verdict{Status: reports.RuntimeError, Reason: "without the tests that were set aside, the suite fails with no mutant too"}, err
			}
		}
		if err != nil || !verdict.Detected() || !careful && !w.suite.flakeSeen() && (!named || w.FlakyRuns == 0 || w.DearRepeats) {
			return verdict, err
		}
		verdict.Repeated = true
		stands, err := w.confirmPlain(ctx, trial, outcome)
		switch {
		case err != nil || stands:
			return verdict, err
		case len(w.suite.quarantinedIDs()) > quarantined:
			round = -1
		case !named:
			return model.Verdict{Status: reports.Survived, Reason: "a failure did not repeat"}, nil
		case round == retries:
			// That failure did not repeat either, but only a run that passes makes a survivor.
			return verdict, nil
		}
	}
}

// runsWithoutQuarantined checks that the suite still runs, with no mutant, once the quarantined tests are left out.
// Otherwise a failure that names no test says nothing about the mutant.
func (w *worker) runsWithoutQuarantined(ctx context.Context) (runs bool, err error) {
	for try := 0; !runs && err == nil && try < retries; try++ {
		key := controlKey{mode: model.Plain, quarantined: len(w.suite.quarantinedIDs()), try: try}
		runs, err = w.loads(ctx, key, model.Trial{Mode: model.Plain})
	}
	return runs, err
}

// confirmPlain reports whether a failure of the whole suite comes back.
func (w *worker) confirmPlain(ctx context.Context, trial model.Trial, failure model.Outcome) (bool, error) {
	culprit, known := w.suite.index[failure.Test]
	if !known {
		return w.confirmCommand(ctx, trial, failure)
	}
	if steady, err := w.provesSteady(ctx, culprit, failure); err != nil || steady {
		return steady, err
	}
	tc, err := w.contextOf(ctx, model.Plain, culprit)
	if err != nil || w.suite.isQuarantined(failure.Test) {
		return false, err
	}
	if tc.tests == nil {
		return false, w.quarantine(model.Quarantine{Test: failure.Test, Failures: retries, Message: failure.Message})
	}
	repeats, err := w.repeatsOwed(ctx, tc, failure)
	if err != nil {
		return false, err
	}
	alone := trial
	alone.Tests = w.suite.pick(tc.tests)
	if failed, err := w.repeat(ctx, alone, failure.Test, repeats); err != nil || failed == repeats {
		return true, err
	}
	// The mutant may do its harm in one test and fail another.
	if failed, err := w.repeat(ctx, trial, failure.Test, repeats); err != nil || failed == repeats {
		// Or the test is flaky: it has both failed and passed with this mutant.
		if err == nil {
			err = w.vet(ctx, tc, trustedPasses, vettingTime)
		}
		if err == nil {
			_, err = w.control(ctx, model.Trial{Mode: model.Plain}, retries)
		}
		return !w.suite.isQuarantined(failure.Test), err
	}
	_, err = w.investigate(ctx, tc, true)
	return false, err
}

// provesSteady proves a test stable on the switched path, if that is quicker than repeating its kill from cold.
func (w *worker) provesSteady(ctx context.Context, test int, failure model.Outcome) (bool, error) {
	// Where there is a warm process, changing modes would start it again each time.
	if w.coverage == nil || w.isolating || w.External || slices.Contains(w.Runner.Modes(), model.Warm) {
		return false, nil
	}
	if !w.suite.proven(test) {
		tc, err := w.contextOf(ctx, w.modes[0], test)
		if err == nil && tc.repeatable {
			err = w.vet(ctx, tc, trustedPasses, time.Duration(w.FlakyRuns)*(failure.Wall+failure.Built.Wall))
		}
		if err != nil {
			return false, err
		}
	}
	return w.suite.proven(test) && !w.suite.isQuarantined(failure.Test), nil
}

// confirmCommand repeats a failure that names no test.
func (w *worker) confirmCommand(ctx context.Context, trial model.Trial, failure model.Outcome) (bool, error) {
	repeats := w.FlakyRuns
	if rate := w.suite.commandFailureRate(); rate > 0 && repeats > 0 && failure.Kind != model.TimedOut {
		repeats = max(repeats, min(maxRepeats, int(math.Log(falseKillRate)/math.Log(rate))))
	}
	failed, err := w.repeat(ctx, trial, "", repeats)
	if err != nil || failed == repeats {
		return true, err
	}
	if len(w.suite.tests) > 0 || w.suite.commandFailureRate() > 0 {
		return false, nil
	}
	return false, w.quarantine(model.Quarantine{Failures: failed + 1, Runs: failed + 2, Message: failure.Message})
}
