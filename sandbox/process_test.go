package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"mutbox/images"
	"mutbox/internal/fault"
)

func TestThePrivateCopyLinksToMountsAndLeavesThemAlone(t *testing.T) {
	cfg, python := rigConfig(t, Limits{})
	venv := filepath.Join(cfg.Root, "pkg", ".venv")
	if err := os.MkdirAll(filepath.Join(venv, "lib"), 0o755); err != nil {
		t.Fatal(err)
	}
	cfg.Environment.Mounts = append(cfg.Environment.Mounts, images.Mount{Source: venv, Target: venv})
	r := startProcessRig(t, cfg, python)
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
	r := processRig(t, Limits{})
	bystander := exec.Command("cat")
	input, _ := bystander.StdinPipe()
	if err := bystander.Start(); err != nil {
		t.Fatal(err)
	}
	job := r.warm("import time; os.write(3, b'ready\\n'); os.read(3, 99); os.write(3, b'pid "+strconv.Itoa(bystander.Process.Pid)+"\\n'); time.sleep(100)", "")
	job.Budget.Wall = 50 * time.Millisecond
	r.ends(job, ServerFailed)
	_ = input.Close()
	if err := bystander.Wait(); err != nil {
		t.Errorf("the bystander: %v", err)
	}
}

// A host that is killed closes the supervisor's streams, and removes nothing.
func TestASupervisorCleansUpAfterItsHost(t *testing.T) {
	cfg, python := rigConfig(t, Limits{})
	binary, err := supervisorBinary(t.Context(), runtime.GOOS, runtime.GOARCH)
	if err != nil {
		t.Fatal(err)
	}
	stream, destroy, err := spawnSupervisor(supervisorCommand(binary))
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	box, err := openBox(t.Context(), stream, processSetup(cfg, folder), destroy)
	if err != nil {
		t.Fatal(err)
	}
	job := rig{box, t, python}.cold("import time\nif os.fork() == 0: os.setsid(); os.write(1, b'%d' % os.getpid())\ntime.sleep(100)")
	daemon := cancelOnWrite{func() { _ = box.Close() }, make(chan string, 1)}
	job.Stdout = daemon
	if _, err := box.Run(t.Context(), job); !errors.Is(err, ErrLost) {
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
	r := processRig(t, Limits{})
	if _, err := r.Run(t.Context(), shellJob("kill -KILL $PPID; exit 1")); !errors.Is(err, ErrLost) {
		t.Errorf("got %v", err)
	}
}

func TestTheSupervisorIsCompiledOnceAndNamesAMissingCompiler(t *testing.T) {
	want, err := supervisorBinary(t.Context(), runtime.GOOS, runtime.GOARCH)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", t.TempDir())
	if got, err := supervisorBinary(t.Context(), runtime.GOOS, runtime.GOARCH); got != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	if _, err := supervisorBinary(t.Context(), "linux", "arm64"); !strings.Contains(fault.HintOf(err), "install Go") {
		t.Errorf("got %v", err)
	}
}
