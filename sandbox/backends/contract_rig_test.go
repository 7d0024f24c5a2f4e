package backends

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mutbox/images"
	"mutbox/internal/testkit"
	"mutbox/sandbox"
	"mutbox/sandbox/internal/builtin"
	"mutbox/sandbox/internal/process"
)

// A rig is a box that holds a small project, with a Python to run in it.
type rig struct {
	*sandbox.Box
	t      *testing.T
	python string
	// from is the sandbox that started the box.
	from *sandbox.Sandbox
}

// rigPatience only keeps a broken guard from hanging the tests.
var rigPatience = sandbox.Budget{CPU: 30 * time.Second, Wall: 30 * time.Second}

func rigConfig(t *testing.T) (cfg sandbox.Config, python string) {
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
	cfg = sandbox.Config{Root: root, Limits: sandbox.Limits{}.WithDefaults(), Keep: []string{"__pycache__"}, Notice: func(string) {}}
	if cfg.Snapshot, err = sandbox.TakeSnapshot(root, names, nil, map[string][]byte{"server.py": server}); err != nil {
		t.Fatal(err)
	}
	if cfg.Environment, err = images.Host([]string{prefix}); err != nil {
		t.Fatal(err)
	}
	return cfg, python
}

// A target is a back end in one of its modes. The contract tests run on every target.
type target struct {
	name    string
	traits  sandbox.Traits
	connect func(context.Context) (sandbox.Backend, error)
}

// listed returns the target for a back end of the list. A Remote one gets the cluster that tests may use, or skips the test.
func listed(t *testing.T, kind sandbox.Kind) target {
	if !kind.Has(sandbox.Remote) {
		return target{kind.Name, kind.Traits, kind.Connect}
	}
	template, err := os.ReadFile(testkit.SmallPods())
	testkit.Must(t, err)
	cluster := sandbox.Cluster{Kubeconfig: testkit.Kubeconfig(t), PodTemplate: template, PodTimeout: 5 * time.Minute}
	return target{kind.Name, kind.Traits, func(ctx context.Context) (sandbox.Backend, error) { return kind.ConnectTo(ctx, cluster) }}
}

// services points each back end that talks to a service at the one that tests may use, or skips the test.
var services = map[string]func(*testing.T){
	"docker": func(t *testing.T) { t.Setenv("DOCKER_HOST", testkit.Docker(t)) },
}

var plainProcesses = target{process.Kind.Name, process.Kind.Traits, process.Kind.Connect}

func confined(way builtin.Confinement) target {
	return target{way.Name, builtin.Kind.Traits, func(ctx context.Context) (sandbox.Backend, error) { return builtin.Connect(ctx, way) }}
}

// onEachTarget runs a test on every back end of the list that has these traits.
func onEachTarget(t *testing.T, traits sandbox.Traits, test func(*testing.T, target)) {
	for _, kind := range all {
		switch {
		case !kind.Has(traits):
		case kind.Name == builtin.Kind.Name:
			inEachConfinement(t, test)
		default:
			t.Run(kind.Name, func(t *testing.T) { test(t, listed(t, kind)) })
		}
	}
}

func inEachConfinement(t *testing.T, test func(*testing.T, target)) {
	for _, way := range builtin.Confinements {
		t.Run(way.Name, func(t *testing.T) { test(t, confined(way)) })
	}
}

func inEachRig(t *testing.T, test func(*testing.T, rig)) {
	onEachTarget(t, 0, func(t *testing.T, on target) { test(t, on.rig(t, nil)) })
}

// backend skips the test on a machine that does not allow the target, but not in CI.
func (on target) backend(t *testing.T) sandbox.Backend {
	t.Helper()
	if point := services[on.name]; point != nil {
		point(t)
	}
	backend, err := on.connect(t.Context())
	if errors.Is(err, sandbox.ErrCannotConfine) && os.Getenv("CI") != "true" {
		t.Skip(err)
	}
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, backend.Close()) })
	return backend
}

// rig starts a box. change, unless nil, edits the config first.
func (on target) rig(t *testing.T, change func(*sandbox.Config)) rig {
	t.Helper()
	backend := on.backend(t)
	cfg, python := rigConfig(t)
	if on.traits.Has(sandbox.Remote) {
		// The cluster enforces no network policy.
		cfg.Environment, cfg.Network, python = images.Environment{Image: testkit.ClusterImage}, "cluster", "python"
	}
	if change != nil {
		change(&cfg)
	}
	prepared, err := sandbox.Prepare(t.Context(), backend, cfg)
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, prepared.Close()) })
	box, err := prepared.Start(t.Context())
	testkit.Must(t, err)
	return rig{box, t, python, prepared}
}

func shellJob(script string) sandbox.Job {
	return sandbox.Job{Program: sandbox.Program{Argv: []string{"sh", "-c", script}}, Budget: rigPatience, KeepOutput: true}
}

func (r rig) cold(code string) sandbox.Job {
	return sandbox.Job{Program: sandbox.Program{Argv: []string{r.python, "-ISuc", "import os, sys\n" + code}}, Budget: rigPatience, KeepOutput: true}
}

func (r rig) warm(startup, code string) sandbox.Job {
	request, _ := json.Marshal(code)
	return sandbox.Job{
		Program: sandbox.Program{Argv: []string{r.python, "-ISu", r.Paths().Tools + "/server.py", startup}},
		Request: request, Budget: rigPatience, Startup: rigPatience, KeepOutput: true,
	}
}

func (r rig) ends(job sandbox.Job, want sandbox.Ending) sandbox.Result {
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

func (r rig) prints(job sandbox.Job, want string) sandbox.Result {
	r.t.Helper()
	result := r.ends(job, sandbox.Exited)
	if got := strings.TrimSpace(string(result.Output)); got != want || result.ExitCode != 0 || result.Spoiled {
		r.t.Fatalf("exit %d, spoiled %v, output:\n%s\nwant:\n%s", result.ExitCode, result.Spoiled, got, want)
	}
	return result
}

func (r rig) says(result sandbox.Result, part string) {
	r.t.Helper()
	if !strings.Contains(string(result.Output), part) {
		r.t.Fatalf("output lacks %q:\n%.2000s", part, result.Output)
	}
}
