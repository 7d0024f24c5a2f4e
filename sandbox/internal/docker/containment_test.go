package docker

import (
	"fmt"
	"net"
	"os"
	"strings"
	"testing"

	"mutbox/images"
	"mutbox/internal/testkit"
	"mutbox/sandbox"
)

func TestContainerHasNoPrivileges(t *testing.T) {
	t.Setenv("PLANTED_SECRET", "planted")
	box := containerBox(t, smallProject(t))
	wantShell(t, box, `id -un; test "$(id -u)" != 0`, "mutbox")
	wantShell(t, box, `awk '/^(CapEff|CapBnd|NoNewPrivs)/ { printf "%s ", $2 }' /proc/self/status`, "0000000000000000 0000000000000000 1")
	wantShell(t, box, `echo "${PLANTED_SECRET-unset}"; ls -A "$HOME"`, "unset")
	wantShell(t, box, `ulimit -Hc; cat /proc/1/comm /proc/sys/net/ipv4/tcp_max_tw_buckets /proc/sys/kernel/hostname`, "0\nsupervisor\n0\nlocalhost")
	wantShell(t, box, `getent hosts localhost >/dev/null && cat `+box.Paths().Tools+`/tool`, "overlay")
	wantShellFailure(t, box, "touch /planted", "Read-only file system")
	for _, dir := range []string{".", "/tmp", "/dev/shm", "$HOME", box.Paths().Cache} {
		wantShell(t, box, fmt.Sprintf(`cd %s && printf '#!/bin/sh\necho ran' >x && chmod +x x && ./x`, dir), "ran")
	}

	engine := realEngine(t)
	found, err := engine.docker.ContainerInspect(t.Context(), ourContainers(t, engine)[0].ID)
	testkit.Must(t, err)
	if host := found.HostConfig; host.LogConfig.Type != "none" || host.Memory < 2<<30 || host.MemorySwap != host.Memory || *host.PidsLimit < 512 {
		t.Errorf("the container has %+v", host)
	}
}

func TestContainerReachesAListenerOnlyOnTheHostNetwork(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	defer func() { _ = listener.Close() }()
	connect := fmt.Sprintf(`bash -c 'echo >/dev/tcp/127.0.0.1/%d'`, listener.Addr().(*net.TCPAddr).Port)
	cfg := smallProject(t)
	wantShellFailure(t, containerBox(t, cfg), connect, "refused")
	cfg.Network = "host"
	wantShell(t, containerBox(t, cfg), connect, "")
}

func TestContainerSeesAHostFolderOnlyAsMounted(t *testing.T) {
	shared := t.TempDir()
	testkit.PlantFiles(t, shared, map[string]string{"secret": "planted"})
	testkit.Must(t, os.Chmod(shared, 0o777))
	read, write := "cat "+shared+"/secret", "echo new >"+shared+"/new"
	cfg := smallProject(t)
	wantShellFailure(t, containerBox(t, cfg), read, "No such file")

	cfg.Mounts = []images.Mount{{Source: shared, Target: shared}}
	box := containerBox(t, cfg)
	wantShell(t, box, read, "planted")
	wantShellFailure(t, box, write, "Read-only file system")

	// Putting /tmp and the copy back between jobs must not reach into what is mounted in them.
	for _, target := range []string{shared, cfg.Root + "/data/shared"} {
		cfg.Mounts = append(cfg.Mounts, images.Mount{Source: shared, Target: target, Writable: true})
	}
	box = containerBox(t, cfg)
	wantShell(t, box, write+"; touch /tmp/x data/x", "")
	wantShell(t, box, read+"; cat data/shared/new", "plantednew")
	testkit.Must(t, box.Close())
	if left, _ := os.ReadDir(shared); len(left) != 2 {
		t.Errorf("the shared folder holds %v", left)
	}
}

func TestContainerLimitsStopOnlyWhatPassesThem(t *testing.T) {
	cfg := smallProject(t)
	roomy := containerBox(t, cfg)
	cfg.Limits = sandbox.Limits{Memory: 32 << 20, Disk: 4 << 20, Pids: 16}
	tight := preparedSandbox(t, cfg)
	for want, script := range map[sandbox.Ending]string{
		sandbox.OutOfMemory:    "dd if=/dev/zero of=/dev/null bs=200M count=1 status=none",
		sandbox.OutOfDisk:      "head -c 8000000 /dev/zero >/tmp/large",
		sandbox.OutOfProcesses: "for i in $(seq 60); do sleep 60 & done",
	} {
		wantShell(t, roomy, script, "")
		box, err := tight.Start(t.Context())
		testkit.Must(t, err)
		if r := inShell(t, box, script); r.Ending != want {
			t.Errorf("%s: %s with %d and %q, want %s", script, r.Ending, r.ExitCode, r.Output, want)
		}
	}
}

func TestUnenforcedLimitIsANoticeOrWhenStrictARefusal(t *testing.T) {
	engine := realEngine(t)
	cfg, notices := projectAt(t, t.TempDir(), nil)
	engine.info.Unenforced = []string{"swap"}
	prepared, err := sandbox.Prepare(t.Context(), engine, cfg)
	testkit.Must(t, err)
	testkit.Must(t, prepared.Close())
	if !strings.Contains(strings.Join(*notices, "\n"), "cannot enforce the swap limit") {
		t.Errorf("the notices are %q", *notices)
	}
	cfg.Strict = true
	_, err = sandbox.Prepare(t.Context(), engine, cfg)
	testkit.WantWords(t, err, true, "swap limit", "--untrusted")
}

func TestPrepareRefusesWhatTheEngineCannotGive(t *testing.T) {
	engine, cfg, folder := realEngine(t), smallProject(t), t.TempDir()
	mount := func(source, target string) func(*sandbox.Config) {
		return func(c *sandbox.Config) { c.Mounts = []images.Mount{{Source: source, Target: target}} }
	}
	for words, change := range map[string]func(*sandbox.Config){
		`no runtime "nonesuch"`:         func(c *sandbox.Config) { c.Runtime = "nonesuch" },
		`no network "container:other"`:  func(c *sandbox.Config) { c.Network = "container:other" },
		"docker pull nonesuch:1":        func(c *sandbox.Config) { c.Environment.Image = "nonesuch:1" },
		"is not the name of an image":   func(c *sandbox.Config) { c.Environment.Image = "Two Words" },
		"does not fit --disk":           func(c *sandbox.Config) { c.Limits.Disk = 100 },
		"cannot be negative":            func(c *sandbox.Config) { c.Limits.Pids = -1 },
		"cannot stand at":               func(c *sandbox.Config) { c.Root = "/" },
		"no such file":                  mount(folder+"/missing", "/data"),
		"the sandbox itself needs":      mount(folder, cfg.Root),
		"does not exist in the read-on": mount(folder, "/usr/nonesuch"),
	} {
		changed := cfg
		change(&changed)
		_, err := sandbox.Prepare(t.Context(), engine, changed)
		testkit.WantWords(t, err, true, words)
	}
	cfg.Runtime = engine.system.DefaultRuntime
	wantShell(t, containerBox(t, cfg), "cat a", "content")

	engine.info.SeesHostFiles = false
	_, err := sandbox.Prepare(t.Context(), engine, cfg)
	testkit.WantWords(t, err, true, "does not see this machine's files", "--image")
}
