package backends

import (
	"fmt"
	"testing"
	"time"

	"mutbox/sandbox"
)

func TestAServerStaysUntilAnotherProgramRuns(t *testing.T) {
	inEachRig(t, func(t *testing.T, r rig) {
		const startup = "print('starting'); open('made.txt', 'w').write('made'); os.remove('a.txt')"
		const look = "print(sorted(os.listdir()), open('made.txt').read()); open('made.txt', 'w').write('spoilt'); open('a.txt', 'w')"
		for range 3 {
			if got := r.prints(r.warm(startup, look), "['made.txt', 'pkg'] made"); got.Server != 1 {
				t.Errorf("server %d", got.Server)
			}
		}
		if got := r.prints(r.warm("", "print(sorted(os.listdir()))"), "['a.txt', 'pkg']"); got.Server != 2 {
			t.Errorf("server %d", got.Server)
		}
		r.prints(r.warm(startup, look), "['made.txt', 'pkg'] made")
		r.prints(shellJob("ls; cat a.txt"), "a.txt\npkg\na.txt")
	})
}

func TestReportsSurviveAnyEndingAndOnlyTheirOwnJob(t *testing.T) {
	inEachRig(t, func(t *testing.T, r rig) {
		for _, c := range []struct {
			code   string
			ending sandbox.Ending
			report string
		}{
			{"report('passed')", sandbox.Exited, "passed"},
			{"", sandbox.Exited, ""},
			{"report('half'); os.kill(os.getpid(), 15)", sandbox.Signalled, "half"},
			{"shared[24] = 2", sandbox.Exited, "\x00\x00"},
			{"shared[24:32] = b'\\xff' * 8", sandbox.Exited, ""},
			{"report('looping'); step(1, cpu=0.05)\nwhile True: pass", sandbox.OutOfCPU, "looping"},
			{"import time; report('stuck'); step(1, wall=0.05); time.sleep(100)", sandbox.OutOfTime, "stuck"},
			{"import time; step(1, 9e12, 9e12); time.sleep(0.1)", sandbox.Exited, ""},
		} {
			if got := r.ends(r.warm("", c.code), c.ending); string(got.Report) != c.report || got.Server != 1 {
				t.Errorf("%s: report %q from server %d", c.code, got.Report, got.Server)
			}
		}
		r.prints(r.cold("os.ftruncate(4, 0)"), "")
		r.prints(r.warm("", "report('again')"), "")
	})
}

func TestEachStepHasItsOwnClock(t *testing.T) {
	inEachRig(t, func(t *testing.T, r rig) {
		const spin = "import time\nfor i in range(1, 13):\n step(%s, cpu=0.3); end = time.process_time() + 0.05\n while time.process_time() < end: pass"
		if got := r.prints(r.warm("", fmt.Sprintf(spin, "i")), ""); got.CPU < 500*time.Millisecond {
			t.Errorf("CPU is %v", got.CPU)
		}
		r.ends(r.warm("", fmt.Sprintf(spin, "1")), sandbox.OutOfCPU)
	})
}

func TestFilesThatTheServerHoldsArePutBack(t *testing.T) {
	inEachRig(t, func(t *testing.T, r rig) {
		const startup = "fd = os.open('a.txt', os.O_RDWR); mapped = mmap.mmap(os.open('pkg/b.txt', os.O_RDWR), 0); mapped[0]"
		const look = "print(os.pread(fd, 9, 0), mapped[:])"
		for _, c := range []struct {
			change string
			server int
		}{
			{"os.pwrite(fd, b'changed', 0)", 1},
			{"mapped[0]; mapped[:1] = b'X'", 1},
			{"os.pwrite(fd, b'X', 0); os.remove('a.txt')", 2},
		} {
			r.prints(r.warm(startup, c.change), "")
			if got := r.prints(r.warm(startup, look), "b'a.txt' b'b.txt'"); got.Server != c.server {
				t.Errorf("%s: server %d", c.change, got.Server)
			}
		}
	})
}

func TestTheServersProcessesAreKept(t *testing.T) {
	inEachRig(t, func(t *testing.T, r rig) {
		const startup = "import subprocess, time; helper = subprocess.Popen(['sleep', '100'])"
		const kill = "os.kill(helper.pid, 9)\nwhile subprocess.getoutput(f'cat /proc/{helper.pid}/stat').split()[2] != 'Z': pass"
		for i, code := range []string{"os.kill(helper.pid, 0)", "os.kill(helper.pid, 0)", kill, "os.kill(helper.pid, 0)"} {
			if got := r.prints(r.warm(startup, code), ""); got.Server != 1+i/3 {
				t.Errorf("job %d: server %d", i, got.Server)
			}
		}
	})
}

func TestAFailingServerGivesNoVerdict(t *testing.T) {
	inEachRig(t, func(t *testing.T, r rig) {
		const ready = "import time; os.write(3, b'ready\\n'); os.read(3, 99); "
		const child = "pid = os.fork() or time.sleep(100); "
		for startup, want := range map[string]string{
			"raise KeyError('broken')":                                                    "KeyError: 'broken'",
			"sys.exit(0)":                                                                 "exited with status 0 before it was ready",
			"os.write(3, b'hello\\n')":                                                    `wrote "hello" out of turn`,
			"os.write(3, b'x' * 9999)":                                                    "out of turn",
			ready + "os.write(3, b'status 0\\n'); time.sleep(100)":                        "before it started the job",
			ready + "os.write(3, b'pid 1\\n'); time.sleep(100)":                           "before it started the job",
			ready + "os.write(3, b'pid -1\\n'); time.sleep(100)":                          "before it started the job",
			ready + "os.write(3, b'pid %d\\n' % os.getpid())":                             "before it started the job",
			ready + child + "os.write(3, b'pid %d\\nstatus 0\\n' % pid); time.sleep(100)": "out of turn during the job",
		} {
			r.says(r.ends(r.warm(startup, ""), sandbox.ServerFailed), want)
		}
		r.says(r.ends(r.warm("", "import time; time.sleep(0.1); os.kill(os.getppid(), 15)"), sandbox.ServerFailed), "died of signal 15")

		slow := r.warm("import time; report('collecting'); step(1, wall=0.05); time.sleep(100)", "")
		if got := r.ends(slow, sandbox.ServerFailed); string(got.Report) != "collecting" {
			t.Errorf("report is %q", got.Report)
		}
		slow = r.warm("while True: pass", "")
		slow.Startup.CPU = 100 * time.Millisecond
		r.says(r.ends(slow, sandbox.ServerFailed), "out of CPU time")
		deaf := r.warm(ready+"time.sleep(100)", "")
		deaf.Budget.Wall = 100 * time.Millisecond
		r.ends(deaf, sandbox.ServerFailed)
		r.prints(r.warm("", "print('fine')"), "fine")
	})
}
