package judge

import (
	"context"
	"slices"

	"mutbox/internal/model"
	"mutbox/reports"
)

// batchSizes say how many neighbours one worker takes at once. They share killers, which it then checks only once.
var batchSizes = map[model.Mode]int{model.Warm: 16, model.Fresh: 4, model.Plain: 1}

// unjudged returns the mutants that have no verdict yet.
func (r *run) unjudged() []*model.Mutant {
	return slices.DeleteFunc(slices.Clone(r.Mutants), func(m *model.Mutant) bool { _, judged := r.verdicts.get(m); return judged })
}

// queue puts each mutant in a batch for the fastest mode that can serve it, or gives it a verdict that needs no trial.
func (r *run) queue(mutants []*model.Mutant) error {
	var batches [model.Plain + 1][]*model.Mutant
	for _, m := range mutants {
		if r.unbuilt[m.ID] {
			if err := r.record(m, model.Verdict{Status: reports.Ignored, Reason: "the build leaves this code out"}); err != nil {
				return err
			}
			continue
		}
		mode := model.Plain
		if r.coverage != nil {
			reach := r.coverage.reach(m)
			if !r.AllTests && !reach.atLoad && !reach.Exposed && !reach.Unswitchable && len(r.suite.trusted(reach.tests)) == 0 {
				if err := r.record(m, model.Verdict{Status: reports.NoCoverage, Path: pathSwitched}); err != nil {
					return err
				}
				continue
			}
			mode = r.fastestMode(reach)
		}
		batch := batches[mode]
		if len(batch) > 0 && (len(batch) == batchSizes[mode] || batch[0].Source != m.Source || batch[0].Function != m.Function) {
			r.push(mode, batch...)
			batch = nil
		}
		batches[mode] = append(batch, m)
	}
	for mode, batch := range batches {
		if len(batch) > 0 {
			r.push(model.Mode(mode), batch...)
		}
	}
	return nil
}

func (r *run) fastestMode(reach reach) model.Mode {
	switch {
	case reach.Unswitchable:
		return model.Plain
	case reach.atLoad:
		return r.modeAfter(model.Warm)
	}
	return r.modes[0]
}

// modeAfter returns the next slower mode that serves this suite.
func (r *run) modeAfter(mode model.Mode) model.Mode {
	for _, slower := range r.modes {
		if slower > mode {
			return slower
		}
	}
	return model.Plain
}

func (r *run) push(mode model.Mode, batch ...*model.Mutant) {
	r.pool.push(mode, func(ctx context.Context, w *worker) error {
		for _, m := range batch {
			var err error
			if mode == model.Plain {
				err = w.judgePlain(ctx, m, w.Isolate)
			} else {
				err = w.judgeSwitched(ctx, m, mode)
			}
			if err = w.survive(err, m); err != nil {
				return err
			}
		}
		return nil
	})
}

// survive turns the loss of one box after another into a RuntimeError for the mutant, so that the run can go on.
func (r *run) survive(err error, m *model.Mutant) error {
	if !lostItsBox(err) {
		return err
	}
	return r.record(m, model.Verdict{Status: reports.RuntimeError, Reason: err.Error()})
}

// record stores a verdict with its coverage. If its killer has just been quarantined, the mutant is queued again instead.
func (r *run) record(m *model.Mutant, verdict model.Verdict) error {
	if verdict = r.withCoverage(m, verdict); verdict.Called != nil && r.coverage != nil {
		verdict.Basis = r.basis(m, verdict)
	}
	recorded, err := r.verdicts.set(m, verdict, func() bool { return verdict.Detected() && r.untrusted(verdict) })
	if err != nil || recorded {
		return err
	}
	return r.queue([]*model.Mutant{m})
}

func (r *run) withCoverage(m *model.Mutant, verdict model.Verdict) model.Verdict {
	if r.coverage == nil {
		return verdict
	}
	reach := r.coverage.reach(m)
	trusted := r.suite.trusted(reach.tests)
	verdict.AtLoad, verdict.Covering, verdict.CoveredBy = reach.atLoad, len(trusted), nil
	for _, test := range trusted[:min(len(trusted), reports.MaxCoveredBy)] {
		verdict.CoveredBy = append(verdict.CoveredBy, r.suite.tests[test].ID)
	}
	if !verdict.Undetected() {
		return verdict
	}
	verdict.Status, verdict.Reason = reports.Survived, ""
	if len(trusted) == 0 && !reach.atLoad && !reach.Untraced {
		verdict.Status = reports.NoCoverage
		if len(reach.tests) > 0 {
			verdict.Reason = "only flaky or failing tests reach it, such as " + r.suite.tests[reach.tests[0]].Name
		}
	}
	return verdict
}

// settle updates the coverage of undetected mutants, since tests that ran them may have been quarantined afterwards.
func (r *run) settle() error {
	for _, m := range r.Mutants {
		if verdict, _ := r.verdicts.get(m); verdict.Undetected() {
			if now := r.withCoverage(m, verdict); now.Covering != verdict.Covering || now.Reason != verdict.Reason {
				if err := r.record(m, now); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
