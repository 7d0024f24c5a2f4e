package backends

import (
	"errors"
	"fmt"
	"testing"

	"mutbox/sandbox"
)

// Every attempt here is bounded, and runs only on the back ends that are isolated.

var tightLimits = sandbox.Limits{Memory: 100 << 20, Disk: 16 << 20, Pids: 20}

func tight(cfg *sandbox.Config) { cfg.Limits = tightLimits }

func TestMemoryIsTheJobsOwn(t *testing.T) {
	onEachTarget(t, sandbox.Isolated, func(t *testing.T, on target) {
		r := on.rig(t, tight)
		// A pod has no limit of its own on processes.
		if r.Enforced().Memory < tightLimits.Memory || r.Enforced().Pids < tightLimits.Pids && !on.traits.Has(sandbox.Remote) {
			t.Errorf("the cgroup has %+v", r.Enforced())
		}
		const hold = "import time; held = b'x' * (%d << 20); "
		r.prints(r.cold("print(open('/proc/self/oom_score_adj').read(), open('/proc/1/oom_score_adj').read() != '1000\\n')"), "1000\n True")
		r.prints(r.warm(fmt.Sprintf(hold, 60), "os.fork(); os.fork(); time.sleep(0.2)"), "")
		// This is over the job's limit and under the container's.
		if got := r.ends(r.warm("", fmt.Sprintf(hold, 120)+"time.sleep(100)"), sandbox.OutOfMemory); got.Spoiled {
			t.Error("a job that the supervisor stopped spoiled the box")
		}
		// No process maps this memory, so only the container's limit can stop it.
		const unmapped = "import time; fd = os.memfd_create('x')\nfor _ in range(400): os.write(fd, bytes(1 << 20))\ntime.sleep(100)"
		if got := r.ends(r.cold(unmapped), sandbox.OutOfMemory); !got.Spoiled {
			t.Error("an OOM kill did not spoil the box")
		}
	})
}

func TestRunningOutOfProcesses(t *testing.T) {
	onEachTarget(t, sandbox.Isolated, func(t *testing.T, on target) {
		const fork = "import time\ntry:\n for _ in range(%d): os.fork() or time.sleep(100)\nexcept OSError: time.sleep(0.1); os._exit(%d)"
		r := on.rig(t, tight)
		r.prints(r.warm("", fmt.Sprintf(fork, tightLimits.Pids-2, 1)), "")
		if on.traits.Has(sandbox.Remote) {
			// In a pod no fork fails. The supervisor counts the processes, and ends them.
			r.ends(r.warm("", fmt.Sprintf(fork, 100, 1)+"\ntime.sleep(100)"), sandbox.OutOfProcesses)
			r.prints(r.cold("print([name for name in os.listdir('/proc') if name.isdigit()] == ['1', str(os.getpid())])"), "True")
			return
		}
		if got := r.ends(r.warm("", fmt.Sprintf(fork, 100, 1)), sandbox.OutOfProcesses); !got.Spoiled {
			t.Error("the box is not spoiled")
		}
		if _, err := r.Run(t.Context(), shellJob("")); !errors.Is(err, sandbox.ErrLost) {
			t.Errorf("a spoiled box gave %v", err)
		}
		r = on.rig(t, tight)
		r.ends(r.cold(fmt.Sprintf(fork, 100, 0)), sandbox.Exited)
	})
}

func TestAFullDiskIsEmptiedAgain(t *testing.T) {
	onEachTarget(t, sandbox.Isolated, func(t *testing.T, on target) {
		r := on.rig(t, tight)
		const fill = `rm -f a.txt; head -c 80000000 /dev/zero > "%s/big" 2> /dev/null; exit %d`
		for _, folder := range []string{".", "$TMPDIR", "$HOME"} {
			if got := r.ends(shellJob(fmt.Sprintf(fill, folder, 1)), sandbox.OutOfDisk); got.Spoiled {
				t.Errorf("%s: spoiled", folder)
			}
			r.prints(shellJob(fmt.Sprintf(fill, folder, 0)), "")
			r.prints(shellJob(`head -c 1000000 /dev/zero > "`+folder+`/small" && cat a.txt`), "a.txt")
		}
		r.ends(shellJob("exit 1"), sandbox.Exited)
		if got := r.ends(shellJob(fmt.Sprintf(fill, r.Paths().Cache, 1)), sandbox.OutOfDisk); !got.Spoiled {
			t.Error("a full cache did not spoil the box")
		}
	})
}

func TestAFloodOfOutputEndsTheJob(t *testing.T) {
	onEachTarget(t, sandbox.Isolated, func(t *testing.T, on target) {
		r := on.rig(t, nil)
		const flood = "import time\nfor _ in range(%d): os.write(1, bytes(1 << 20))\n"
		r.ends(r.warm("", fmt.Sprintf(flood, 10)), sandbox.Exited)
		r.ends(r.warm("", fmt.Sprintf(flood, 300)+"time.sleep(100)"), sandbox.TooMuchOutput)
		r.prints(r.warm("", "print('calm')"), "calm")
	})
}

func TestSharedMemoryDoesNotReachTheNextJob(t *testing.T) {
	onEachTarget(t, sandbox.Isolated, func(t *testing.T, on target) {
		r := on.rig(t, nil)
		const startup = "import ctypes; libc = ctypes.CDLL(None); libc.shmget(1, 4096, 0o1600)"
		const leave = "libc.shmget(2, 4096, 0o1600); libc.semget(2, 1, 0o1600); libc.msgget(2, 0o1600); open('/dev/shm/x', 'w')\n"
		const count = "print([len(list(open('/proc/sysvipc/' + kind))) - 1 for kind in ('shm', 'sem', 'msg')], os.listdir('/dev/shm'))"
		r.prints(r.warm(startup, leave+count), "[2, 1, 1] ['x']")
		r.prints(r.warm(startup, count), "[1, 0, 0] []")
		r.prints(r.cold(count), "[0, 0, 0] []")
	})
}

func TestJobsCannotReachTheirSupervisor(t *testing.T) {
	onEachTarget(t, sandbox.Isolated, func(t *testing.T, on target) {
		r := on.rig(t, nil)
		r.prints(r.cold("for number in range(1, 65): os.kill(1, number)"), "")
		const try = "for name in ('fd/0', 'fd/1', 'mem'):\n try: os.open(f'/proc/%s/{name}', os.O_RDONLY); print('open')\n except PermissionError: print('shut')"
		r.prints(r.cold(fmt.Sprintf(try, "1")), "shut\nshut\nshut")
		r.prints(r.cold(fmt.Sprintf(try, "self")), "open\nopen\nopen")
	})
}

func TestUnreadableFilesArePutBackWithoutPrivileges(t *testing.T) {
	onEachTarget(t, sandbox.Isolated, func(t *testing.T, on target) {
		r := on.rig(t, nil)
		const list = `find . -mindepth 1 -printf '%P %m\n' | sort; find "$TMPDIR" -maxdepth 1 -name z; cat pkg/deep/c.txt`
		const pristine = "a.txt 644\npkg 755\npkg/b.txt 644\npkg/deep 755\npkg/deep/c.txt 644\nc.txt"
		r.prints(shellJob(`mkdir -p x/y "$TMPDIR/z"; touch x/y/f; echo > pkg/deep/c.txt; chmod 0 a.txt x/y x "$TMPDIR/z" pkg/deep/c.txt pkg/deep pkg .`), "")
		r.prints(shellJob(list), pristine)
		r.prints(r.cold("for _ in range(300): os.mkdir('d' * 100); os.chdir('d' * 100)"), "")
		r.prints(shellJob(list), pristine)
		const startup = "os.chmod('pkg/deep', 0o500); os.chmod('a.txt', 0)"
		r.prints(r.warm(startup, "open('pkg/deep/c.txt', 'w')"), "")
		r.prints(r.warm(startup, "print(open('pkg/deep/c.txt').read(), os.access('pkg/deep', os.W_OK), os.access('a.txt', os.R_OK))"), "c.txt False False")
		r.prints(shellJob(list), pristine)
	})
}
