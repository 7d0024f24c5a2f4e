package job

import (
	"cmp"
	"fmt"
	"slices"

	"mutbox/internal/model"
	"mutbox/internal/store"
	"mutbox/mutators"
	"mutbox/reports"
)

// An observer follows the engine through one suite.
type observer struct {
	*results
	suite   *suite
	pending []*model.Mutant
	// allCached says that no test will run.
	allCached   bool
	baseline    model.Baseline
	quarantined []model.Record
	// said has the engine's notices, which a run from the cache must give too.
	said map[string]bool
}

func (r *results) observe(s *suite, mutants []*model.Mutant) *observer {
	return &observer{results: r, suite: s, pending: mutants, said: map[string]bool{}}
}

// take enters the records that are known before the engine starts.
func (o *observer) take(records []model.Record) {
	for _, record := range records {
		o.note(o.job.masking().record(record))
	}
}

func (o *observer) note(record model.Record) (before reports.Status) {
	if record.Quarantined != nil {
		o.quarantined = append(o.quarantined, record)
	}
	return o.enter(store.Record{Suite: o.suite.Name, Record: record})
}

// records returns the suite's quarantined tests and current verdicts.
func (o *observer) records() []model.Record {
	records := slices.Clone(o.quarantined)
	for _, m := range o.pending {
		if verdict, judged := o.verdicts[m.ID]; judged {
			records = append(records, model.Record{Mutant: m.ID, Verdict: verdict})
		}
	}
	return records
}

func (o *observer) Notice(text string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.said[o.job.secrets.Mask(text)] = true
	o.job.notice(text)
}

var stageWords = map[string]string{"baseline": "running the tests", "verification": "checking verdicts"}

func (o *observer) Stage(name string) {
	o.job.enter(name)
	if words, shown := stageWords[name]; shown {
		o.job.ui.Progress.Stage(words)
	}
}

func (o *observer) Running(title string) (progress func(done, total int), ended func()) {
	return o.job.ui.Progress.Activity(title)
}

func (o *observer) Ready(baseline model.Baseline) {
	o.mu.Lock()
	defer o.mu.Unlock()
	baseline = o.job.masking().baseline(baseline)
	o.begun, o.suite.begun, o.baseline = true, true, baseline
	for _, test := range baseline.Tests {
		o.report.TestFiles[test.File] = cmp.Or(o.report.TestFiles[test.File], &reports.TestFile{})
		file := o.report.TestFiles[test.File]
		file.Tests = append(file.Tests, reports.Test{ID: test.ID, Name: test.Name})
	}

	setup := o.job.describe(o.suite, cmp.Or(baseline.Runner, o.suite.Runtime))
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
	if passing += fmt.Sprintf(" in %.1f s", baseline.Wall.Seconds()); o.allCached {
		passing = "nothing has changed"
	} else if baseline.Spared > 0 {
		passing += fmt.Sprintf(", of which %d did not have to run", baseline.Spared)
	}
	if !o.job.terse {
		progress.Line(setup)
		progress.Line(fmt.Sprintf("%s · %s in %s", passing, reports.Plural(len(o.pending), "mutant"), reports.Plural(len(files), "file")))
	}
	progress.Start(len(o.pending))
	for _, m := range o.pending {
		if status := o.mutants[m.ID].Status; status != reports.Pending {
			progress.Update(reports.Pending, status)
		}
	}
	_ = o.stream.catchUp(o.suite.Targets) // the next Record returns the error
}

func (o *observer) Record(record model.Record) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	record = o.job.masking().record(record)
	if err := o.append(store.Record{Suite: o.suite.Name, Record: record}); err != nil {
		return err
	}
	if before := o.note(record); before != "" {
		o.job.ui.Progress.Update(before, record.Verdict.Status)
	}
	return o.stream.tell(record.Mutant, record.Verdict.ExitCode, false)
}
