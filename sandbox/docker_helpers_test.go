package sandbox

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"

	"mutbox/images"
	"mutbox/internal/testkit"
)

func realEngine(t *testing.T) *Engine {
	t.Helper()
	engine, err := connect(t.Context(), "docker", only(map[string]string{"DOCKER_HOST": testkit.Docker(t)}))
	noFault(t, err)
	t.Cleanup(engine.Close)
	return engine
}

// projectAt writes a project and returns its config, with these toolchain folders, and the notices to come.
func projectAt(t *testing.T, root string, files map[string]string, toolchain ...string) (Config, *[]string) {
	t.Helper()
	names := plantFiles(t, root, files)
	// Only the snapshot goes to a private cache: the supervisor would be compiled anew in each.
	cache := os.Getenv("XDG_CACHE_HOME")
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	snapshot, err := TakeSnapshot(root, names, nil, map[string][]byte{"tool": []byte("overlay")})
	t.Setenv("XDG_CACHE_HOME", cache)
	noFault(t, err)
	environment, err := images.Host(toolchain)
	noFault(t, err)
	var notices []string
	return Config{Root: root, Snapshot: snapshot, Environment: environment, Notice: func(text string) { notices = append(notices, text) }}, &notices
}

func smallProject(t *testing.T) Config {
	t.Helper()
	cfg, _ := projectAt(t, filepath.Join(t.TempDir(), "project"), map[string]string{"a": "content"})
	return cfg
}

func preparedSandbox(t *testing.T, cfg Config) *Sandbox {
	t.Helper()
	sandbox, err := realEngine(t).Prepare(t.Context(), cfg)
	noFault(t, err)
	t.Cleanup(func() { noFault(t, sandbox.Close()) })
	return sandbox
}

func containerBox(t *testing.T, cfg Config) *Box {
	t.Helper()
	box, err := preparedSandbox(t, cfg).Start(t.Context())
	noFault(t, err)
	return box
}

func inShell(t *testing.T, box *Box, script string) Result {
	t.Helper()
	result, err := box.Run(t.Context(), Job{Program: Program{Argv: []string{"sh", "-c", script}}, KeepOutput: true, Budget: Budget{Wall: time.Minute}})
	noFault(t, err)
	return result
}

func wantShell(t *testing.T, box *Box, script, want string) {
	t.Helper()
	if r := inShell(t, box, script); r.Ending != Exited || r.ExitCode != 0 || strings.TrimSpace(string(r.Output)) != want {
		t.Errorf("%s: %s with %d and %q, want %q", script, r.Ending, r.ExitCode, r.Output, want)
	}
}

func wantShellFailure(t *testing.T, box *Box, script, words string) {
	t.Helper()
	if r := inShell(t, box, script); r.ExitCode == 0 || !strings.Contains(string(r.Output), words) {
		t.Errorf("%s: %s with %d and %q, want a failure with %q", script, r.Ending, r.ExitCode, r.Output, words)
	}
}

func labelledContainers(t *testing.T, engine *Engine, label, value string) []container.Summary {
	t.Helper()
	listed, err := engine.docker.ContainerList(t.Context(), container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("label", label+"="+value))})
	noFault(t, err)
	return listed
}

func ourContainers(t *testing.T, engine *Engine) []container.Summary {
	t.Helper()
	return labelledContainers(t, engine, ownerLabel, ownerOf(os.Getpid()))
}
