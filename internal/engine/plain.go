package engine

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

// judgePlain lays the mutant over its file and runs the whole suite from cold. This also verifies any verdict that
// the mutant has already.
func (w *worker) judgePlain(ctx context.Context, m *model.Mutant, isolate bool) error {
	w.isolating = isolate
	defer func() { w.isolating = false }()
	path := pathPlain
	if isolate {
		path = pathIsolated
	}
	trial := plainTrial(m)
	started := time.Now()
	earlier, verifying := w.ledger.get(m)
	// The switched path hands over only what it doubts.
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
		skipped := len(w.suite.skipped())
		outcome, err := w.try(ctx, trial)
		verdict := verdictOf(outcome, "", time.Now())
		verdict.TestsRun = w.suite.countRun(outcome)
		// Baselines miss most flakes, so a test that has a name is repeated where that is cheap.
		_, named := w.suite.index[outcome.Test]
		if err == nil && verdict.Detected() && !named && skipped > 0 {
			if runs, err := w.runsWithoutAsides(ctx); err != nil || !runs {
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
		case len(w.suite.skipped()) > skipped:
			round = -1
		case !named:
			return model.Verdict{Status: reports.Survived, Reason: "a failure did not repeat"}, nil
		case round == retries:
			// That failure did not repeat either, but only a run that passes makes a survivor.
			return verdict, nil
		}
	}
}

// runsWithoutAsides is the control for a failure that names no test, once the command is no longer the baseline's.
func (w *worker) runsWithoutAsides(ctx context.Context) (runs bool, err error) {
	for try := 0; !runs && err == nil && try < retries; try++ {
		key := controlKey{mode: model.Plain, asides: len(w.suite.skipped()), try: try}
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
	setting, err := w.setting(ctx, model.Plain, culprit)
	if err != nil || w.suite.isAside(failure.Test) {
		return false, err
	}
	if setting.tests == nil {
		return false, w.distrust(model.Aside{Test: failure.Test, Failures: retries, Message: failure.Message})
	}
	repeats, err := w.repeatsOwed(ctx, setting, failure)
	if err != nil {
		return false, err
	}
	alone := trial
	alone.Tests = w.suite.pick(setting.tests)
	if failed, err := w.repeat(ctx, alone, failure.Test, repeats); err != nil || failed == repeats {
		return true, err
	}
	// The mutant may do its harm in one test and fail another.
	if failed, err := w.repeat(ctx, trial, failure.Test, repeats); err != nil || failed == repeats {
		// Or the test is flaky: it has both failed and passed with this mutant.
		if err == nil {
			err = w.vet(ctx, setting, trustedPasses, vettingTime)
		}
		if err == nil {
			_, err = w.control(ctx, model.Trial{Mode: model.Plain}, retries)
		}
		return !w.suite.isAside(failure.Test), err
	}
	_, err = w.investigate(ctx, setting, true)
	return false, err
}

// provesSteady lets a test earn its trust on the switched path, if that takes less than repeating its kill from cold.
func (w *worker) provesSteady(ctx context.Context, test int, failure model.Outcome) (bool, error) {
	// Where there is a warm process, changing modes would start it again each time.
	if w.coverage == nil || w.isolating || w.External || slices.Contains(w.Runner.Modes(), model.Warm) {
		return false, nil
	}
	if !w.suite.proven(test) {
		setting, err := w.setting(ctx, w.modes[0], test)
		if err == nil && setting.repeatable {
			err = w.vet(ctx, setting, trustedPasses, time.Duration(w.FlakyRuns)*(failure.Wall+failure.Built.Wall))
		}
		if err != nil {
			return false, err
		}
	}
	return w.suite.proven(test) && !w.suite.isAside(failure.Test), nil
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
	return false, w.distrust(model.Aside{Failures: failed + 1, Runs: failed + 2, Message: failure.Message})
}
