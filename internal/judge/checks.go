package judge

import (
	"context"

	"mutbox/internal/model"
	"mutbox/mutators"
	"mutbox/reports"
)

// planChecks queues a cold run, alone or in a group, for each undetected mutant that needs one. It reports whether any does.
func (r *run) planChecks() bool {
	var grouped []*model.Mutant
	queued := false
	for _, m := range r.Mutants {
		verdict, _ := r.verdicts.get(m)
		switch {
		case !verdict.Undetected() || verdict.Path == pathIsolated || r.CoveredOnly && verdict.Status == reports.NoCoverage:
			continue
		case r.VerifySurvivors:
			r.pushAlone(m, true)
		case verdict.Path != pathSwitched || verdict.Check != "":
			continue
		case r.coverage == nil || r.coverage.code.Site(m).Exposed:
			r.pushAlone(m, false)
		case verdict.Whole:
			continue
		default:
			grouped = append(grouped, m)
		}
		queued = true
	}
	for _, group := range packGroups(grouped, r.uncovered) {
		r.pushGroup(group)
	}
	return queued
}

func (r *run) uncovered(m *model.Mutant) bool {
	verdict, _ := r.verdicts.get(m)
	return verdict.Status == reports.NoCoverage
}

func (r *run) pushAlone(m *model.Mutant, isolate bool) {
	r.pool.push(model.Plain, func(ctx context.Context, w *worker) error { return w.survive(w.judgePlain(ctx, m, isolate), m) })
}

func (r *run) pushGroup(group []*model.Mutant) {
	if len(group) == 1 {
		r.pushAlone(group[0], false)
		return
	}
	r.pool.push(model.Plain, func(ctx context.Context, w *worker) error { return w.checkGroup(ctx, group) })
}

// plainTrial returns a run of the whole suite with these mutants written into their files. They must not overlap.
func plainTrial(group ...*model.Mutant) model.Trial {
	bySource := map[*mutators.Source][]mutators.Mutant{}
	for _, m := range group {
		bySource[m.Source] = append(bySource[m.Source], m.Mutant)
	}
	trial := model.Trial{Mode: model.Plain, Files: map[string][]byte{}}
	for source, mutants := range bySource {
		trial.Files[source.Path] = source.Apply(mutants...)
	}
	return trial
}

// checkGroup is the group check: it runs the suite once from cold with many undetected mutants applied. If any test's
// result changes, each half of the group is checked again.
func (w *worker) checkGroup(ctx context.Context, group []*model.Mutant) error {
	outcome, err := w.try(ctx, plainTrial(group...))
	if err != nil && !lostItsBox(err) {
		return err
	}
	if err != nil || outcome.Kind != model.Passed || !w.suite.asInBaseline(outcome.Results) {
		w.pushGroup(group[:len(group)/2])
		w.pushGroup(group[len(group)/2:])
		return nil
	}
	for _, m := range group {
		verdict, _ := w.verdicts.get(m)
		verdict.Check = checkGroup
		if err := w.record(m, verdict); err != nil {
			return err
		}
	}
	return nil
}

// packGroups packs mutants, given in the order of their files, into few groups. One mutant can mask another, so a
// group has one for each function. Mutants that never run mask nothing, and need only not overlap.
func packGroups(mutants []*model.Mutant, uncovered func(*model.Mutant) bool) [][]*model.Mutant {
	var groups [][]*model.Mutant
	// last holds, for each group, its last mutant in the current file.
	var last []*model.Mutant
	var source *mutators.Source
	// seats says, for each function, which groups hold a mutant of it, and whether that one needs the function to itself.
	seats := map[string]map[int]bool{}
	for _, m := range mutants {
		if m.Source != source {
			source = m.Source
			clear(last)
			clear(seats)
		}
		if seats[m.Function] == nil {
			seats[m.Function] = map[int]bool{}
		}
		runs := !uncovered(m)
		exclusive := runs && m.Function != ""
		at := 0
		for ; at < len(groups); at++ {
			taken, occupied := seats[m.Function][at]
			free := last[at] == nil || last[at].LastLine < m.FirstLine || last[at].End < m.Start && !runs && uncovered(last[at])
			if free && (!occupied || !exclusive && !taken) {
				break
			}
		}
		if at == len(groups) {
			groups, last = append(groups, nil), append(last, nil)
		}
		groups[at], last[at] = append(groups[at], m), m
		seats[m.Function][at] = exclusive
	}
	return groups
}
