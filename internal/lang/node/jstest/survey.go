package jstest

import (
	"cmp"
	"context"
	"slices"
	"time"

	"mutbox/internal/lang"
	"mutbox/internal/model"
)

// A suite that takes less CPU time than this in a warm process is well under a start of its framework.
const cheapUnderMocha, cheapInIsolation = 120 * time.Millisecond, 700 * time.Millisecond

// cheapWhenSealed is that time where a kill needs no control, so that choosing tests costs several further loads in vain.
const cheapWhenSealed = 300 * time.Millisecond

// mostCheapFiles is more test files than can each get a new start within cheapInIsolation.
const mostCheapFiles = 12

// surveyed completes a traced baseline. kept is nil unless that has left out files.
func (r *Runner) surveyed(ctx context.Context, box lang.Box, plan model.Plan, ran model.Outcome, kept *notes) (model.Outcome, error) {
	traced, results := withSpared(ran, plan.Spared), slices.Clone(ran.Results)
	for _, test := range plan.Spared {
		results = append(results, test.Result)
	}
	if r.warmTest, r.isSurveying = r.slowest.test, true; kept != nil {
		r.recall(kept)
	}
	found := r.mapOf(traced)
	err := r.survey(ctx, box, plan, ran, &found)
	if r.isSurveying = false; kept != nil {
		r.warmTest, found.start, found.wholeIsCheap = max(r.warmTest, kept.WarmTest), kept.Start, kept.WholeIsCheap
	}
	if found.isolated {
		reading := findReaders(r.tree, filesOf(traced.Tests))
		reading.isAny = reading.isAny || r.isNested
		markFiles(traced, reading)
		found.witnesses, traced.Notes = r.findWitnesses(traced, results, found.start, reading), r.notes(found)
	}
	// No plain run may come to list the tests.
	if found.isolated && len(plan.Known) > 0 && len(plan.Skip) == 0 {
		r.Assume(traced.Tests)
	}
	r.found, traced.Map, traced.Reason = found, found, cmp.Or(traced.Reason, reuseReasons[r.kept.trust])
	return traced, err
}

// mapOf returns what the traces of the whole suite and the project's text show.
func (r *Runner) mapOf(traced model.Outcome) codeMap {
	found := codeMap{Probes: r.Probes, isolated: r.isolates(), load: traced.Load, inFramework: r.inFramework, compiles: len(r.Compilers) > 0}
	if r.runsInServer() || r.canReuse {
		unloaded := r.Probes.unloaded(traced)
		r.containment, r.sharesLibraries = findContainment(r.tree, unloaded), !r.isolates() && importsLibraries(r.tree, r.dir, unloaded)
	}
	// Mocha's libraries load anew only in a deep run.
	found.mayInherit = r.runsInServer() && (!r.containment.holdsBeside(r.staying) || !found.isolated && !r.containment.importsOnly("mocha"))
	if r.checksTypes() {
		found.typed = r.calls.functions
	}
	return found
}

// survey times the files that ran once the server is warm, to learn how best to spend a mutant's time.
func (r *Runner) survey(ctx context.Context, box lang.Box, plan model.Plan, traced model.Outcome, found *codeMap) error {
	isContained := r.containment.holdsBeside(r.staying)
	maySeal := isContained && !found.isolated && r.containment.needsNoControl()
	r.isSealed, found.renews = maySeal && !found.mayInherit, len(plan.Known) > 0
	isPartial := len(plan.Spared) > 0
	files := filesOf(traced.Tests)
	found.start = startOf(traced, len(files))
	if r.canReuse && r.kept.trust != reuseNever {
		whole, err := r.chooseReuse(ctx, box, plan, traced, len(files))
		if err != nil {
			return err
		}
		if r.kept.trust == reuseForAll {
			// The traced run stands for one from cold. A survivor's share of those is seldom less than this.
			found.wholeIsCheap, found.start = whole.CPU < max(cheapInIsolation, traced.CPU/3), startOf(whole, len(files))
		}
	}
	if found.isolated && len(files) == 1 && !isPartial {
		found.wholeIsCheap, found.wholeOnly = true, true
		return nil
	}
	if r.kept.trust == reuseForAll || found.isolated && (isPartial || len(files) > mostCheapFiles) {
		return nil
	}
	r.deep = false
	plan.Trace, plan.Describe = false, false
	asked, limit := request{Deep: !found.isolated}, cheapInIsolation
	if maySeal {
		limit = cheapWhenSealed
	} else if asked.Deep {
		limit = cheapUnderMocha
	}
	// The first run may have had to compile the files.
	for tries := 0; tries < 2 && !found.wholeIsCheap && traced.CPU < 20*limit; tries++ {
		whole, err := r.serve(ctx, box, plan, asked, nil)
		if err != nil || whole.Kind != model.Passed {
			return err
		}
		found.wholeIsCheap, found.start = whole.CPU < limit, startOf(whole, len(files))
	}
	r.deep = asked.Deep && found.wholeIsCheap
	if found.wholeOnly = r.deep; r.deep {
		found.mayInherit, r.isSealed = !isContained, maySeal
	}
	return nil
}

// startOf returns the CPU time that each file of a run has taken besides its tests.
func startOf(run model.Outcome, files int) time.Duration {
	for _, result := range run.Results {
		run.CPU -= result.Time.Wall
	}
	return max(run.CPU, 0) / time.Duration(max(files, 1))
}
