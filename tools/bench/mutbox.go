//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"mutbox/reports"
)

// A mutboxRun is one way to run mutbox. Its name is that of its step, its log and its kept report.
type mutboxRun struct {
	name, program, sandbox string
	workers                int
	// streams has mutbox print each verdict as it arrives, so that the first can be timed.
	streams   bool
	arguments []string
}

func (b *bench) usualRun(name string) mutboxRun {
	return mutboxRun{name: name, program: b.mutbox, sandbox: "docker", workers: b.workers}
}

func (b *bench) runMutbox(ctx context.Context, c checkout, how mutboxRun) (s sample, err error) {
	kept := b.reportPath(c, how.name)
	if err := errors.Join(os.RemoveAll(kept), os.RemoveAll(filepath.Join(b.cacheHome(), "mutbox", "snapshots"))); err != nil {
		return s, err
	}
	argv := []string{how.program, "run", "--sandbox", how.sandbox, "--workers", strconv.Itoa(how.workers), "--log-level", "info"}
	argv = append(argv, how.arguments...)
	output, watch := launch{log: how.name}, verdictWatch{started: time.Now()}
	if how.streams {
		argv, output.stdout = append(argv, "--jsonl"), &watch
	}
	if s.cost, err = b.measure(ctx, c, output, argv...); err != nil {
		return s, err
	}
	if s.Failed {
		return s, errors.New("mutbox failed; see " + b.logPath(c, how.name))
	}
	if s.FirstVerdict = watch.first.Seconds(); how.streams && watch.first == 0 {
		return s, errors.New("mutbox printed no verdict; see " + b.logPath(c, how.name))
	}
	if err := os.Rename(filepath.Join(c.root, ".mutbox", "report.json.zst"), kept); err != nil {
		return s, err
	}
	report, err := readReport(kept)
	if err == nil {
		s.readMutbox(report)
	}
	return s, err
}

// reportPath is where the report of a step's last run is kept, beside its log.
func (b *bench) reportPath(c checkout, name string) string {
	return strings.TrimSuffix(b.logPath(c, name), ".log") + ".json.zst"
}

// A verdictWatch takes the output of --jsonl, and times the first verdict that took a run of tests.
type verdictWatch struct {
	started time.Time
	first   time.Duration
	unread  []byte
}

func (w *verdictWatch) Write(output []byte) (int, error) {
	if w.first == 0 {
		w.unread = append(w.unread, output...)
	}
	for w.first == 0 {
		line, rest, complete := bytes.Cut(w.unread, []byte("\n"))
		if !complete {
			break
		}
		var result struct{ Status reports.Status }
		if json.Unmarshal(line, &result) == nil && ranTests(result.Status) {
			w.first = time.Since(w.started)
		}
		w.unread = rest
	}
	return len(output), nil
}

// readMutbox gives the switched mutants a share of the whole mutant stage, in proportion to their durations.
// Work that belongs to no single mutant is then counted too.
func (s *sample) readMutbox(report *reports.Report) {
	s.Verdicts = map[string]reports.Status{}
	var all, onSwitched float64
	for _, m := range report.All() {
		s.Verdicts[m.ID] = m.Status
		switched := m.Mutbox != nil && m.Mutbox.Path == "switched"
		if ranTests(m.Status) || m.Status == reports.NoCoverage {
			if s.Viable++; switched {
				s.Switched++
			}
		}
		if ranTests(m.Status) {
			if s.Tested, all = s.Tested+1, all+m.Duration; switched {
				s.SwitchedTested, onSwitched = s.SwitchedTested+1, onSwitched+m.Duration
			}
		}
	}
	if all > 0 {
		s.SwitchedWall = report.Mutbox.Phases["mutants"] * onSwitched / all
	}
}

// findOrBuild returns the path of the mutbox that a name stands for: a program, or else a git ref of this repository.
// Each commit is built only once.
func (b *bench) findOrBuild(ctx context.Context, name string) (string, error) {
	if file, err := os.Stat(name); err == nil && file.Mode().IsRegular() {
		return filepath.Abs(name)
	}
	printed, err := exec.CommandContext(ctx, "git", "rev-parse", "--verify", "--end-of-options", name+"^{commit}").Output()
	if err != nil {
		return "", fmt.Errorf("-earlier has %q, which is neither a file nor a git ref", name)
	}
	commit := strings.TrimSpace(string(printed))
	program := filepath.Join(b.dir, earlier, commit, "mutbox")
	if _, err := os.Stat(program); err == nil {
		return program, nil
	}
	repository, err := os.Getwd()
	if err != nil {
		return "", err
	}
	source := program + "-source"
	return program, runAll(ctx,
		[]string{"mkdir", "-p", source},
		[]string{"git", "-C", repository, "archive", "--output", source + ".tar", commit},
		[]string{"tar", "-xf", source + ".tar", "-C", source},
		[]string{"go", "build", "-C", source, "-buildvcs=false", "-o", program, "."},
		[]string{"rm", "-r", source, source + ".tar"})
}
