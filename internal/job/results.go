package job

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"mutbox/internal/changes"
	"mutbox/internal/model"
	"mutbox/internal/project"
	"mutbox/internal/store"
	"mutbox/reports"
)

// results turns the engine's records into the journal, the progress bar and the report.
type results struct {
	job    *job
	report *reports.Report
	append func(store.Record) error
	stream *stream
	// begun says that a baseline has passed, so that there is something to report.
	begun bool

	mu          sync.Mutex
	mutants     map[string]*reports.Mutant
	verdicts    map[string]model.Verdict
	resumed     map[string]bool
	quarantined map[string]reports.FlakyTest
	setups      []string
}

func newResults(j *job) *results {
	r := &results{
		job: j, report: project.Outline(j.targets), append: func(store.Record) error { return nil },
		mutants: map[string]*reports.Mutant{}, verdicts: map[string]model.Verdict{}, resumed: map[string]bool{},
		quarantined: map[string]reports.FlakyTest{},
	}
	for _, file := range r.report.Files {
		for i := range file.Mutants {
			r.mutants[file.Mutants[i].ID] = &file.Mutants[i]
		}
	}
	return r
}

// resume enters what an earlier run had found when it was cut short.
func (r *results) resume(earlier []store.Record) {
	for _, e := range earlier {
		r.enter(e)
		r.resumed[e.Mutant] = true
	}
	judged := 0
	for _, mutant := range r.mutants {
		if mutant.Status != reports.Pending && mutant.Status != reports.Ignored {
			judged++
		}
	}
	if judged > 0 {
		r.begun = true
		r.job.notice(fmt.Sprintf("resuming: %s judged already", reports.Plural(judged, "mutant")))
	}
}

// enter returns the status that the record's mutant had before, if it has one.
func (r *results) enter(e store.Record) (before reports.Status) {
	if test := e.Quarantined; test != nil {
		r.quarantined[e.Suite+test.Test] = reports.FlakyTest{Name: test.Name, Failures: test.Failures, Runs: test.Runs, Reason: test.Message}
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
	mutant.Mutbox = cmp.Or(mutant.Mutbox, &reports.Details{})
	details := mutant.Mutbox
	details.Path, details.Check, details.Verified = verdict.Path, verdict.Check, verdict.Check != ""
	details.CoveringTests, details.Failure, details.Cached = verdict.Covering, verdict.Failure, verdict.Cached
	r.verdicts[e.Mutant] = verdict
	return before
}

// drop takes a suite's files out of the report.
func (r *results) drop(s *suite) {
	for _, target := range s.Targets {
		delete(r.report.Files, target.Source.Path)
		for _, mutant := range target.Mutants {
			delete(r.mutants, mutant.ID)
		}
	}
}

func (r *results) finish() *reports.Report {
	j, run := r.job, r.report.Mutbox
	j.enter("")
	run.Version, run.Notices, run.Phases = j.ui.Version, j.notices, j.phases
	run.Scope, run.Sources, run.Unjudged, run.Inputs = j.scope(), j.tree.Sources, j.tree.Unjudged, j.inputs
	if choice := j.cfg.Choice; choice.Shards > 0 {
		run.Scope.Shard = fmt.Sprintf("%d/%d", choice.Shard, choice.Shards)
	}
	if _, inside := changes.Locate(j.cfg.Root); inside != "." {
		run.Folder = inside
	}
	run.Untrusted = j.cfg.Untrusted
	run.Project, run.Date = filepath.Base(j.cfg.Root), j.started.UTC().Format(time.RFC3339)
	run.Setup, run.Command = strings.Join(r.setups, "; "), j.masking().all(j.cfg.Command)
	run.Seconds = time.Since(j.started).Round(time.Millisecond).Seconds()
	run.FlakyTests = slices.SortedFunc(maps.Values(r.quarantined), func(a, b reports.FlakyTest) int { return cmp.Compare(a.Name, b.Name) })
	names := r.report.TestNames()
	isUnlisted := func(test string) bool { return names[test] == "" }
	for id, mutant := range r.mutants {
		if j.diff.hides(id) {
			continue
		}
		if mutant.Mutbox != nil && mutant.Mutbox.Verified {
			run.Verified++
		}
		if r.verdicts[id].Changed {
			run.Changed++
		}
		// A mutant can add a test, which the baseline then does not list. A resumed run may stop before it lists any.
		mutant.KilledBy = slices.DeleteFunc(mutant.KilledBy, isUnlisted)
		mutant.CoveredBy = slices.DeleteFunc(slices.Clone(mutant.CoveredBy), isUnlisted)
	}
	for name, file := range r.report.Files {
		if file.Mutants = slices.DeleteFunc(file.Mutants, r.isLeftOut); len(file.Mutants) == 0 && j.diff != nil {
			delete(r.report.Files, name)
		}
	}
	if j.diff != nil {
		run.Gone = j.diff.gone
	}
	r.report.Finish()
	return r.report
}

func (r *results) isLeftOut(mutant reports.Mutant) bool {
	return r.job.diff.hides(mutant.ID) || r.job.cfg.CoveredOnly && mutant.Status == reports.NoCoverage && mutant.Mutbox.Lost == ""
}

func (j *job) scope() reports.Scope {
	cfg := j.cfg
	return reports.Scope{
		Paths: cfg.Paths, Operators: cfg.Operators, SkipOperators: cfg.SkipOperators, Mutants: cfg.Mutants,
		Filtered:  len(cfg.Mutate)+len(cfg.Ignore)+len(cfg.Extensions)+len(cfg.Languages)+len(cfg.Files)+len(cfg.Cwd) > 0,
		Functions: cfg.Choice.Functions, SkipLines: cfg.Choice.SkipLines, Diff: cfg.Choice.Diff, CoveredOnly: cfg.CoveredOnly, Sample: j.tree.Sample,
		Lines: cfg.Choice.PlaceNames(), Filters: j.filters(), DiffLines: cfg.Choice.DiffLines, Narrowed: cfg.Narrowed,
	}
}

// filters spells out the options that chose among the files.
func (j *job) filters() (filters []string) {
	add := func(flag string, values ...string) {
		for _, value := range values {
			filters = append(filters, "--"+flag+" "+value)
		}
	}
	if j.cfg.Cwd != "" {
		add("cwd", j.cfg.Cwd)
	}
	for _, language := range j.cfg.Languages {
		add("lang", string(language))
	}
	add("mutate", j.cfg.Mutate...)
	add("ignore", j.cfg.Ignore...)
	add("extensions", j.cfg.Extensions...)
	add("files", j.cfg.Files...)
	return filters
}
