package jstest

import (
	"context"

	"mutbox/internal/lang"
	"mutbox/internal/model"
)

// controlled checks a mutant's outcome under mocha, where an earlier run may have left something in a module that stays.
func (r *Runner) controlled(ctx context.Context, box lang.Box, plan model.Plan, asked request, files map[string][]byte, outcome model.Outcome) (model.Outcome, error) {
	wasStopped := outcome.Kind == model.TimedOut && outcome.Finished
	switch {
	// A plan that keeps going only gathers more about a kill.
	case !wasStopped && (outcome.Kind != model.Failed || plan.KeepGoing):
		return outcome, nil
	case outcome.LoadFailed:
		return model.Outcome{Kind: model.Inconclusive, Reason: "its load may have failed on what the server's first load left"}, nil
	case r.isSealed || plan.Former.RecursIn(outcome):
		return outcome, nil
	}
	control, err := r.serve(ctx, box, plan, asked, nil)
	stands := control.Kind == model.Passed
	if err == nil && stands && r.sharesLibraries && !asked.Deep && !wasStopped {
		stands, err = r.failsWithNewLibraries(ctx, box, plan, asked, files)
	}
	if err != nil || stands {
		// These passes also count towards showing that a test is stable.
		outcome.Results = append(outcome.Results, control.Results...)
		return outcome, err
	}
	// A new server decides.
	if err := r.retire(ctx, box, plan); err != nil {
		return outcome, err
	}
	if outcome, err = r.serve(ctx, box, plan, asked, files); err == nil && outcome.Kind != model.Passed && outcome.Finished {
		// It may have been this mutant that left it, and then has done so again.
		err = r.retire(ctx, box, plan)
	}
	return outcome, err
}
