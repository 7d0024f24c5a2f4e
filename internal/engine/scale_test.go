package engine

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"testing"

	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/internal/testkit"
	"mutbox/sandbox"
	"mutbox/sandbox/backends"
)

// A gathering is a runner whose boxes stand idle until each worker has a mutant. Each box then runs one job for it.
type gathering struct {
	*rig
	arrived sync.WaitGroup
	// full is called once, while all boxes are open.
	full func()
}

func (g *gathering) Run(ctx context.Context, box lang.Box, plan model.Plan) (model.Outcome, error) {
	if plan.Files != nil {
		g.arrived.Done()
		g.arrived.Wait()
		g.full()
	}
	result, err := box.Run(ctx, sandbox.Job{Program: sandbox.Program{Argv: []string{"true"}}})
	outcome := lang.ByEnding(result)
	outcome.Finished = true
	return outcome, err
}

// The boxes are real supervisors, handed out as pods are. go test -v prints the memory that holding them takes.
func TestTheEngineHoldsFiveHundredBoxes(t *testing.T) {
	const boxes = 500
	root := t.TempDir()
	snapshot, err := sandbox.TakeSnapshot(root, testkit.PlantFiles(t, root, map[string]string{"source": "keep"}), nil, nil)
	testkit.Must(t, err)
	backend, err := backends.Connect(t.Context(), "process", sandbox.Cluster{})
	testkit.Must(t, err)
	prepared, err := sandbox.Prepare(t.Context(), backend, sandbox.Config{Root: root, Snapshot: snapshot, Notice: func(string) {}})
	testkit.Must(t, err)
	defer func() { testkit.Must(t, prepared.Close()) }()

	r, options := newRig(0, -1)
	runner := &gathering{rig: r, full: sync.OnceFunc(func() {
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		t.Logf("%d boxes: %d MB, %d goroutines", boxes, memory.Sys>>20, runtime.NumGoroutine())
	})}
	runner.arrived.Add(boxes)
	source := options.Mutants[0].Source
	options.Runner, options.Workers, options.Scarce, options.Mutants = runner, boxes, true, nil
	options.Start = func(ctx context.Context) (Box, error) { return prepared.Start(ctx) }
	for number := range boxes {
		options.Mutants = append(options.Mutants, &model.Mutant{Mutant: model.Edit{ID: fmt.Sprint(number), End: 4}, Source: source})
	}
	testkit.Must(t, Run(t.Context(), options))
	for _, m := range options.Mutants {
		if r.verdicts[m.ID] != model.Survived {
			t.Fatalf("mutant %s is %q", m.ID, r.verdicts[m.ID])
		}
	}
}
