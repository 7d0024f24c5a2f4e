package docker

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"mutbox/images"
	"mutbox/internal/testkit"
)

func TestSpecialFileInTheToolchainIsCoveredUnlessShared(t *testing.T) {
	toolchain := t.TempDir()
	testkit.PlantFiles(t, toolchain, map[string]string{"run/plain": "content", "lib/plain": ""})
	for _, name := range []string{"one", "run/two", "lib/three"} {
		testkit.Must(t, syscall.Mkfifo(toolchain+"/"+name, 0o600))
	}
	list := "cd " + toolchain + "; for f in one run/two lib/three; do test -p $f && printf '%s ' $f; done; cat run/plain"
	cfg, notices := projectAt(t, t.TempDir(), nil, toolchain)
	closed := preparedSandbox(t, cfg)
	if said := strings.Join(*notices, "\n"); strings.Count(said, "is a socket, FIFO or device") != 3 {
		t.Errorf("the notices are %q", said)
	}

	cfg.Mounts = []images.Mount{{Source: toolchain + "/run"}}
	wantShell(t, containerBox(t, cfg), list, "run/two content")

	// One that goes away during the run must not keep the next container from starting.
	testkit.Must(t, os.Remove(toolchain+"/one"))
	box, err := closed.Start(t.Context())
	testkit.Must(t, err)
	wantShell(t, box, list, "content")
}
