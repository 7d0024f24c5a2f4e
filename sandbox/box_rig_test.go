package sandbox

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mutbox/images"
	"mutbox/internal/testkit"
)

// A rig is a box that holds a small project, with a Python to run in it.
type rig struct {
	*Box
	t      *testing.T
	python string
}

// rigPatience only keeps a broken guard from hanging the tests.
var rigPatience = Budget{CPU: 30 * time.Second, Wall: 30 * time.Second}

func rigConfig(t *testing.T, limits Limits) (cfg Config, python string) {
	t.Helper()
	where, err := exec.Command(testkit.Python(t), "-c", "import os,sys; print(os.path.realpath(sys.executable)); print(sys.base_prefix)").Output()
	if err != nil {
		t.Fatal(err)
	}
	python, prefix, _ := strings.Cut(strings.TrimSpace(string(where)), "\n")
	server, err := os.ReadFile("testdata/warm_server.py")
	if err != nil {
		t.Fatal(err)
	}
	root := filepath.Join(t.TempDir(), "shop")
	names := []string{"a.txt", "pkg/b.txt", "pkg/deep/c.txt"}
	for _, name := range names {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(filepath.Base(name)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	cfg = Config{Root: root, Limits: limits.withDefaults(), Keep: []string{"__pycache__"}}
	if cfg.Snapshot, err = TakeSnapshot(root, names, nil, map[string][]byte{"server.py": server}); err != nil {
		t.Fatal(err)
	}
	if cfg.Environment, err = images.Host([]string{prefix}); err != nil {
		t.Fatal(err)
	}
	return cfg, python
}

func processRig(t *testing.T, limits Limits) rig {
	t.Helper()
	cfg, python := rigConfig(t, limits)
	return startProcessRig(t, cfg, python)
}

func startProcessRig(t *testing.T, cfg Config, python string) rig {
	t.Helper()
	box, err := startProcess(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := box.Close(); err != nil {
			t.Error(err)
		}
	})
	return rig{box, t, python}
}

func containerRig(t *testing.T, limits Limits) rig {
	t.Helper()
	t.Setenv("DOCKER_HOST", testkit.Docker(t))
	cfg, python := rigConfig(t, limits)
	engine, err := Connect(t.Context(), "docker")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { engine.Close() })
	sandbox, err := engine.Prepare(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = sandbox.Close() })
	box, err := sandbox.Start(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return rig{box, t, python}
}

func inBothRigs(t *testing.T, test func(*testing.T, rig)) {
	t.Run("process", func(t *testing.T) { test(t, processRig(t, Limits{})) })
	t.Run("container", func(t *testing.T) { test(t, containerRig(t, Limits{})) })
	inEachConfinement(t, func(t *testing.T, way confinement) { test(t, confinedRig(t, way, nil)) })
}

func shellJob(script string) Job {
	return Job{Program: Program{Argv: []string{"sh", "-c", script}}, Budget: rigPatience, KeepOutput: true}
}

func (r rig) cold(code string) Job {
	return Job{Program: Program{Argv: []string{r.python, "-ISuc", "import os, sys\n" + code}}, Budget: rigPatience, KeepOutput: true}
}

func (r rig) warm(startup, code string) Job {
	request, _ := json.Marshal(code)
	return Job{
		Program: Program{Argv: []string{r.python, "-ISu", r.Paths().Tools + "/server.py", startup}},
		Request: request, Budget: rigPatience, Startup: rigPatience, KeepOutput: true,
	}
}

func (r rig) ends(job Job, want Ending) Result {
	r.t.Helper()
	result, err := r.Run(r.t.Context(), job)
	if err != nil {
		r.t.Fatal(err)
	}
	if result.Ending != want {
		r.t.Fatalf("ending is %q (%d), want %q; output:\n%.2000s", result.Ending, result.ExitCode, want, result.Output)
	}
	return result
}

func (r rig) prints(job Job, want string) Result {
	r.t.Helper()
	result := r.ends(job, Exited)
	if got := strings.TrimSpace(string(result.Output)); got != want || result.ExitCode != 0 || result.Spoiled {
		r.t.Fatalf("exit %d, spoiled %v, output:\n%s\nwant:\n%s", result.ExitCode, result.Spoiled, got, want)
	}
	return result
}

func (r rig) says(result Result, part string) {
	r.t.Helper()
	if !strings.Contains(string(result.Output), part) {
		r.t.Fatalf("output lacks %q:\n%.2000s", part, result.Output)
	}
}
