package docker

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"

	"mutbox/images"
	"mutbox/internal/testkit"
	"mutbox/sandbox"
)

func realEngine(t *testing.T) *engine {
	t.Helper()
	found, err := connect(t.Context(), only(map[string]string{"DOCKER_HOST": testkit.Docker(t)}))
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, found.Close()) })
	return found.(*engine)
}

// projectAt writes a project and returns its config, with these toolchain folders, and the notices to come.
func projectAt(t *testing.T, root string, files map[string]string, toolchain ...string) (sandbox.Config, *[]string) {
	t.Helper()
	names := testkit.PlantFiles(t, root, files)
	// Only the snapshot goes to a private cache: the supervisor would be compiled anew in each.
	cache := os.Getenv("XDG_CACHE_HOME")
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	snapshot, err := sandbox.TakeSnapshot(root, names, nil, map[string][]byte{"tool": []byte("overlay")})
	t.Setenv("XDG_CACHE_HOME", cache)
	testkit.Must(t, err)
	environment, err := images.Host(toolchain)
	testkit.Must(t, err)
	var notices []string
	var mu sync.Mutex
	notice := func(text string) {
		mu.Lock()
		defer mu.Unlock()
		notices = append(notices, text)
	}
	return sandbox.Config{Root: root, Snapshot: snapshot, Environment: environment, Notice: notice}, &notices
}

func smallProject(t *testing.T) sandbox.Config {
	t.Helper()
	cfg, _ := projectAt(t, filepath.Join(t.TempDir(), "project"), map[string]string{"a": "content"})
	return cfg
}

func preparedSandbox(t *testing.T, cfg sandbox.Config) *sandbox.Sandbox {
	t.Helper()
	prepared, err := sandbox.Prepare(t.Context(), realEngine(t), cfg)
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, prepared.Close()) })
	return prepared
}

func containerBox(t *testing.T, cfg sandbox.Config) *sandbox.Box {
	t.Helper()
	return boxOf(t, realEngine(t), cfg)
}

func boxOf(t *testing.T, e *engine, cfg sandbox.Config) *sandbox.Box {
	t.Helper()
	prepared, err := sandbox.Prepare(t.Context(), e, cfg)
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, prepared.Close()) })
	box, err := prepared.Start(t.Context())
	testkit.Must(t, err)
	return box
}

func inShell(t *testing.T, box *sandbox.Box, script string) sandbox.Result {
	t.Helper()
	result, err := box.Run(t.Context(), sandbox.Job{Program: sandbox.Program{Argv: []string{"sh", "-c", script}}, KeepOutput: true, Budget: sandbox.Budget{Wall: time.Minute}})
	testkit.Must(t, err)
	return result
}

func wantShell(t *testing.T, box *sandbox.Box, script, want string) {
	t.Helper()
	if r := inShell(t, box, script); r.Ending != sandbox.Exited || r.ExitCode != 0 || strings.TrimSpace(string(r.Output)) != want {
		t.Errorf("%s: %s with %d and %q, want %q", script, r.Ending, r.ExitCode, r.Output, want)
	}
}

func wantShellFailure(t *testing.T, box *sandbox.Box, script, words string) {
	t.Helper()
	if r := inShell(t, box, script); r.ExitCode == 0 || !strings.Contains(string(r.Output), words) {
		t.Errorf("%s: %s with %d and %q, want a failure with %q", script, r.Ending, r.ExitCode, r.Output, words)
	}
}

func labelledContainers(t *testing.T, engine *engine, label, value string) []container.Summary {
	t.Helper()
	listed, err := engine.docker.ContainerList(t.Context(), container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("label", label+"="+value))})
	testkit.Must(t, err)
	return listed
}

func ourContainers(t *testing.T, engine *engine) []container.Summary {
	t.Helper()
	return labelledContainers(t, engine, ownerLabel, ownerOf(os.Getpid()))
}
