package backends

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"mutbox/images"
	"mutbox/internal/testkit"
	"mutbox/sandbox"
	"mutbox/sandbox/internal/local"
)

func TestThePrivateCopyLinksToMountsAndLeavesThemAlone(t *testing.T) {
	var cfg sandbox.Config
	var venv string
	r := plainProcesses.rig(t, func(c *sandbox.Config) {
		cfg, venv = *c, filepath.Join(c.Root, "pkg", ".venv")
		testkit.Must(t, os.MkdirAll(filepath.Join(venv, "lib"), 0o755))
		c.Environment.Mounts = append(c.Environment.Mounts, images.Mount{Source: venv, Target: venv})
	})
	r.prints(shellJob(`basename "$PWD"; ls pkg/.venv; mv pkg moved; chmod 0 moved; rm a.txt`), "shop\nlib")
	r.prints(shellJob("ls pkg/.venv"), "lib")
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]bool{venv + "/lib": true, cfg.Root + "/a.txt": true, filepath.Dir(r.Paths().Cache): false} {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestOtherProcessesAreLeftAlone(t *testing.T) {
	r := plainProcesses.rig(t, nil)
	bystander := exec.Command("cat")
	input, _ := bystander.StdinPipe()
	if err := bystander.Start(); err != nil {
		t.Fatal(err)
	}
	job := r.warm("import time; os.write(3, b'ready\\n'); os.read(3, 99); os.write(3, b'pid "+strconv.Itoa(bystander.Process.Pid)+"\\n'); time.sleep(100)", "")
	job.Budget.Wall = 50 * time.Millisecond
	r.ends(job, sandbox.ServerFailed)
	_ = input.Close()
	if err := bystander.Wait(); err != nil {
		t.Errorf("the bystander: %v", err)
	}
}

// A host that is killed closes the supervisor's streams, and removes nothing.
func TestASupervisorCleansUpAfterItsHost(t *testing.T) {
	cfg, python := rigConfig(t)
	binary, err := local.Supervisor(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	spawned, err := local.Spawn(local.Command(binary))
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	box, err := sandbox.OpenBox(t.Context(), cfg, local.Setup(cfg, folder), spawned.Out, spawned.In, spawned.Stop)
	if err != nil {
		t.Fatal(err)
	}
	job := rig{python: python}.cold("import time\nif os.fork() == 0: os.setsid(); os.write(1, b'%d' % os.getpid())\ntime.sleep(100)")
	daemon := cancelOnWrite{func() { _ = box.Close() }, make(chan string, 1)}
	job.Stdout = daemon
	if _, err := box.Run(t.Context(), job); !errors.Is(err, sandbox.ErrLost) {
		t.Fatalf("got %v", err)
	}
	if pid, err := strconv.Atoi(<-daemon.written); err != nil || syscall.Kill(pid, 0) == nil {
		t.Errorf("the daemon %d lives (%v)", pid, err)
	}
	if _, err := os.Stat(folder); err == nil {
		t.Error("the copy is still there")
	}
}

func TestADeadSupervisorGivesNoVerdict(t *testing.T) {
	r := plainProcesses.rig(t, nil)
	if _, err := r.Run(t.Context(), shellJob("kill -KILL $PPID; exit 1")); !errors.Is(err, sandbox.ErrLost) {
		t.Errorf("got %v", err)
	}
}

func TestTheProcessSandboxSaysThatItConfinesNothing(t *testing.T) {
	var notices []string
	plainProcesses.rig(t, func(cfg *sandbox.Config) { cfg.Notice = func(text string) { notices = append(notices, text) } })
	testkit.WantNotices(t, notices, "no security boundary")
}

func TestAPrivateCopyHasNoMountAtAnotherPath(t *testing.T) {
	cfg, _ := rigConfig(t)
	cfg.Mounts = []images.Mount{{Source: "/a", Target: "/b"}}
	_, err := sandbox.Prepare(t.Context(), plainProcesses.backend(t), cfg)
	testkit.WantWords(t, err, true, "--mount", "needs Docker")
}
