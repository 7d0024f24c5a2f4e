package job

import (
	"mutbox/internal/project"
	"mutbox/reports"
)

// A stream hands a run's verdicts to UI.Result: one for each mutant, and another whenever its status changes.
// So the last one has the status that the report will have. A nil stream does nothing.
type stream struct {
	results   *results
	describer *reports.Describer
	files     map[string]string

	// While the engine runs, results.mu guards these.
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
	for _, mutant := range r.report.All() {
		s.files[mutant.ID] = mutant.File
	}
	return s
}

// tell passes on a mutant's verdict, unless its status is the one that was passed on last.
func (s *stream) tell(id string, exitCode int, resumed bool) error {
	if s == nil {
		return nil
	}
	mutant := s.results.mutants[id]
	before, told := s.told[id]
	if s.failed != nil || mutant == nil || mutant.Status == before || !told && (mutant.Status == reports.Pending || s.results.isLeftOut(*mutant)) {
		return s.failed
	}
	s.told[id] = mutant.Status
	result := s.describer.Result(s.files[id], *mutant, exitCode)
	result.Replaces, result.Resumed = before, resumed
	if len(mutant.KilledBy) > 0 {
		result.KillingTest = s.testNames[mutant.KilledBy[0]]
	}
	s.failed = s.results.job.ui.Result(result)
	return s.failed
}

// catchUp passes on the mutants that the engine will not report: the ignored ones, and those that an earlier run judged.
func (s *stream) catchUp(targets []project.Target) error {
	if s == nil {
		return nil
	}
	s.testNames = s.results.report.TestNames()
	for _, target := range targets {
		for _, mutant := range target.Mutants {
			_ = s.tell(mutant.ID, s.results.verdicts[mutant.ID].ExitCode, s.results.resumed[mutant.ID]) // s.failed keeps the error
		}
	}
	return s.failed
}

// tellOnlyKills narrows UI.Result to the mutants that were undetected in some earlier results, and now are not.
func (j *job) tellOnlyKills(earlier *reports.Report) {
	tell, before := j.ui.Result, earlier.ByID()
	if tell == nil {
		return
	}
	j.ui.Result = func(result reports.Result) error {
		if result.Status.Detected() && before[result.ID].Status.Undetected() {
			delete(before, result.ID)
			return tell(result)
		}
		return nil
	}
}
