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

// reuseReasons are for the log.
var reuseReasons = map[reuse]string{reuseToSearch: "one start searches for kills", reuseForAll: "one start serves all runs"}

// A lastWord is how a mutant ended in a new start, after the kept one could not decide.
type lastWord struct {
	mutant *model.Mutant
	kind   model.Kind
	test   string
}

// A keptStart chooses between itself and a new start.
type keptStart struct {
	trust reuse
	// lastWords has the latest of each worker.
	lastWords sync.Map
}

// run serves a plan in the kept start, and again in a new one if that must decide. isSpoilt says that the kept one has failed wrongly.
func (k *keptStart) run(worker int, plan model.Plan, serve func(reuse bool) (model.Outcome, error)) (outcome model.Outcome, isSpoilt bool, err error) {
	stored, _ := k.lastWords.Load(worker)
	latest, _ := stored.(lastWord)
	isRepeat := plan.Mutant != nil && latest.mutant == plan.Mutant && latest.kind == model.Failed
	passSuffices := k.trust == reuseForAll || plan.Tests != nil && !plan.Final
	var reused model.Outcome
	if !plan.Describe && (k.trust == reuseForAll || k.trust == reuseToSearch && !plan.Trace && (passSuffices || isRepeat)) {
		reused, err = serve(true)
		// What an earlier run has left fails no test of a contained project, but its errors may come late.
		failureIsFinal := k.trust == reuseForAll && !reused.LoadFailed || isRepeat && latest == lastWord{plan.Mutant, reused.Kind, reused.Test} || plan.Former.RecursIn(reused)
		if err != nil || reused.Kind == model.Passed && passSuffices || reused.Kind != model.Passed && reused.Kind != model.Inconclusive && failureIsFinal {
			return reused, false, err
		}
	}
	outcome, err = serve(false)
	if plan.Mutant != nil {
		k.lastWords.Store(worker, lastWord{plan.Mutant, outcome.Kind, outcome.Test})
	}
	return outcome, err == nil && reused.Kind == model.Failed && (outcome.Kind == model.Passed || reused.LoadFailed && !outcome.LoadFailed), err
}

func (r *Runner) serveReusing(ctx context.Context, box lang.Box, plan model.Plan, asked request, files map[string][]byte) (model.Outcome, error) {
	outcome, isSpoilt, err := r.kept.run(box.Worker(), plan, func(reuse bool) (model.Outcome, error) {
		asked.Reuse = reuse
		return r.serve(ctx, box, plan, asked, files)
	})
	if isSpoilt {
		err = r.retire(ctx, box, plan)
	}
	return outcome, err
}

// chooseReuse runs the traced suite twice in the kept start, and returns the second run. Each test must pass there, and
// load the sources that it did in a start of its own: a source that only the first run loads would not show a mutant.
func (r *Runner) chooseReuse(ctx context.Context, box lang.Box, plan model.Plan, traced model.Outcome, files int) (again model.Outcome, err error) {
	chosen := reuseNever
	defer func() { r.kept.trust = chosen }()
	// The traced run has also had to compile the files.
	if traced.Kind != model.Passed || traced.CPU > slowFile*time.Duration(files+2) {
		return again, nil
	}
	plan.Describe = false
	for range 2 {
		if again, err = r.serve(ctx, box, plan, request{Reuse: true, Without: sparedFiles(plan)}, r.Probes.files); err != nil || again.Kind != model.Passed {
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
