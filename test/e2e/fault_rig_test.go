package e2e

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/client"

	"mutbox/internal/store"
	"mutbox/internal/testkit"
	"mutbox/reports"
)

// patience is how long a test waits for an event. It matters only when the test is broken.
const patience = 3 * time.Minute

// A faultRig is a copy of testdata/verdicts/faults. A gate is a FIFO at which that project's tests wait,
// so that a fault can be caused at a known point of the run.
type faultRig struct {
	*sample
	gates, cache string
	// host is the engine's address that mutbox is given. It may be that of a relay.
	host   string
	engine *client.Client
}

func newFaultRig(t *testing.T, cache string) *faultRig {
	r := &faultRig{sample: newSample(t, "faults", cache), cache: cache, host: testkit.Docker(t)}
	r.gates = filepath.Join(filepath.Dir(r.folder), "gates")
	r.check(errors.Join(os.Mkdir(r.gates, 0o755), os.Chmod(r.gates, 0o755)))
	var err error
	r.engine, err = connect(r.host)
	r.check(err)
	t.Cleanup(func() { _ = r.engine.Close() })
	return r
}

func (r *faultRig) await(event string, happened func() bool) {
	r.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("gave up waiting until %s", event)
		}
	}
}

func (r *faultRig) stored(name string) string { return filepath.Join(r.folder, store.Folder, name) }

func (r *faultRig) read(name string) []byte {
	r.Helper()
	content, err := os.ReadFile(name)
	r.check(err)
	return content
}

// A faultRun is one mutbox, in a process group of its own as under a shell.
type faultRun struct {
	*faultRig
	*exec.Cmd
	output bytes.Buffer
	ended  chan struct{}
	// gate is the open end of the FIFO at which a test waits.
	gate *os.File
	// While a test holds reaping, nothing waits for mutbox, so a dead one stays a zombie.
	reaping sync.Mutex
}

func (r *faultRig) command(flags ...string) *faultRun {
	run := &faultRun{faultRig: r, ended: make(chan struct{})}
	run.Cmd = exec.CommandContext(r.Context(), "mutbox", append([]string{
		"run", "--operators", "boolean", "--workers", "1", "--timeout", "10m", "--python", r.python,
		"--mount", r.gates, "--pass-env", "GATES=" + r.gates, "--pass-env", "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1",
	}, flags...)...)
	run.Env = slices.Concat(r.env, []string{"HOME=" + filepath.Join(r.cache, "home"), "XDG_CACHE_HOME=" + r.cache, "DOCKER_HOST=" + r.host})
	run.Dir, run.Stdout, run.Stderr, run.SysProcAttr = r.folder, &run.output, &run.output, &syscall.SysProcAttr{Setpgid: true}
	return run
}

func (r *faultRun) start() *faultRun {
	r.check(r.Start())
	go func() {
		r.reaping.Lock()
		defer r.reaping.Unlock()
		_ = r.Wait() // exits looks at the status
		close(r.ended)
	}()
	return r
}

func (r *faultRig) run(flags ...string) *faultRun { return r.command(flags...).start() }

func (r *faultRun) hasEnded() bool {
	select {
	case <-r.ended:
		return true
	default:
		return false
	}
}

// startUntil starts mutbox and returns once a test waits at the gate. It then removes the gate, so that later tests pass it.
func (r *faultRun) startUntil(gate string) *faultRun {
	r.Helper()
	fifo := filepath.Join(r.gates, gate)
	r.check(errors.Join(syscall.Mkfifo(fifo, 0o666), os.Chmod(fifo, 0o666)))
	r.start()
	r.await("a test is at the gate", func() bool {
		if r.hasEnded() {
			r.Fatalf("mutbox ended before the gate:\n%s", &r.output)
		}
		// This fails while the FIFO has no reader.
		r.gate, _ = os.OpenFile(fifo, os.O_WRONLY|syscall.O_NONBLOCK, 0)
		return r.gate != nil
	})
	r.Cleanup(func() { _ = r.gate.Close() })
	r.check(os.Remove(fifo))
	return r
}

func (r *faultRun) signal(signal syscall.Signal) *faultRun {
	r.check(syscall.Kill(-r.Process.Pid, signal))
	return r
}

// exits waits for the end, and requires the code (-1 for death by a signal) and each pattern in the output.
func (r *faultRun) exits(code int, patterns ...string) *faultRun {
	r.Helper()
	r.await("mutbox ends", r.hasEnded)
	if r.ProcessState.ExitCode() != code {
		r.Fatalf("%v, want exit code %d:\n%s", r.ProcessState, code, &r.output)
	}
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).Match(r.output.Bytes()) {
			r.Errorf("no %q in:\n%s", pattern, &r.output)
		}
	}
	return r
}

func (r *faultRun) containers() []container.Summary {
	found, err := containersOf(r.engine, strconv.Itoa(r.Process.Pid))
	r.check(err)
	return found
}

func (r *faultRun) leftNoContainer() {
	r.Helper()
	for _, left := range r.containers() {
		r.Errorf("%s is left, %s", left.Names[0], left.State)
	}
}

// reported requires the statuses of the last report: an initial for each mutant, in the order of the source.
func (r *faultRig) reported(want string) {
	r.Helper()
	report, err := store.LastReport(r.folder)
	r.check(err)
	got := ""
	for _, mutant := range report.All() {
		got += string(mutant.Status[:1])
		for _, test := range slices.Concat(mutant.CoveredBy, mutant.KilledBy) {
			if report.TestNames()[test] == "" {
				r.Errorf("mutant %s names the test %s, which the report lacks", mutant.ID, test)
			}
		}
	}
	if complete := !strings.Contains(want, string(reports.Pending[:1])); got != want || report.Mutbox.Complete != complete {
		r.Errorf("the report has %s and complete=%v, want %s", got, report.Mutbox.Complete, want)
	}
}

// forgive makes the tests pass with the two mutants before the gate. Judging one again then shows as a survivor.
func (r *faultRig) forgive() {
	r.check(os.WriteFile(filepath.Join(r.gates, "forgive"), nil, 0o644))
}

// resumes requires that the next run keeps the verdicts from before the gate, and ends as a whole run does.
func (r *faultRig) resumes(flags ...string) {
	r.Helper()
	r.forgive()
	r.run(flags...).exits(0, "resuming: 4 mutants judged already").leftNoContainer()
	r.reported(wholeRun)
}
