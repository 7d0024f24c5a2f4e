package cargo

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"mutbox/internal/lang"
	"mutbox/internal/lang/rust/rustswitch"
	"mutbox/internal/model"
	"mutbox/internal/testkit"
	"mutbox/sandbox"
)

// A shellBox runs the real scripts in one folder. Its cargo only notes which source it has built, and its one test
// program fails unless that is the original.
type shellBox string

func newShellBox(t *testing.T) shellBox {
	t.Helper()
	top := t.TempDir()
	testkit.Must(t, os.CopyFS(top, scripts))
	testkit.Must(t, os.Rename(filepath.Join(top, "scripts"), filepath.Join(top, "rust")))
	testkit.Must(t, os.MkdirAll(filepath.Join(top, switchedFolder, "programs"), 0o755))
	for name, text := range map[string]string{
		"cargo":                           "#!/bin/sh\necho $SOURCE >>built\n",
		switchedFolder + "/ready":         "",
		switchedFolder + "/programs/0.sh": "tail -n 1 built | grep -q original\n",
	} {
		testkit.Must(t, os.WriteFile(filepath.Join(top, name), []byte(text), 0o755))
	}
	return shellBox(top)
}

func (shellBox) Worker() int { return 0 }

func (b shellBox) Paths() sandbox.Paths {
	return sandbox.Paths{Root: string(b), Tools: string(b), Cache: string(b)}
}

func (b shellBox) Run(ctx context.Context, job sandbox.Job) (sandbox.Result, error) {
	for _, step := range []*sandbox.Program{job.Build, &job.Program} {
		if step == nil {
			continue
		}
		command := exec.CommandContext(ctx, "env", slices.Concat([]string{"SOURCE=" + cmp.Or(string(job.Files["main.rs"]), "original")}, step.Argv)...)
		command.Dir, command.Env, command.Stdout = string(b), []string{"PATH=" + string(b) + ":" + os.Getenv("PATH")}, job.Combined
		if err := command.Run(); err != nil {
			return sandbox.Result{}, err
		}
	}
	return sandbox.Result{Ending: sandbox.Exited}, nil
}

func TestNoSwitchedRunFindsAnEarlierMutantInThePlainTargetFolder(t *testing.T) {
	box := newShellBox(t)
	runner := &Runner{
		PlainRunner: &lang.PlainRunner{Env: func(lang.Box) lang.Env { return nil }, Test: Command{}.Test("rust")},
		switches:    rustswitch.NewProgram(), built: &build{programs: []*program{{name: "command"}}},
	}
	runner.switches.Read(`Command::new("cargo")`, false)
	switched, mutated := model.Plan{Mode: model.Fresh}, model.Plan{Mode: model.Plain, Files: map[string][]byte{"main.rs": []byte("mutant")}}
	for i, plan := range []model.Plan{switched, switched, mutated, switched} {
		plan.Budgets = &model.Budgets{}
		if outcome, err := runner.Run(t.Context(), box, plan); err != nil || outcome.Kind != model.Passed {
			t.Fatalf("plan %d: %s, %v", i, outcome.Reason, err)
		}
	}
	if built, _ := os.ReadFile(filepath.Join(string(box), "built")); string(built) != "original\nmutant\noriginal\n" {
		t.Errorf("cargo built %q", built)
	}
}
