package engine

import (
	"context"
	"slices"
	"time"

	"mutbox/internal/runner"
)

const (
	// killerPasses is how often a test must have passed before it kills at all. Repeating the kill is not enough:
	// a test that fails more often than not repeats its failures too.
	killerPasses = 12
	// vettingTime bounds what is spent on those passes, for a slow test.
	vettingTime = time.Second
	// retries is how often a control that fails in the suite's own order is tried, in order to see it flake.
	retries = 6
)

type modeAndTest struct {
	mode runner.Mode
	test int
}

// A controlKey names the loading of one test file, or without one a run of the whole suite.
type controlKey struct {
	mode runner.Mode
	file string
}

// loads reports whether a trial with no mutant gets to its tests and through its hooks.
func (w *worker) loads(ctx context.Context, key controlKey, trial runner.Trial) (bool, error) {
	if loads, known := w.controls[key]; known {
		return loads, nil
	}
	trial.KeepGoing = true
	outcome, err := w.try(ctx, trial)
	w.controls[key] = outcome.Kind == runner.Passed || outcome.Finished && !outcome.LoadFailed && outcome.Test != ""
	return w.controls[key], err
}

// setting returns the shortest run of tests, ending in this one, in which it passes with no mutant and behaves as it
// does in the suite: alone, after those of its file, or after all. It is nil if there is none in this mode.
func (w *worker) setting(ctx context.Context, mode runner.Mode, test int) ([]int, error) {
	key := modeAndTest{mode, test}
	setting, known := w.settings[key]
	if known && len(w.suite.trusted(setting)) == len(setting) {
		return setting, nil
	}
	setting, err := w.findSetting(ctx, mode, test)
	if err == nil && setting != nil {
		err = w.vet(ctx, mode, setting, killerPasses, vettingTime)
	}
	if err != nil {
		return nil, err
	}
	w.settings[key] = setting
	return setting, nil
}

func (w *worker) findSetting(ctx context.Context, mode runner.Mode, test int) ([]int, error) {
	id := w.suite.tests[test].ID
	for skipped := -1; skipped < len(w.suite.skipped()) && !w.suite.isAside(id); {
		skipped = len(w.suite.skipped())
		all := w.suite.upTo(test)
		sameFile := slices.DeleteFunc(slices.Clone(all), func(other int) bool { return w.suite.tests[other].File != w.suite.tests[test].File })
		for _, candidate := range slices.CompactFunc([][]int{{test}, sameFile, all}, slices.Equal) {
			inOrder := len(candidate) == len(all)
			trial := w.switchedTrial(nil, mode, candidate)
			trial.Trace = !inOrder && mode != runner.Plain
			tries := 2
			if inOrder {
				tries = retries
			}
			outcome, err := w.control(ctx, trial, tries)
			if err != nil || w.suite.isAside(id) {
				return nil, err
			}
			ran := slices.ContainsFunc(outcome.Results, func(result runner.Result) bool { return result.Test == id })
			if outcome.Kind == runner.Passed && ran && (!trial.Trace || w.coverage.behavesAsInSuite(test, outcome.Traces[id])) {
				return candidate, nil
			}
		}
		// Only a test that was set aside meanwhile is a reason to look again.
	}
	return nil, nil
}

// control runs a trial with no mutant until it passes. A test that fails and then passes is set aside.
func (w *worker) control(ctx context.Context, trial runner.Trial, tries int) (outcome runner.Outcome, err error) {
	failures := tally{}
	for range tries {
		if outcome, err = w.try(ctx, trial); err != nil {
			return outcome, err
		}
		if outcome.Kind == runner.Passed && len(failures) == 0 {
			break
		}
		failures.add(outcome)
		if err = w.distrustFlakes(failures); err != nil || outcome.Kind == runner.Passed || outcome.Test == "" {
			break
		}
	}
	return outcome, err
}

// vet runs a setting with no mutant until its last test has passed often enough, and sets aside a test that fails.
func (w *worker) vet(ctx context.Context, mode runner.Mode, setting []int, passes int, limit time.Duration) error {
	test := setting[len(setting)-1]
	// Running a test again in the same process is far cheaper, but not every test bears it.
	inOneProcess := len(setting) == 1 && mode != runner.Plain
	for started := time.Now(); w.suite.passed(test) < passes && time.Since(started) < limit; {
		before, tests := w.suite.passed(test), setting
		if inOneProcess {
			affordable := int(limit / 2 / max(w.suite.cost[test], time.Microsecond))
			tests = slices.Repeat(setting, max(1, min(passes-before, killerPasses, affordable)))
		}
		outcome, err := w.try(ctx, w.switchedTrial(nil, mode, tests))
		_, named := w.suite.index[outcome.Test]
		switch {
		case err != nil:
			return err
		case outcome.Kind == runner.Passed && w.suite.passed(test) > before:
		case inOneProcess && len(outcome.Results) > 0:
			inOneProcess = false
		case named:
			return w.distrust(Aside{Test: outcome.Test, Failures: 1, Runs: 1, Message: outcome.Message})
		default:
			return nil
		}
	}
	return nil
}
