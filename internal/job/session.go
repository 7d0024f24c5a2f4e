package job

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"mutbox/internal/config"
	"mutbox/internal/engine"
	"mutbox/internal/fault"
	"mutbox/internal/model"
	"mutbox/internal/standing"
	"mutbox/internal/store"
	"mutbox/reports"
)

// ErrOvertaken says that the project changed again before a turn was done.
var ErrOvertaken = errors.New("the project has changed again")

// A Session is an open project that outlives a run. Each turn is an Update and then a Judge, and the boxes stay between them.
type Session struct {
	kept kept
	// seen is the project as the last finished turn found it, or nil. owed has the mutants of the turns that did not finish.
	seen *view
	owed map[string]bool
	turn *turn
}

// A turn is the job for one state of the project.
type turn struct {
	*job
	// folder is locked from before the standing results are read until they are replaced.
	folder *store.Store
	view   *view
	// last has the standing results, if there are any, and moved has them at their places in today's sources.
	last, moved *reports.Report
	project     standing.Project
	// inScope has the IDs of all mutants in scope, and whole says that the turn judges them all.
	inScope map[string]bool
	whole   bool
	// savedTests are the files with tests that have changed since the last turn.
	savedTests []string
}

// Open starts a session. The caller must close it.
func Open(cfg *config.Config) (*Session, error) {
	if cfg.Untrusted {
		return nil, distrust("watch").WithHint("use mutbox run --untrusted")
	}
	return &Session{kept: kept{sandboxes: map[string]*keptSandbox{}}, owed: map[string]bool{}}, nil
}

// Close removes the boxes.
func (s *Session) Close() error {
	s.endTurn()
	return s.kept.close()
}

func (s *Session) endTurn() {
	if s.turn != nil {
		s.turn.close()
		s.turn.unlock()
		s.turn = nil
	}
}

func (t *turn) unlock() {
	if t.folder != nil {
		_ = t.folder.Close() // all that was written is complete
		t.folder = nil
	}
}

// Update reads the project as it is now, chooses the mutants that its changes concern, and prepares their sandboxes.
// Unless it fails, no other command can change the standing results until Judge returns.
func (s *Session) Update(ctx context.Context, cfg *config.Config, ui UI) (err error) {
	s.endTurn()
	t := &turn{job: newJob(cfg, ui), project: projectNow(cfg)}
	s.turn, t.kept, t.terse = t, &s.kept, s.seen != nil
	if t.folder, err = lockStore(cfg); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			t.unlock()
		}
	}()
	if err := t.connect(ctx); err != nil {
		return err
	}
	if err := t.find(ctx); err != nil {
		return cmp.Or(t.refuseNewGaps(s.seen), err)
	}
	t.view, t.moved = t.look(s.seen), reports.New()
	if last, err := store.LastReport(cfg.Root); err == nil && last.Mutbox != nil && !store.ReportIsCommitted(cfg.Root) {
		t.last, t.moved = last, standing.Follow(last, t.project)
	}
	if t.choose(s.seen, s.owed); len(t.targets) == 0 {
		return t.refuseNewGaps(s.seen)
	}
	t.enter("snapshot")
	if err := t.addSuites(ctx); err != nil {
		return err
	}
	// The mutants, the runners and the snapshot have each read the files, and must have found the same.
	if t.inputs.Changed(t.takeInputs()) != "" {
		return ErrOvertaken
	}
	return nil
}

// refuseNewGaps keeps a file that is saved in the middle of a statement from losing its verdicts.
func (t *turn) refuseNewGaps(seen *view) error {
	if seen == nil || t.tree == nil {
		return nil
	}
	for _, gap := range t.tree.Unjudged {
		if !slices.ContainsFunc(seen.unjudged, func(old reports.Unjudged) bool { return old.File == gap.File }) {
			return fault.Refuse("%s is not judged: %s", gap.Place(), gap.Reason)
		}
	}
	return nil
}

// Judge judges the mutants that Update chose, and enters their verdicts into the standing results. UI.Result hears at
// once of each undetected mutant that is killed. Once stop is closed, Judge ends with the plans that are running.
// A turn that is cut short returns what it has with the error.
func (s *Session) Judge(ctx context.Context, stop <-chan struct{}) (*reports.Recheck, error) {
	t := s.turn
	defer t.unlock()
	ctx, cancel := t.withMaxTime(ctx)
	defer cancel()
	t.tellOnlyKills(t.moved)
	t.firstLook(ctx, stop)
	results := newResults(t.job)
	results.stream, results.append = newStream(results), s.refuseNewFailure
	for id := range results.mutants {
		s.owed[id] = true
	}
	stopped := t.judge(ctx, results, pass{cached: UsesCache(t.cfg), rechecking: !t.whole, stop: stop})
	if errors.Is(stopped, engine.ErrStopped) {
		stopped = ErrOvertaken
	}
	if !results.begun || fault.IsRefusal(stopped) {
		return nil, stopped
	}
	for id, mutant := range results.mutants {
		if stopped == nil || mutant.Status.Detected() {
			delete(s.owed, id)
		} else if mutant.Status.Undetected() {
			mutant.Status = reports.Pending // its groups may not have run
		}
	}
	answer := t.answer(results.finish(), stopped == nil)
	if stopped == nil {
		t.view.failing = failingAfter(s.seen, answer.After)
		s.seen = t.view
	}
	return answer, t.save(t.folder, answer.After, stopped)
}

// refuseNewFailure ends a turn at a test that has begun to fail. Without that test, its kills would pass for new survivors.
func (s *Session) refuseNewFailure(record store.Record) error {
	if test := record.Quarantined; test != nil && test.Failures == test.Runs && s.seen != nil && !s.seen.failing[test.Name] {
		return fault.Refuse("%s fails with no mutant: %s", test.Name, test.Message)
	}
	return nil
}

// failingAfter returns the tests that failed from the start, or that are flaky.
func failingAfter(seen *view, results *reports.Report) map[string]bool {
	failing := map[string]bool{}
	if seen != nil {
		failing = seen.failing
	}
	for _, test := range results.Mutbox.FlakyTests {
		failing[test.Name] = true
	}
	return failing
}

// answer enters a turn's report into the standing results.
func (t *turn) answer(run *reports.Report, finished bool) *reports.Recheck {
	answer := &reports.Recheck{Before: t.moved, Run: run, After: run}
	if t.last != nil {
		current := t.moved.ByID()
		answer.Before, answer.Gone = t.last, slices.DeleteFunc(t.last.Undetected(), func(m reports.Located) bool { return current[m.ID].ID != "" })
		if t.whole && finished {
			answer.After = standingAfter(t.cfg, run)
			answer.After.Mutbox.Examples = t.last.Mutbox.Examples
		} else if answer.After = standing.Renew(t.moved, run, t.project); standing.Replaces(run) && standing.Replaces(t.last) {
			answer.After.Mutbox.Scope = run.Mutbox.Scope
		}
	}
	answer.Left = slices.DeleteFunc(answer.After.Undetected(), func(m reports.Located) bool { return !t.inScope[m.ID] })
	return answer
}

// Warm follows the first turn. It runs the baseline of each suite whose verdicts all came from the cache, so that the next turn finds its boxes ready.
func (s *Session) Warm(ctx context.Context, stop <-chan struct{}) {
	t := s.turn
	t.ui.Progress, t.ui.Notice, t.ui.Result = reports.NewProgress(io.Discard, false, false), func(string) {}, nil
	defer t.ui.Progress.Stop()
	noTest := func([]model.Test) func(string) bool { return func(string) bool { return false } }
	for _, suite := range t.suites {
		if t.terse || suite.boxes.BaselineTime() > 0 {
			continue
		}
		// A save has to wait for this run. Where turns leave out test files, it needs no more than they do.
		can := suite.runner.Abilities()
		p := pass{cached: UsesCache(t.cfg) && can.WholeFiles && !can.Compiles, rechecking: true, warming: true, survey: noTest, stop: stop}
		_ = t.judgeSuite(ctx, suite, newResults(t.job), p) // the next turn reports any fault
	}
}
