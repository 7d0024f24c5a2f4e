package job

import (
	"cmp"
	"context"
	"slices"

	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/standing"
	"mutbox/internal/store"
	"mutbox/reports"
)

// A Selector names mutants of the standing results: one by its ID, or the undetected ones in a place.
type Selector struct {
	ID string
	reports.Place
}

// RefuseIfEmpty takes all mutants of the results. A file that has none is more likely a slip than good news.
func (s Selector) RefuseIfEmpty(mutants []reports.Located) error {
	if s.Path == "." || slices.ContainsFunc(mutants, reports.Place{Path: s.Path}.Holds) {
		return nil
	}
	return fault.Refuse("the last results have no mutant in %s", s.Path).WithHint("name the code that is mutated, and not its tests; mutbox run judges new code")
}

// Retest judges some mutants of the standing results against today's code and tests, and updates those results.
// With no selector it takes the undetected ones. UI.Result hears at once of each undetected mutant that is killed.
func Retest(ctx context.Context, cfg *config.Config, ui UI, selectors []Selector) (*reports.Recheck, error) {
	if cfg.Untrusted {
		return nil, distrust("retest").WithHint("use mutbox run --untrusted")
	}
	return recheck(ctx, cfg, ui, selectors, pass{cached: UsesCache(cfg)}, func(_, _ *reports.Report) {})
}

func distrust(command string) *fault.Error {
	return fault.Refuse("%s starts from the report in .mutbox/, which --untrusted does not believe", command)
}

// recheck judges the selected mutants, lets amend complete their verdicts, and enters those into the standing results.
func recheck(ctx context.Context, cfg *config.Config, ui UI, selectors []Selector, p pass, amend func(before, run *reports.Report)) (*reports.Recheck, error) {
	folder, err := lockStore(cfg)
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }()
	last, err := store.LastReport(cfg.Root)
	if err != nil {
		return nil, err
	}
	last.Finish()
	now := projectNow(cfg)
	moved := standing.Follow(last, now)
	picked, gone, err := pick(last, moved, selectors)
	if err != nil {
		return nil, err
	}
	answer := &reports.Recheck{Before: last, Run: reports.New(), After: moved, Gone: gone}
	if len(picked) == 0 {
		return answer, nil
	}
	same := sameCommand(cfg, last)
	same.CoveredOnly = false
	j, err := openOn(ctx, same, ui, last, picked)
	defer j.close()
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	ctx, cancel := j.withMaxTime(ctx)
	defer cancel()
	j.tellOnlyKills(moved)
	results := newResults(j)
	results.stream, p.rechecking = newStream(results), true
	stopped := j.judge(ctx, results, p)
	if !results.begun {
		return nil, stopped
	}
	answer.Run = results.finish()
	// Only the picked mutants were in scope.
	answer.Run.Mutbox.Unjudged = nil
	amend(moved, answer.Run)
	answer.After = standing.Renew(moved, answer.Run, now)
	return answer, j.save(folder, answer.After, stopped)
}

// pick returns the selected mutants of the last results. moved has those results at their places in today's sources,
// and gone are the selected mutants that it lacks.
func pick(last, moved *reports.Report, selectors []Selector) (picked, gone []reports.Located, err error) {
	wanted := map[string]bool{}
	if len(selectors) == 0 {
		selectors = []Selector{{Place: reports.Place{Path: "."}}}
	}
	for _, selector := range selectors {
		found, err := selector.find(last, moved)
		if err != nil {
			return nil, nil, err
		}
		for _, mutant := range found {
			wanted[mutant.ID] = true
		}
	}
	picked = slices.DeleteFunc(moved.All(), func(mutant reports.Located) bool { return !wanted[mutant.ID] })
	for _, mutant := range picked {
		delete(wanted, mutant.ID)
	}
	return picked, slices.DeleteFunc(last.All(), func(mutant reports.Located) bool { return !wanted[mutant.ID] }), nil
}

func (s Selector) find(last, moved *reports.Report) ([]reports.Located, error) {
	if s.ID != "" {
		mutant, err := last.Find(s.ID)
		if err == nil && mutant.Status == reports.Ignored {
			err = fault.Refuse("mutant %s is ignored, so it has no verdict", mutant.ID)
		}
		return []reports.Located{mutant}, err
	}
	if err := s.RefuseIfEmpty(last.All()); err != nil {
		return nil, err
	}
	in := func(report *reports.Report) []reports.Located {
		return slices.DeleteFunc(report.Undetected(), func(mutant reports.Located) bool { return !s.Holds(mutant) })
	}
	// The user may have the line from an editor, or from the last results.
	if today := in(moved); s.FirstLine > 0 && len(today) > 0 {
		return today, nil
	}
	return in(last), nil
}
