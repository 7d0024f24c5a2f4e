package job

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"mutbox/internal/engine"
	"mutbox/internal/runner"
	"mutbox/mutators"
	"mutbox/reports"
)

// results turns the engine's records into the journal, the progress bar and the report.
type results struct {
	job    *job
	report *reports.Report
	append func(entry) error
	stream *stream
	// begun says that a baseline has passed, so that there is something to report.
	begun bool

	mu      sync.Mutex
	mutants map[string]*reports.Mutant
	changed map[string]bool
	asides  map[string]reports.FlakyTest
	setups  []string
}

func newResults(j *job, report *reports.Report, appendEntry func(entry) error) *results {
	r := &results{
		job: j, report: report, append: appendEntry,
		mutants: map[string]*reports.Mutant{}, changed: map[string]bool{}, asides: map[string]reports.FlakyTest{},
	}
	for _, file := range report.Files {
		for i := range file.Mutants {
			r.mutants[file.Mutants[i].ID] = &file.Mutants[i]
		}
	}
	return r
}

// resume enters what an earlier run had found when it was cut short.
func (r *results) resume(earlier []entry) {
	for _, e := range earlier {
		r.enter(e)
	}
	judged := 0
	for _, mutant := range r.mutants {
		if mutant.Status != reports.Pending && mutant.Status != reports.Ignored {
			judged++
		}
	}
	if judged > 0 {
		r.begun = true
		r.job.notice(fmt.Sprintf("resuming: %s judged already", plural(judged, "mutant")))
	}
}

// enter returns the status that the entry's mutant had before, if it has one.
func (r *results) enter(e entry) (before reports.Status) {
	if aside := e.Aside; aside != nil {
		r.asides[e.Stack+aside.Test] = reports.FlakyTest{Name: aside.Name, Failures: aside.Failures, Runs: aside.Runs, Reason: aside.Message}
		return ""
	}
	mutant, verdict := r.mutants[e.Mutant], e.Verdict
	if mutant == nil {
		return ""
	}
	before = mutant.Status
	mutant.Status, mutant.StatusReason, mutant.Static = verdict.Status, verdict.Reason, verdict.AtLoad
	mutant.CoveredBy, mutant.KilledBy = verdict.CoveredBy, nil
	mutant.TestsCompleted, mutant.Duration = verdict.TestsRun, verdict.Milliseconds
	if verdict.Killer != "" {
		mutant.KilledBy = []string{verdict.Killer}
	}
	if mutant.Mutbox == nil {
		mutant.Mutbox = &reports.Details{}
	}
	details := mutant.Mutbox
	details.Path, details.Check, details.Verified = verdict.Path, verdict.Check, verdict.Check != ""
	details.CoveringTests, details.Failure = verdict.Covering, verdict.Failure
	r.changed[e.Mutant] = verdict.Changed
	return before
}

func (r *results) finish() *reports.Report {
	j, run := r.job, r.report.Mutbox
	j.enter("")
	run.Version, run.Notices, run.Phases = j.ui.Version, j.notices, j.phases
	run.Scope = reports.Scope{Paths: j.cfg.Paths, Operators: j.cfg.Operators, Mutants: j.cfg.Mutants}
	run.Setup, run.Command = strings.Join(r.setups, "; "), j.cfg.Command
	run.Seconds = time.Since(j.started).Round(time.Millisecond).Seconds()
	run.FlakyTests = slices.SortedFunc(maps.Values(r.asides), func(a, b reports.FlakyTest) int { return cmp.Compare(a.Name, b.Name) })
	names := r.report.TestNames()
	isUnlisted := func(test string) bool { return names[test] == "" }
	for id, mutant := range r.mutants {
		if mutant.Mutbox != nil && mutant.Mutbox.Verified {
			run.Verified++
		}
		if r.changed[id] {
			run.Changed++
		}
		// A mutant can add a test, which the baseline then does not list. A resumed run may stop before it lists any.
		mutant.KilledBy = slices.DeleteFunc(mutant.KilledBy, isUnlisted)
		mutant.CoveredBy = slices.DeleteFunc(slices.Clone(mutant.CoveredBy), isUnlisted)
	}
	r.report.Finish()
	return r.report
}

// An observer follows the engine through one suite.
type observer struct {
	*results
	suite   *suite
	pending []*runner.Mutant
}

func (r *results) observe(s *suite, mutants []*runner.Mutant) engine.Observer {
	return r.stream.follow(s, &observer{r, s, mutants})
}

func (o *observer) Notice(text string) { o.job.notice(text) }

func (o *observer) Stage(name string) {
	o.job.enter(name)
	if name != "mutants" {
		o.job.ui.Progress.Stage(name)
	}
}

func (o *observer) Ready(baseline engine.Baseline) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.begun = true
	if o.report.TestFiles == nil {
		o.report.TestFiles = map[string]*reports.TestFile{}
	}
	for _, test := range baseline.Tests {
		if o.report.TestFiles[test.File] == nil {
			o.report.TestFiles[test.File] = &reports.TestFile{}
		}
		file := o.report.TestFiles[test.File]
		file.Tests = append(file.Tests, reports.Test{ID: test.ID, Name: test.Name})
	}

	setup := o.job.describe(cmp.Or(baseline.Runner, o.suite.Toolchain))
	o.setups = append(o.setups, setup)
	passing := "the tests pass"
	if baseline.Passing == 1 {
		passing = "1 test passes"
	} else if baseline.Passing > 1 {
		passing = fmt.Sprintf("%d tests pass", baseline.Passing)
	}
	files := map[*mutators.Source]bool{}
	for _, m := range o.pending {
		files[m.Source] = true
	}
	progress := o.job.ui.Progress
	progress.Line(setup)
	progress.Line(fmt.Sprintf("%s in %.1f s · %s in %s", passing, baseline.Wall.Seconds(), plural(len(o.pending), "mutant"), plural(len(files), "file")))
	progress.Start(len(o.pending))
	for _, m := range o.pending {
		if status := o.mutants[m.ID].Status; status != reports.Pending {
			progress.Update(reports.Pending, status)
		}
	}
}

func (o *observer) Record(record engine.Record) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	e := entry{o.suite.Name, record}
	if err := o.append(e); err != nil {
		return err
	}
	if before := o.enter(e); before != "" {
		o.job.ui.Progress.Update(before, record.Verdict.Status)
	}
	return nil
}
