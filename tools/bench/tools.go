//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"mutbox/reports"
)

// A sample is one run of one tool on one project.
type sample struct {
	cost
	// Tested counts the mutants that ran tests.
	Tested int
	// InFunctions counts those of them that did not run at import, and InFunctionsWall is their share of the wall time.
	InFunctions     int
	InFunctionsWall float64
	// Start is the time before mutbox's first mutant, and Mutants that from its first to its last.
	Start, Mutants float64
	// Switched counts the viable mutants that took the switched path, of Viable. SwitchedTested of them ran tests, and
	// SwitchedWall is their share of the mutant stage.
	Switched, Viable, SwitchedTested int
	SwitchedWall                     float64
	// Share, unless zero, is the part of its mutants from which the wall time and the counts are estimated.
	Share float64
	// Detected is mutbox's verdict on each mutant.
	Detected map[string]bool
}

// count adds a mutant that ran tests and kept one of the workers busy for some seconds.
func (s *sample) count(seconds float64, workers int, atImport bool) {
	s.Tested++
	if !atImport {
		s.InFunctions++
		s.InFunctionsWall += seconds / float64(workers)
	}
}

func (b *bench) runMutbox(ctx context.Context, c checkout, label, sandbox string, workers int) (s sample, err error) {
	if err := os.RemoveAll(filepath.Join(b.cacheHome(), "mutbox", "snapshots")); err != nil {
		return s, err
	}
	s.cost, err = b.measure(ctx, c, label, 0, b.mutbox, "run", "--sandbox", sandbox, "--workers", strconv.Itoa(workers))
	if err != nil {
		return s, err
	}
	if s.Failed {
		return s, errors.New("mutbox failed; see " + b.logPath(c, label))
	}
	// Keep the report beside the log, so that scripts/oracle.py can check it later.
	kept := strings.TrimSuffix(b.logPath(c, label), ".log") + ".json.zst"
	if err := os.Rename(filepath.Join(c.root, ".mutbox", "report.json.zst"), kept); err != nil {
		return s, err
	}
	report, err := readReport(kept)
	if err == nil {
		s.readMutbox(report)
	}
	return s, err
}

// readMutbox divides the time of the whole mutant stage among the mutants, in proportion to their durations.
// Work that belongs to no single mutant is then counted too.
func (s *sample) readMutbox(report *reports.Report) {
	phases := report.Mutbox.Phases
	s.Start, s.Mutants = phases["scope"]+phases["snapshot"]+phases["baseline"], phases["mutants"]
	s.Detected = map[string]bool{}
	var all float64
	for _, m := range report.All() {
		if ranTests(m.Status) {
			all += m.Duration
			s.count(m.Duration, 1, m.Static)
		}
		switched := m.Mutbox != nil && m.Mutbox.Path == "switched"
		if ranTests(m.Status) || m.Status == reports.NoCoverage {
			if s.Viable++; switched {
				s.Switched++
			}
		}
		if ranTests(m.Status) && switched {
			s.SwitchedTested, s.SwitchedWall = s.SwitchedTested+1, s.SwitchedWall+m.Duration
		}
		s.Detected[m.ID] = m.Status.Detected()
	}
	s.InFunctionsWall *= s.Mutants / all
	s.SwitchedWall *= s.Mutants / all
}

func ranTests(status reports.Status) bool { return status.Detected() || status == reports.Survived }

func readReport(path string) (*reports.Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return reports.Read(file)
}

// mutmutConfig ends a runaway as soon as mutbox does: after a second and ten times the baseline. Its default is 15 s.
var mutmutConfig = []string{"[mutmut]", "timeout_multiplier=10", "timeout_constant=0.1"}

// mutmutRanNone has mutmut's codes for a mutant with no tests, and for one that was interrupted or skipped.
var mutmutRanNone = []int{5, 33, 2, -2, 34}

func (b *bench) runMutmut(ctx context.Context, c checkout, limit time.Duration) (s sample, err error) {
	config := filepath.Join(c.root, "setup.cfg")
	own, err := os.ReadFile(config)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return s, err
	}
	if err := os.WriteFile(config, append(own, "\n"+strings.Join(slices.Concat(mutmutConfig, c.mutmut), "\n")+"\n"...), 0o600); err != nil {
		return s, err
	}
	if s.cost, err = b.measure(ctx, c, "mutmut", limit, c.program("mutmut"), "run", "--max-children", strconv.Itoa(b.workers)); err != nil {
		return s, err
	}
	printed, err := os.ReadFile(b.logPath(c, "mutmut"))
	err = errors.Join(err, s.readMutmut(os.DirFS(c.root), b.workers))
	s.timeByRate(printed)
	return s, err
}

var rateLine = regexp.MustCompile(`([\d.]+) mutations/second`)

// timeByRate takes the time from the rate that mutmut prints, since its fork server does not time each mutant.
func (s *sample) timeByRate(printed []byte) {
	if match := rateLine.FindSubmatch(printed); match != nil && s.InFunctionsWall == 0 {
		rate, _ := strconv.ParseFloat(string(match[1]), 64)
		s.InFunctionsWall = float64(s.InFunctions) / rate
	}
}

func (s *sample) readMutmut(project fs.FS, workers int) error {
	return doublestar.GlobWalk(project, "mutants/**/*.py.meta", func(path string, _ fs.DirEntry) error {
		var results struct {
			Codes   map[string]*int    `json:"exit_code_by_key"`
			Seconds map[string]float64 `json:"durations_by_key"`
		}
		text, err := fs.ReadFile(project, path)
		if err == nil {
			err = json.Unmarshal(text, &results)
		}
		for name, code := range results.Codes {
			if code != nil && !slices.Contains(mutmutRanNone, *code) {
				s.count(results.Seconds[name], workers, false)
			}
		}
		if s.Stopped {
			return nil // it may have been writing the file
		}
		return err
	})
}

// irradiateTimeout is the least that irradiate waits, in seconds, whatever its flags. It reports no time for a timeout.
const irradiateTimeout = 10

func (b *bench) runIrradiate(ctx context.Context, c checkout, limit time.Duration) (s sample, err error) {
	output := filepath.Join(c.root, "irradiate.json")
	// Its source patches are left out: each starts a new process, which would make it look slower.
	argv := []string{
		c.program("irradiate"), "run", "--no-source-patch", "--workers", strconv.Itoa(b.workers),
		"--python", c.program("python"), "--report", "json", "-o", output,
	}
	if b.sample > 0 {
		argv = append(argv, "--sample", strconv.Itoa(b.sample))
	}
	if s.cost, err = b.measure(ctx, c, "irradiate", limit, append(argv, c.irradiate...)...); err != nil {
		return s, err
	}
	report, err := readReport(output)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err != nil {
		return s, err
	}
	for _, m := range report.All() {
		if m.Status == reports.Timeout {
			s.count(irradiateTimeout, b.workers, false)
		} else if ranTests(m.Status) {
			s.count(m.Duration/1000, b.workers, false)
		}
	}
	printed, err := os.ReadFile(b.logPath(c, "irradiate"))
	s.estimateWhole(printed)
	return s, err
}

var sampledLine = regexp.MustCompile(`Sampled (\d+) of (\d+) mutants`)

// estimateWhole scales a sampled run up to all mutants. Only the time that irradiate reports for mutants is scaled, which favours it.
func (s *sample) estimateWhole(printed []byte) {
	match := sampledLine.FindSubmatch(printed)
	if match == nil || bytes.Equal(match[1], match[2]) {
		return
	}
	part, _ := strconv.ParseFloat(string(match[1]), 64)
	all, _ := strconv.ParseFloat(string(match[2]), 64)
	s.Share = part / all
	s.Wall += s.InFunctionsWall * (1/s.Share - 1)
	s.InFunctionsWall /= s.Share
	s.Tested = int(float64(s.Tested) / s.Share)
	s.InFunctions = s.Tested
}
