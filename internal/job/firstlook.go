package job

import (
	"context"
	"slices"
	"sync"

	"mutbox/internal/engine"
	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/internal/project"
	"mutbox/mutators"
	"mutbox/reports"
)

// firstLook tries the undetected mutants on the test files that were just saved, and on no others. That tells the user of
// a kill before the whole suite's baseline has even begun. It gives no verdict: the turn that follows decides those.
func (t *turn) firstLook(ctx context.Context, stop <-chan struct{}) {
	before := t.moved.ByID()
	for _, s := range t.suites {
		resumes := s.Resume != nil && s.sandbox.IsServing(t.savedTests)
		if t.ui.Result == nil || !resumes && (s.Focus == nil || s.boxes.BaselineTime() < s.FocusFrom) || t.cfg.Isolate || reachesOut(t.cfg) {
			continue
		}
		// Any other mutant would cost a new load of the project, or a build.
		targets := slices.Clone(s.Targets)
		for i, target := range targets {
			targets[i].Mutants = slices.DeleteFunc(slices.Clone(target.Mutants), func(m mutators.Mutant) bool {
				was := before[m.ID]
				return !was.Status.Undetected() || was.Static || was.Mutbox == nil || was.Mutbox.Path != model.PathSwitched
			})
		}
		var runner lang.Runner
		if resumes {
			runner = s.Resume(t.savedTests)
		} else {
			runner = s.Focus(t.savedTests, targets)
		}
		mutants := mutantsOf(targets)
		if runner == nil || len(mutants) == 0 {
			continue
		}
		outline := project.Outline(s.Targets)
		look := &glance{turn: t, mutants: outline.ByID(), describer: reports.NewDescriber(outline), names: map[string]string{}, stop: stop, done: make(chan struct{})}
		look.end = sync.OnceFunc(func() { close(look.done) })
		options := t.engineOptions(s, mutants, look)
		options.Runner, options.Rechecking, options.Previews, options.AllTests, options.Stop = runner, true, true, false, look.done
		if resumes {
			options.Workers, options.Kept = 1, s.stillServing(t.savedTests)
		}
		t.ui.Progress.Stage("trying the saved tests")
		_ = engine.Run(ctx, options) // the turn reports any fault
	}
}

// stillServing hands out first the boxes whose servers have outlived a save of these files.
func (s *suite) stillServing(files []string) *engine.Kept {
	return &engine.Kept{Leave: s.boxes.Leave, Take: func(ctx context.Context) engine.Box {
		if box := s.sandbox.Serving(files); box != nil {
			return box
		}
		return s.boxes.Take(ctx)
	}}
}

// A glance observes a first look. It ends the run once only the proofs of the survivors are left.
type glance struct {
	*turn
	mutants   map[string]reports.Located
	describer *reports.Describer
	names     map[string]string
	stop      <-chan struct{}
	done      chan struct{}
	end       func()
}

// Notice is called if the tests need a slower mode, in which a first look would gain nothing.
func (g *glance) Notice(string) { g.end() }

func (g *glance) Stage(name string) {
	if name == "verification" {
		g.end()
	}
}

func (g *glance) Running(string) (progress func(done, total int), ended func()) {
	return nil, func() {}
}

func (g *glance) Ready(baseline model.Baseline) {
	for _, test := range baseline.Tests {
		g.names[test.ID] = g.secrets.Mask(test.Name)
	}
}

func (g *glance) Record(record model.Record) error {
	select {
	case <-g.stop:
		g.end()
	default:
	}
	if record.Verdict.Status != reports.Killed {
		return nil
	}
	mutant := g.mutants[record.Mutant]
	mutant.Status = reports.Killed
	result := g.describer.Result(mutant.File, mutant.Mutant, record.Verdict.ExitCode)
	result.KillingTest = g.names[record.Verdict.Killer]
	return g.ui.Result(result)
}
