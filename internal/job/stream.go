package job

import (
	"mutbox/internal/engine"
	"mutbox/internal/model"
	"mutbox/internal/project"
	"mutbox/reports"
)

// A stream hands a run's verdicts to UI.Result: one for each mutant, and another whenever its status changes.
// So the last one has the status that the report will have. A nil stream does nothing.
type stream struct {
	results   *results
	describer *reports.Describer
	files     map[string]string

	// These are guarded by results.mu.
	told      map[string]reports.Status
	testNames map[string]string
	failed    error
}

func newStream(r *results) *stream {
	if r.job.ui.Result == nil {
		return nil
	}
	s := &stream{
		results: r, describer: reports.NewDescriber(r.report),
		files: map[string]string{}, told: map[string]reports.Status{},
	}
	for path, file := range r.report.Files {
		for _, mutant := range file.Mutants {
			s.files[mutant.ID] = path
		}
	}
	return s
}

// tell hands over the mutant's verdict, unless that is no news.
func (s *stream) tell(id string, exitCode int, resumed bool) {
	mutant := s.results.mutants[id]
	before, told := s.told[id]
	if s.failed != nil || mutant == nil || mutant.Status == before || !told && (mutant.Status == reports.Pending || s.results.isLeftOut(*mutant)) {
		return
	}
	s.told[id] = mutant.Status
	result := s.describer.Result(s.files[id], *mutant, exitCode)
	result.Replaces, result.Resumed = before, resumed
	if len(mutant.KilledBy) > 0 {
		result.KillingTest = s.testNames[mutant.KilledBy[0]]
	}
	s.failed = s.results.job.ui.Result(result)
}

// catchUp tells of the mutants that the engine will not: the ignored, and those that an earlier run judged.
func (s *stream) catchUp(targets []project.Target) error {
	s.results.mu.Lock()
	defer s.results.mu.Unlock()
	s.testNames = s.results.report.TestNames()
	for _, target := range targets {
		for _, mutant := range target.Mutants {
			s.tell(mutant.ID, s.results.verdicts[mutant.ID].ExitCode, s.results.resumed[mutant.ID])
		}
	}
	return s.failed
}

// finish covers the stacks whose baseline never passed, or was not needed.
func (s *stream) finish() error {
	if s == nil {
		return nil
	}
	return s.catchUp(s.results.job.targets)
}

func (s *stream) follow(of *suite, observer engine.Observer) engine.Observer {
	if s == nil {
		return observer
	}
	return streamingObserver{observer, s, of}
}

type streamingObserver struct {
	engine.Observer
	stream *stream
	suite  *suite
}

func (o streamingObserver) Ready(baseline model.Baseline) {
	o.Observer.Ready(baseline)
	_ = o.stream.catchUp(o.suite.Targets) // the next record returns it
}

func (o streamingObserver) Record(record model.Record) error {
	if err := o.Observer.Record(record); err != nil {
		return err
	}
	o.stream.results.mu.Lock()
	defer o.stream.results.mu.Unlock()
	o.stream.tell(record.Mutant, record.Verdict.ExitCode, false)
	return o.stream.failed
}
