package jstest

import (
	"time"

	"mutbox/internal/lang"
	"mutbox/internal/project"
	"mutbox/mutators"
)

// slowSuite is about twice the time in which jest or vitest starts.
const slowSuite = 3 * time.Second

// focusedOn returns a runner whose whole suite is these test files. It serves the frameworks that run each file apart.
func (r *Runner) focusedOn(files []string, _ []project.Target) lang.Runner {
	focused := &Runner{coldRunner: r.coldRunner, warmPlan: r.warmPlan, Probes: r.Probes, dir: r.dir, calls: r.calls}
	for _, name := range files {
		if kind, _ := mutators.LanguageOf(name); kind == mutators.JavaScript || kind == mutators.TypeScript {
			focused.focus = append(focused.focus, [2]string{name, ""})
		}
	}
	if focused.focus == nil {
		return nil
	}
	return focused
}

// resumedFor returns a focused runner that lays the saved files itself.
func (r *Runner) resumedFor(files []string) lang.Runner {
	focused, hasTests := r.focusedOn(files, nil).(*Runner)
	if !hasTests {
		return nil
	}
	// It has no choice of starts to make.
	focused.saved, focused.kept.trust = map[string][]byte{}, reuseNever
	for _, name := range files {
		focused.saved[name] = []byte(r.tree.Text(name))
	}
	return focused
}
