package engine

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"mutbox/internal/model"
)

const (
	// killerPasses is how often a test must have passed before it kills at all. Repeating the kill is not enough:
	// a test that fails more often than not repeats its failures too.
	killerPasses = 12
	// vettingTime bounds what is spent on those passes, for a slow test.
	vettingTime = time.Second
	// repeatsInOneProcess spreads a test's passes over some processes.
	repeatsInOneProcess = 25
	// retries is how often a control that fails in the suite's own order is tried, in order to see it flake.
	retries = 6
)

type modeAndTest struct {
	mode model.Mode
	test int
	// inOrder is for a setting that has all tests before this one: of the suite if whole, and otherwise of its file.
	inOrder, whole bool
}

// A controlKey names the loading of one test file, or without one a run of the whole suite.
type controlKey struct {
	mode model.Mode
	file string
	// asides counts the tests that were set aside, and try the runs that failed with as many.
	asides, try int
}

// loads reports whether a trial with no mutant gets to its tests and through its hooks.
func (w *worker) loads(ctx context.Context, key controlKey, trial model.Trial) (bool, error) {
	if loads, known := w.controls[key]; known {
		return loads, nil
	}
	trial.KeepGoing = true
	outcome, err := w.try(ctx, trial)
	w.controls[key] = outcome.Kind == model.Passed || outcome.Finished && !outcome.LoadFailed && outcome.Test != ""
	return w.controls[key], err
}

// A setting is the shortest run of tests in which the last one passes with no mutant, and behaves as it does in the
// suite: alone, after those of its file, or after all. It has no tests if there is none in its mode.
type setting struct {
	mode  model.Mode
	tests []int
	// repeatable says that the test passes again and again in one process.
	repeatable bool
	// sought says that its test has been offered the chance to earn its trust by repeats.
	hasKilled, sought atomic.Bool
}

func (s *setting) test() int { return s.tests[len(s.tests)-1] }

func (w *worker) knownSetting(key modeAndTest) *setting {
	if stored, known := w.settings.Load(key); known {
		if found := stored.(*setting); len(w.suite.trusted(found.tests)) == len(found.tests) {
			return found
		}
	}
	return nil
}

func (w *worker) setting(ctx context.Context, mode model.Mode, test int) (*setting, error) {
	key := modeAndTest{mode: mode, test: test}
	if found := w.knownSetting(key); found != nil {
		return found, nil
	}
	found, err := w.settingAlone(ctx, mode, test)
	if err == nil && found.tests == nil {
		found.tests, err = w.findSetting(ctx, mode, test)
	}
	if err == nil && len(found.tests) > 1 && mode != model.Plain {
		err = w.repeatLast(ctx, found)
	}
	if err == nil && found.tests != nil {
		err = w.vet(ctx, found, killerPasses, vettingTime)
	}
	if err == nil {
		w.settings.Store(key, found)
	}
	return found, err
}

// settingAlone settles the usual case with one process: a test that needs no other, and bears being repeated.
func (w *worker) settingAlone(ctx context.Context, mode model.Mode, test int) (*setting, error) {
	found := &setting{mode: mode}
	if mode == model.Plain {
		return found, nil
	}
	times := max(2, w.affordable(test, killerPasses, vettingTime))
	trial := w.switchedTrial(nil, mode, slices.Repeat([]int{test}, times))
	trial.Trace = true
	outcome, err := w.try(ctx, trial)
	id := w.suite.tests[test].ID
	if outcome.Kind == model.Passed && len(outcome.Results) == times && w.coverage.behavesAsInSuite(test, outcome.Traces[id]) {
		found.tests, found.repeatable = []int{test}, true
	}
	if err == nil && outcome.Test == id && len(outcome.Results) == 0 {
		// If it now passes alone, this failure has shown it to be flaky.
		failures := tally{}
		failures.add(outcome)
		if outcome, err = w.try(ctx, w.switchedTrial(nil, mode, []int{test})); err == nil {
			failures.add(outcome)
			err = w.distrustFlakes(failures)
		}
	}
	return found, err
}

// repeatLast earns a test its first passes after one run of the tests that it needs. If it does not bear that, the
// passes are missing, and vet runs them all for each.
func (w *worker) repeatLast(ctx context.Context, s *setting) error {
	times := w.affordable(s.test(), killerPasses, vettingTime)
	if times < 2 {
		return nil
	}
	_, err := w.try(ctx, w.switchedTrial(nil, s.mode, slices.Concat(s.tests, slices.Repeat([]int{s.test()}, times-1))))
	return err
}

// affordable returns how many more runs of a test towards these passes fit well into the limit.
func (w *worker) affordable(test, passes int, limit time.Duration) int {
	return min(passes-w.suite.passed(test), int(limit/2/max(w.suite.cost[test], time.Microsecond)))
}

func (w *worker) findSetting(ctx context.Context, mode model.Mode, test int) ([]int, error) {
	id := w.suite.tests[test].ID
	for skipped := -1; skipped < len(w.suite.skipped()) && !w.suite.isAside(id); {
		skipped = len(w.suite.skipped())
		all := w.suite.upTo(test)
		sameFile := slices.DeleteFunc(slices.Clone(all), func(other int) bool { return w.suite.tests[other].File != w.suite.tests[test].File })
		for _, candidate := range slices.CompactFunc([][]int{{test}, sameFile, all}, slices.Equal) {
			inOrder := len(candidate) == len(all)
			trial := w.switchedTrial(nil, mode, candidate)
			trial.Trace = !inOrder && mode != model.Plain
			tries := 2
			if inOrder {
				tries = retries
			}
			outcome, err := w.control(ctx, trial, tries)
			if err != nil || w.suite.isAside(id) {
				return nil, err
			}
			ran := slices.ContainsFunc(outcome.Results, func(result model.Result) bool { return result.Test == id })
			if outcome.Kind == model.Passed && ran && (!trial.Trace || w.coverage.behavesAsInSuite(test, outcome.Traces[id])) {
				return candidate, nil
			}
		}
		// Only a test that was set aside meanwhile is a reason to look again.
	}
	return nil, nil
}

// control runs a trial with no mutant until it passes. A test that fails and then passes is set aside.
func (w *worker) control(ctx context.Context, trial model.Trial, tries int) (outcome model.Outcome, err error) {
	failures := tally{}
	for range tries {
		if outcome, err = w.try(ctx, trial); err != nil {
			return outcome, err
		}
		if outcome.Kind == model.Passed && len(failures) == 0 {
			break
		}
		failures.add(outcome)
		if err = w.distrustFlakes(failures); err != nil || outcome.Kind == model.Passed || outcome.Test == "" {
			break
		}
	}
	return outcome, err
}

// vet runs a setting with no mutant until its last test has passed often enough, and sets aside a test that fails.
func (w *worker) vet(ctx context.Context, s *setting, passes int, limit time.Duration) error {
	test := s.test()
	for started := time.Now(); w.suite.passed(test) < passes && time.Since(started) < limit; {
		before, tests := w.suite.passed(test), s.tests
		if s.repeatable {
			tests = slices.Repeat(tests, max(1, min(repeatsInOneProcess, w.affordable(test, passes, limit))))
		}
		outcome, err := w.try(ctx, w.switchedTrial(nil, s.mode, tests))
		_, named := w.suite.index[outcome.Test]
		switch {
		case err != nil:
			return err
		case outcome.Kind == model.Passed && w.suite.passed(test) > before:
		case len(tests) > len(s.tests) && len(outcome.Results) > 0:
			// It may only be the repeats that it does not bear. Separate processes will tell.
			apart := &setting{mode: s.mode, tests: s.tests}
			return w.vet(ctx, apart, max(passes, w.suite.passed(test)+trustedPasses), investigationTime)
		case named:
			return w.distrust(model.Aside{Test: outcome.Test, Failures: 1, Runs: 1, Message: outcome.Message})
		default:
			return nil
		}
	}
	return nil
}
