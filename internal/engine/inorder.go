package engine

import (
	"context"
	"slices"

	"mutbox/internal/model"
)

// settingFor keeps a test that failed in the suite's order there, which spares the run that would bring it to another setting.
func (w *worker) settingFor(ctx context.Context, mode model.Mode, test int, whole bool, failure model.Outcome) (*setting, error) {
	if !failure.InOrder {
		return w.setting(ctx, mode, test)
	}
	key := modeAndTest{mode, test, true, whole}
	if found := w.knownSetting(key); found != nil {
		return found, nil
	}
	found := &setting{mode: mode, tests: slices.DeleteFunc(w.suite.upTo(test), func(other int) bool {
		return !whole && w.suite.tests[other].File != w.suite.tests[test].File
	})}
	// The baseline was the control of the whole suite.
	if !whole && !w.suite.isAside(failure.Test) {
		control, err := w.control(ctx, w.switchedTrial(nil, mode, found.tests), 2)
		if err != nil {
			return found, err
		}
		if control.Kind != model.Passed {
			found.tests = nil
		}
	}
	if found.tests != nil && !w.suite.isAside(failure.Test) {
		if err := w.repeatLast(ctx, found); err != nil {
			return found, err
		}
		if err := w.vet(ctx, found, killerPasses, vettingTime); err != nil {
			return found, err
		}
	}
	w.settings.Store(key, found)
	return found, nil
}

// earnTrust repeats a quick test with no mutant, in a few processes, so that its further kills need no repeat.
func (w *worker) earnTrust(ctx context.Context, s *setting) error {
	test := s.test()
	if s.mode == model.Plain || w.External || trustedPasses*w.suite.cost[test] > vettingTime || s.sought.Swap(true) {
		return nil
	}
	tests := slices.Concat(s.tests, slices.Repeat([]int{test}, repeatsInOneProcess-1))
	for w.suite.passed(test) < trustedPasses {
		before := w.suite.passed(test)
		outcome, err := w.try(ctx, w.switchedTrial(nil, s.mode, tests))
		if err == nil && outcome.Kind != model.Passed {
			// It is flaky, or does not bear repeats. Either way each of its kills is repeated.
			w.suite.markShaky(test)
		}
		if err != nil || outcome.Kind != model.Passed || w.suite.passed(test) < before+repeatsInOneProcess {
			return err
		}
	}
	return nil
}
