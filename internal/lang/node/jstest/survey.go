package jstest

import (
	"context"
	"time"

	"mutbox/internal/lang"
	"mutbox/internal/model"
)

// A suite that takes less CPU time than this in a warm process is well under a start of its framework.
const cheapUnderMocha, cheapInIsolation = 120 * time.Millisecond, 700 * time.Millisecond

// cheapWhenSealed is that time where a kill needs no control, so that choosing tests costs several further loads in vain.
const cheapWhenSealed = 300 * time.Millisecond

// survey times the suite once the server is warm, to learn how best to spend a mutant's time.
func (r *Runner) survey(ctx context.Context, box lang.Box, plan model.Plan, traced model.Outcome) (model.Map, error) {
	found := codeMap{Probes: r.Probes, isolated: r.isolates(), load: traced.Load}
	if r.runsInServer() || r.canReuse {
		unloaded := r.Probes.unloaded(traced)
		r.containment, r.sharesLibraries = findContainment(r.tree, unloaded), !r.isolates() && importsLibraries(r.tree, r.dir, unloaded)
	}
	isContained := r.containment.holdsBeside(r.staying)
	// Mocha's libraries load anew only in a deep run.
	found.mayInherit = r.runsInServer() && (!isContained || !found.isolated && !r.containment.importsOnly("mocha"))
	maySeal := isContained && !found.isolated && r.containment.needsNoControl()
	r.isSealed = maySeal && !found.mayInherit
	if r.runsInServer() && (r.Tests.HasProgram("ts-jest") || r.Tests.HasProgram("ts-node")) {
		found.typed = r.calls.functions
	}
	files := map[string]bool{}
	for _, test := range traced.Tests {
		files[test.File] = true
	}
	if r.canReuse {
		whole, err := r.chooseReuse(ctx, box, plan, traced, len(files))
		if err != nil {
			return found, err
		}
		// The traced run stands for one from cold. A survivor's share of those is seldom less than this.
		found.wholeIsCheap = r.kept.trust == reuseForAll && whole.CPU < max(cheapInIsolation, traced.CPU/3)
	}
	if found.isolated && len(files) == 1 {
		found.wholeIsCheap, found.wholeOnly = true, true
		return found, nil
	}
	if r.kept.trust == reuseForAll {
		return found, nil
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
			return found, err
		}
		found.wholeIsCheap = whole.CPU < limit
	}
	r.deep = asked.Deep && found.wholeIsCheap
	if found.wholeOnly = r.deep; r.deep {
		found.mayInherit, r.isSealed = !isContained, maySeal
	}
	return found, nil
}
