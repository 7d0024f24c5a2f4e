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
	// FirstVerdict is the time until mutbox's first verdict that took a run of tests.
	FirstVerdict float64
	// Switched counts the viable mutants that took the switched path, of Viable. SwitchedTested of them ran tests, and
	// SwitchedWall is their share of the mutant stage.
	Switched, Viable, SwitchedTested int
	SwitchedWall                     float64
	// Share, unless zero, is the part of its mutants from which the wall time and the counts are estimated.
	Share float64
	// Verdicts has mutbox's verdict on each mutant, by ID.
	Verdicts map[string]reports.Status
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
	if s.cost, err = b.measure(ctx, c, launch{log: mutmut, limit: limit}, c.program("mutmut"), "run", "--max-children", strconv.Itoa(b.workers)); err != nil {
		return s, err
	}
	err = s.readMutmut(os.DirFS(c.root))
	return s, err
}

func (s *sample) readMutmut(project fs.FS) error {
	return doublestar.GlobWalk(project, "mutants/**/*.py.meta", func(path string, _ fs.DirEntry) error {
		var results struct {
			Codes map[string]*int `json:"exit_code_by_key"`
		}
		text, err := fs.ReadFile(project, path)
		if err == nil {
			err = json.Unmarshal(text, &results)
		}
		for _, code := range results.Codes {
			if code != nil && !slices.Contains(mutmutRanNone, *code) {
				s.Tested++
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
	if s.cost, err = b.measure(ctx, c, launch{log: irradiate, limit: limit}, append(argv, c.irradiate...)...); err != nil {
		return s, err
	}
	report, err := readReport(output)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	} else if err != nil {
		return s, err
	}
	var busy float64
	for _, m := range report.All() {
		if m.Status == reports.Timeout {
			s.Tested, busy = s.Tested+1, busy+irradiateTimeout
		} else if ranTests(m.Status) {
			s.Tested, busy = s.Tested+1, busy+m.Duration/1000
		}
	}
	printed, err := os.ReadFile(b.logPath(c, irradiate))
	s.estimateWhole(printed, busy/float64(b.workers))
	return s, err
}

var sampledLine = regexp.MustCompile(`Sampled (\d+) of (\d+) mutants`)

// estimateWhole scales a sampled run up to all mutants. Only the time that irradiate reports for mutants is scaled, which favours it.
func (s *sample) estimateWhole(printed []byte, onMutants float64) {
	match := sampledLine.FindSubmatch(printed)
	if match == nil || bytes.Equal(match[1], match[2]) {
		return
	}
	part, _ := strconv.ParseFloat(string(match[1]), 64)
	all, _ := strconv.ParseFloat(string(match[2]), 64)
	s.extrapolate(part/all, onMutants)
}

// extrapolate scales the counts, and the part of the wall time that went to mutants, from a share of them to all.
func (s *sample) extrapolate(share, onMutants float64) {
	s.Share = share
	s.Wall += onMutants * (1/s.Share - 1)
	s.Tested = int(float64(s.Tested) / s.Share)
}
