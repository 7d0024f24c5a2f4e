package e2e

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"mutbox/internal/testkit"
)

// The statuses of the mutants in testdata/verdicts/faults, by their initials.
const (
	wholeRun   = "KSKKKSN"
	atTheGate  = "KSKPPPN"
	notStarted = "PPPPPPP"
)

func TestFaults(t *testing.T) {
	testkit.Docker(t)
	testkit.Python(t)
	// The subtests share one cache, and the first fills it before the others start.
	cache := t.TempDir()
	t.Run("SecondRun", func(t *testing.T) { aSecondRunIsRefusedAndDisturbsNothing(newFaultRig(t, cache)) })
	for name, test := range map[string]func(*faultRig){
		"CtrlCInALoop":    ctrlCEndsAnEndlessLoop,
		"CtrlCInBaseline": ctrlCInTheBaselineOutlivesItsPipeline,
		"SIGTERM":         sigtermLeavesAPartialReport,
		"NoDocker":        ctrlCInventsNoKillInTheProcessSandbox,
		"Kill9":           orphansEndByThemselves,
		"Kill9Frozen":     aFrozenOrphanIsSwept,
		"ContainerKilled": aKilledContainerChangesNoVerdict,
		"EngineStopped":   aStoppedEngineCostsNoVerdict,
		"AnswerLost":      aContainerThatWasNeverHeardOfIsRemoved,
		"DiskFull":        aFullDiskKeepsTheJournalAndTheOldReport,
		"Damage":          damagedFilesAreMadeAgain,
		"ProjectChanged":  anEditEndsTheResuming,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newFaultRig(t, cache))
		})
	}
}

func aSecondRunIsRefusedAndDisturbsNothing(r *faultRig) {
	first := r.command().startUntil("mutant")
	r.run("--no-cache").exits(2, "another mutbox run is at work").leftNoContainer()
	if journal := r.read(r.stored("journal")); bytes.Count(journal, []byte(`"Killed"`)) != 2 {
		r.Errorf("the first run's journal is now:\n%s", journal)
	}
	r.check(first.gate.Close())
	first.exits(0).leftNoContainer()
	r.reported(wholeRun)
}

func ctrlCEndsAnEndlessLoop(r *faultRig) {
	run := r.command().startUntil("mutant")
	_, err := run.gate.WriteString("spin")
	r.check(err)
	r.await("the loop has begun", func() bool {
		_, err := run.gate.WriteString(".")
		return errors.Is(err, syscall.EPIPE)
	})
	run.signal(syscall.SIGINT).exits(130, "error: interrupted", "hint: the next run resumes").leftNoContainer()
	r.reported(atTheGate)
	// A resumed run that is stopped in its baseline keeps the verdicts too.
	r.command().startUntil("baseline").signal(syscall.SIGINT).exits(130)
	r.reported(atTheGate)
	r.resumes()
}

// Ctrl-C also ends the tee in `mutbox run 2>&1 | tee log`.
func ctrlCInTheBaselineOutlivesItsPipeline(r *faultRig) {
	reader, writer, err := os.Pipe()
	r.check(err)
	run := r.command("--report", "json", "--report", "html")
	run.Stdout, run.Stderr = writer, writer
	run.startUntil("baseline")
	r.check(errors.Join(reader.Close(), writer.Close()))
	run.signal(syscall.SIGINT).exits(130).leftNoContainer()
	r.reported(notStarted)
	r.read(r.stored("report.html"))
}

func sigtermLeavesAPartialReport(r *faultRig) {
	// The report and the log lie in the project, and must not make the next run take it for another one.
	log, err := os.Create(filepath.Join(r.folder, "run.log"))
	r.check(err)
	defer log.Close()
	logged := func() *faultRun {
		run := r.command("--report", "json=partial.json")
		run.Stdout = log
		return run
	}
	logged().startUntil("mutant").signal(syscall.SIGTERM).exits(143, "stopped by a signal").leftNoContainer()
	r.reported(atTheGate)
	if partial := r.read(filepath.Join(r.folder, "partial.json")); bytes.Count(partial, []byte(`"Pending"`)) != strings.Count(atTheGate, "P") {
		r.Errorf("the partial report is %s", partial)
	}
	r.forgive()
	logged().start().exits(0, "resuming: 4 mutants")
	r.reported(wholeRun)
}

func ctrlCInventsNoKillInTheProcessSandbox(r *faultRig) {
	run := r.command("--sandbox", "process").startUntil("mutant").signal(syscall.SIGINT).exits(130)
	if _, err := run.gate.WriteString("."); !errors.Is(err, syscall.EPIPE) {
		r.Errorf("the test still waits at its gate: %v", err)
	}
	r.reported(atTheGate)
	r.resumes("--sandbox", "process")
}

func orphansEndByThemselves(r *faultRig) {
	run := r.command()
	// No other run sweeps the containers of a zombie.
	run.reaping.Lock()
	if running := run.startUntil("mutant").containers(); len(running) != 1 {
		r.Errorf("the run has %d containers", len(running))
	}
	run.signal(syscall.SIGKILL)
	r.await("the orphan is gone", func() bool { return len(run.containers()) == 0 })
	run.reaping.Unlock()
	run.exits(-1)
	r.resumes()
}

func aFrozenOrphanIsSwept(r *faultRig) {
	run := r.command().startUntil("mutant")
	r.check(r.engine.ContainerPause(r.Context(), run.containers()[0].ID))
	run.signal(syscall.SIGKILL).exits(-1)
	r.resumes()
	run.leftNoContainer()
}

// The mutant at this gate survives, so a death that is taken for a kill shows.
func aKilledContainerChangesNoVerdict(r *faultRig) {
	run := r.command().startUntil("survivor")
	r.forgive()
	r.check(r.engine.ContainerKill(r.Context(), run.containers()[0].ID, "KILL"))
	run.exits(0).leftNoContainer()
	r.reported(wholeRun)
}

func aStoppedEngineCostsNoVerdict(r *faultRig) {
	relay := r.throughRelay()
	run := r.command().startUntil("mutant")
	relay.stop()
	run.exits(3, "error: the Docker engine", "hint: .*the next run resumes")
	r.reported(atTheGate)
	r.run().exits(3, "does not answer")
	r.throughRelay()
	r.resumes()
	run.leftNoContainer()
}

func aContainerThatWasNeverHeardOfIsRemoved(r *faultRig) {
	r.throughRelay().losesAnswerTo.Store(new("/containers/create?name="))
	r.run().exits(3, "could not create a container").leftNoContainer()
}

func aFullDiskKeepsTheJournalAndTheOldReport(r *faultRig) {
	folder := r.stored("")
	r.check(os.Mkdir(folder, 0o755))
	if output, err := exec.CommandContext(r.Context(), "mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", folder).CombinedOutput(); err != nil {
		giveUp := r.Skipf
		if os.Getenv("CI") == "true" {
			giveUp = r.Fatalf
		}
		giveUp("mounting a tmpfs needs root on Linux: %v %s", err, output)
	}
	r.Cleanup(func() { r.check(syscall.Unmount(folder, 0)) })
	// The journal has room until its last page is full, so the second run must have more than a page to
	// write. It has, as it checks each of these mutants.
	more := os.Getpagesize() / 100
	r.check(os.WriteFile(filepath.Join(r.folder, "unused.py"), []byte("def unused(f):\n"+strings.Repeat("    f(True)\n", more)), 0o644))
	r.command().startUntil("mutant").signal(syscall.SIGINT).exits(130)
	journal, report := r.read(r.stored("journal")), r.read(r.stored("report.json.zst"))

	if err := os.WriteFile(r.stored("ballast"), make([]byte, 1<<20), 0o644); !errors.Is(err, syscall.ENOSPC) {
		r.Fatalf("filling the disk: %v", err)
	}
	r.run().exits(3, "error: .*journal cannot be written: no space", "notice: .*report.json.zst cannot be written", "hint: free some disk space").leftNoContainer()
	if now := r.read(r.stored("journal")); !bytes.HasPrefix(now, journal) || !bytes.HasSuffix(now, []byte("\n")) {
		r.Errorf("the journal is now:\n%s", now)
	}
	if halves, _ := filepath.Glob(r.stored("*.tmp")); len(halves) > 0 || !bytes.Equal(report, r.read(r.stored("report.json.zst"))) {
		r.Errorf("the old report has changed, or has half a new one beside it: %q", halves)
	}

	r.check(os.Remove(r.stored("ballast")))
	r.forgive()
	r.run().exits(0, "resuming")
	r.reported(wholeRun + strings.Repeat("N", more))
}

func damagedFilesAreMadeAgain(r *faultRig) {
	r.cache = r.TempDir()
	r.command().startUntil("mutant").signal(syscall.SIGKILL).exits(-1)
	cached, _ := filepath.Glob(filepath.Join(r.cache, "mutbox", "*", "*"))
	for _, name := range cached {
		r.check(os.Truncate(name, int64(len(r.read(name))/2)))
	}
	journal := r.read(r.stored("journal"))
	r.check(os.Truncate(r.stored("journal"), int64(bytes.LastIndex(journal, []byte(`"Killed"`)))))
	r.forgive()
	r.run().exits(0, "journal is torn or damaged", "cached snapshot was damaged", "cached supervisor was damaged", "resuming: 3 mutants")
	// Only the torn verdict was reached again.
	r.reported("KSSKKSN")
}

func anEditEndsTheResuming(r *faultRig) {
	r.command().startUntil("mutant").signal(syscall.SIGINT).exits(130)
	r.check(os.WriteFile(filepath.Join(r.folder, "data.txt"), nil, 0o644))
	r.forgive()
	r.run().exits(0, "notice: the unfinished run is not resumed")
	r.reported("SSSKKSN")
}
