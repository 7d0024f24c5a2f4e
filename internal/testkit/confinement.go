package testkit

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// These probes do not ask mutbox, so that a broken sandbox fails its tests and does not skip them.

func findNamespaces() (string, error) {
	if output, err := exec.Command("unshare", "-Urmnpf", "--mount-proc", "true").CombinedOutput(); err != nil {
		return "", fmt.Errorf("no user namespaces (%w): %s", err, output)
	}
	return "namespaces", nil
}

func findLandlock() (string, error) {
	const createRuleset, askVersion = 444, 1
	if runtime.GOOS == "linux" {
		if version, _, errno := syscall.Syscall(createRuleset, 0, 0, askVersion); errno == 0 && version >= 2 {
			return "Landlock", nil
		}
	}
	return "", errors.New("no Landlock: it needs Linux 5.19")
}

// hasDefaultEngine reports whether a mutbox with no variables would find an engine, which tests must leave alone.
func hasDefaultEngine() bool {
	for _, socket := range []string{"/var/run/docker.sock", fmt.Sprintf("/run/user/%d/docker.sock", os.Getuid()), "/run/podman/podman.sock"} {
		if _, err := os.Stat(socket); err == nil {
			return true
		}
	}
	return false
}
