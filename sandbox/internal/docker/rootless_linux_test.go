package docker

import (
	"os"
	"syscall"
	"testing"

	"mutbox/images"
	"mutbox/internal/testkit"
)

// The shipping task runs this case on an engine that really is rootless.
func TestARootlessEngineGetsItsOwnUserAndNoBindThatItCannotMake(t *testing.T) {
	e, cfg, shared := realEngine(t), smallProject(t), t.TempDir()
	e.system.SecurityOptions = answeringEngine(t, "docker-rootless-cgroup1").system.SecurityOptions
	testkit.PlantFiles(t, shared, map[string]string{"file": "shown", "below/file": "under the mount"})
	testkit.Must(t, os.Chmod(shared, 0o755))
	if err := syscall.Mount("tmpfs", shared+"/below", "tmpfs", 0, "mode=777"); err != nil {
		t.Skip("only root can mount:", err)
	}
	t.Cleanup(func() { testkit.Must(t, syscall.Unmount(shared+"/below", syscall.MNT_DETACH)) })
	testkit.PlantFiles(t, shared, map[string]string{"below/other": "in the mount"})
	cfg.Mounts = []images.Mount{{Source: shared, Target: "/data"}}

	box := boxOf(t, e, cfg)
	wantShell(t, box, `echo "$(id -u):$(id -g)"; cat /data/file; ls -A /data/below`, "65534:65534\nshown")
	wantShellFailure(t, box, "touch /data/below/new", "Read-only file system")
	found, err := e.docker.ContainerInspect(t.Context(), ourContainers(t, e)[0].ID)
	testkit.Must(t, err)
	for _, m := range found.HostConfig.Mounts {
		if m.Target == "/data" && m.BindOptions.NonRecursive {
			t.Error("a user namespace would refuse the bind")
		}
	}
}
