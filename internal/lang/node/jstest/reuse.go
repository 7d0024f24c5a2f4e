package jstest

import (
	"context"
	"slices"
	"sync"
	"time"

	"mutbox/internal/lang"
	"mutbox/internal/model"
)

// Most of a small test file's time under jest or vitest goes to the start of its context or worker. So the server keeps
// one start for many runs, and loads only the project anew. A contained project cannot tell. In any other, that start
// only searches for kills and repeats them: a new one has the last word on each kill, and runs the whole suite.

// slowFile is the CPU time of a test file beside which its start does not matter.
const slowFile = 3 * time.Second

// A reuse says what the kept start is trusted with.
type reuse int

const (
	// reuseUntried holds until the traced baseline has ended, and for good if the server can keep no start.
	reuseUntried reuse = iota
	reuseNever
	reuseToSearch
	reuseForAll
)

// A failure is one that a new start has confirmed.
type failure struct {
	mutant *model.Mutant
	kind   model.Kind
	test   string
}

// confirmedFailures has the latest failure of each worker.
type confirmedFailures struct{ sync.Map }

// serveReusing serves a request in the kept start, if that may decide it.
func (r *Runner) serveReusing(ctx context.Context, box lang.Box, plan model.Plan, asked request, files map[string][]byte) (model.Outcome, error) {
	isWhole := plan.Tests == nil
	if r.reuse < reuseToSearch || plan.Describe || r.reuse == reuseToSearch && (isWhole && !r.repeatsFailure(box, plan) || plan.Trace) {
		return r.serve(ctx, box, plan, asked, files)
	}
	asked.Reuse = true
	reused, err := r.serve(ctx, box, plan, asked, files)
	latest, _ := r.confirmed.Load(box.Worker())
	// What an earlier run has left fails no test of a contained project, but its errors may come late.
	isFinal := r.reuse == reuseForAll && reused.Kind != model.Inconclusive && !reused.LoadFailed
	if err != nil || isFinal || reused.Kind == model.Passed && (!isWhole || r.reuse == reuseForAll) ||
		plan.Mutant != nil && latest == (failure{plan.Mutant, reused.Kind, reused.Test}) {
		return reused, err
	}
	asked.Reuse = false
	outcome, err := r.serve(ctx, box, plan, asked, files)
	if err != nil {
		return outcome, err
	}
	r.confirmed.Store(box.Worker(), failure{plan.Mutant, outcome.Kind, outcome.Test})
	if outcome.Kind == model.Passed && reused.Kind == model.Failed {
		_, err = r.adapted(box).Run(ctx, r.job(box, plan, request{Retire: true}))
	}
	return outcome, err
}

// repeatsFailure reports whether a plan's mutant is the one whose failure this worker has confirmed last.
func (r *Runner) repeatsFailure(box lang.Box, plan model.Plan) bool {
	latest, _ := r.confirmed.Load(box.Worker())
	known, _ := latest.(failure)
	return plan.Mutant != nil && known.mutant == plan.Mutant && known.kind == model.Failed
}

// chooseReuse runs the traced suite twice in the kept start, and returns the second run. Each test must pass there, and
// load the sources that it did in a start of its own: a source that only the first run loads would not show a mutant.
func (r *Runner) chooseReuse(ctx context.Context, box lang.Box, plan model.Plan, traced model.Outcome, files int) (again model.Outcome, err error) {
	chosen := reuseNever
	defer func() { r.reuse = chosen }()
	// The traced run has also had to compile the files.
	if traced.Kind != model.Passed || traced.CPU > slowFile*time.Duration(files+2) {
		return again, nil
	}
	plan.Describe = false
	for range 2 {
		if again, err = r.serve(ctx, box, plan, request{Reuse: true}, r.Probes.files); err != nil || again.Kind != model.Passed {
			return again, err
		}
	}
	for id, trace := range traced.Traces {
		if slices.ContainsFunc(trace.Probes, func(probe model.Probe) bool {
			_, isHit := slices.BinarySearch(again.Traces[id].Probes, probe)
			return !isHit && r.Probes.loads[probe]
		}) {
			return again, nil
		}
	}
	if chosen = reuseToSearch; r.containment.holdsBeside(r.staying) && r.containment.allowsReuse(nameOf(r.Tests)) {
		chosen = reuseForAll
	}
	return again, nil
}
