// Package job carries out the commands that run a project's code. A job finds the mutants, prepares a sandbox for each
// test suite, runs the engine, and turns its verdicts into the journal, the cache and the report.
//
// Each command has a file: run.go, retest.go, verify.go, rounds.go, doctor.go, exec.go and prove.go. session.go serves watch.
// They share job.go, which finds the mutants, suite.go, which prepares the sandboxes, and judge.go, which calls the engine.
package job

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/lang"
	"mutbox/internal/lang/all"
	"mutbox/internal/project"
	"mutbox/internal/secrets"
	"mutbox/reports"
	"mutbox/sandbox"
)

// A UI is how a job talks to the user.
type UI struct {
	Progress *reports.Progress
	Notice   func(string)
	// Confirm asks the user a question, if it is set.
	Confirm func(string) bool
	Log     *slog.Logger
	Version string
	// Redirected are the files that mutbox's own output goes to.
	Redirected []os.FileInfo
	// Result, if set, hears of each verdict of a run as it arrives. An error ends the run.
	Result func(reports.Result) error
	// Hide, if set, is given what masks the project's secrets, for errors and log lines.
	Hide func(*secrets.Masker)
}

// A job is a project that is ready to have its code run.
type job struct {
	cfg     *config.Config
	ui      UI
	started time.Time
	tree    *project.Tree
	inputs  *reports.Inputs
	secrets *secrets.Masker
	targets []project.Target
	backend sandbox.Backend
	suites  []*suite
	// kept is set in a Session, which then owns the back end and the sandboxes. terse leaves out what its first turn has said.
	kept  *kept
	terse bool
	// keep, if set, narrows each target.
	keep func(project.Target) project.Target
	// followsTests asks for diff, the part of --diff that concerns the tests.
	followsTests bool
	diff         *testDiff
	// outlivesSuites says that the job goes on without a suite that cannot run. failed has those, of suiteCount in all.
	outlivesSuites bool
	failed         []*lang.SuiteError
	suiteCount     int
	baselineLog    []byte
	outside        outsideFiles

	mu      sync.Mutex
	notices []string
	phases  map[string]float64
	phase   string
	phaseAt time.Time
}

func newJob(cfg *config.Config, ui UI) *job {
	now := time.Now()
	return &job{
		cfg: cfg, ui: ui, started: now, secrets: secrets.NewMasker(secrets.InVariables(cfg.PassEnv)),
		notices: slices.Clone(cfg.Notices), phases: map[string]float64{}, phase: "scope", phaseAt: now,
	}
}

// open finds the mutants, and gives each suite its snapshot and sandbox. The job must be closed whatever it returns.
func (j *job) open(ctx context.Context) error {
	if err := j.find(ctx); err != nil {
		return err
	}
	if j.followsTests {
		if err := j.compareTests(ctx); err != nil {
			return err
		}
	}
	hasOthers := j.diff != nil && len(j.diff.others) > 0
	if !hasOthers && j.isEmpty() {
		return nil
	}
	j.enter("snapshot")
	j.ui.Progress.Stage("preparing the sandbox")
	asked := j.cfg.Sandbox
	if err := j.connect(ctx); err != nil {
		return err
	}
	if j.cfg.Sandbox != asked {
		// Plain processes build for this machine's system, which may include other files than Linux does.
		j.close()
		return j.open(ctx)
	}
	if hasOthers {
		if err := j.addOthers(ctx); err != nil || j.isEmpty() {
			return err
		}
	}
	return j.addSuites(ctx)
}

// find scans the project, and makes the mutants in scope.
func (j *job) find(ctx context.Context) (err error) {
	j.ui.Progress.Stage("finding mutants")
	if err := j.scan(ctx); err != nil {
		return err
	}
	j.notice(j.tree.Notices...)
	if j.inputs, err = Abandonable(ctx, func() (*reports.Inputs, error) { return j.takeInputs(), nil }); err != nil {
		return err
	}
	var notices []string
	j.targets, notices, err = j.tree.Mutants(ctx, &j.cfg.Options)
	j.notice(notices...)
	if err != nil {
		return err
	}
	for i := 0; j.keep != nil && i < len(j.targets); i++ {
		j.targets[i] = j.keep(j.targets[i])
	}
	return nil
}

func (j *job) takeInputs() *reports.Inputs {
	return j.tree.Inputs(j.cfg.Files, j.isOwnFile, config.ShapesResults)
}

// isEmpty reports whether a diff or a shard has selected nothing, and says so for a diff.
func (j *job) isEmpty() bool {
	if len(j.targets) == 0 && j.cfg.Choice.Shards == 0 {
		j.notice("nothing that has changed since " + j.cfg.Choice.Diff + " gives a mutant")
	}
	return len(j.targets) == 0
}

// addSuites narrows the targets to those that have a suite, and prepares each suite's sandbox.
func (j *job) addSuites(ctx context.Context) error {
	j.findSecrets()
	// The command may come from a report, where it is masked.
	j.cfg.Command = j.unmasking().all(j.cfg.Command)
	suites, err := j.detect(ctx)
	refused, isPartial := errors.AsType[fault.Several](err)
	if err != nil && (!isPartial || !j.outlivesSuites) {
		return err
	}
	j.targets, j.suiteCount = nil, len(suites)+len(refused)
	for _, err := range refused {
		failed, _ := errors.AsType[*lang.SuiteError](err) // Detect lists nothing else
		if err := j.setAside(ctx, failed); err != nil {
			return err
		}
	}
	for _, found := range suites {
		j.targets = append(j.targets, found.Targets...)
		if err := j.addSuite(ctx, found); err != nil {
			if err := j.setAside(ctx, &lang.SuiteError{Name: found.Name, Targets: found.Targets, Err: err}); err != nil {
				return err
			}
		}
	}
	if len(j.suites) == 0 {
		return j.failures()
	}
	return nil
}

// scan finds the project's files.
func (j *job) scan(ctx context.Context) (err error) {
	j.tree, err = Abandonable(ctx, func() (*project.Tree, error) { return all.Scan(&j.cfg.Options) })
	return err
}

// findMutants is the start of open, for a command that may need no sandbox. The caller chooses whether to show the notices.
func (j *job) findMutants(ctx context.Context) (notices []string, err error) {
	if err := j.scan(ctx); err != nil {
		return nil, err
	}
	j.targets, notices, err = j.tree.Mutants(ctx, &j.cfg.Options)
	return slices.Concat(j.tree.Notices, notices), err
}

// detect finds the test suites of the files that have mutants.
func (j *job) detect(ctx context.Context) ([]*lang.Suite, error) {
	if j.isRemote() && j.cfg.Image == "" {
		return nil, sandbox.NeedsImage()
	}
	if err := j.findNeighbours(ctx); err != nil {
		return nil, err
	}
	suites, notices, err := lang.Detect(ctx, all.Languages, &j.cfg.Options, j.tree, j.targets)
	j.notice(notices...)
	return suites, err
}

func (j *job) close() {
	for _, s := range j.suites {
		if err := s.close(); err != nil {
			j.notice("a sandbox could not be removed: " + err.Error())
		}
	}
	j.suites = nil
	j.outside.close()
	if j.backend != nil && j.kept == nil {
		_ = j.backend.Close()
	}
	j.backend = nil
}

// notice says each text once, and keeps it for the report.
func (j *job) notice(texts ...string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, text := range texts {
		if text = j.secrets.Mask(text); !slices.Contains(j.notices, text) {
			j.notices = append(j.notices, text)
			j.ui.Notice(text)
		}
	}
}

// enter adds the time since the last call to the phase that ends, and begins the named one.
func (j *job) enter(phase string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	took := time.Since(j.phaseAt)
	j.phases[j.phase] += took.Round(time.Millisecond).Seconds()
	j.ui.Log.Debug("phase ended", "phase", j.phase, "took", took.Round(time.Millisecond))
	j.phase, j.phaseAt = phase, time.Now()
}

var errOutOfTime = errors.New("--max-time is up")

// withMaxTime ends ctx when the run's time is up.
func (j *job) withMaxTime(ctx context.Context) (context.Context, context.CancelFunc) {
	if j.cfg.MaxTime == 0 {
		return context.WithCancel(ctx)
	}
	cause := fault.Fail("%w after %v, so the results are incomplete", errOutOfTime, j.cfg.MaxTime).
		WithHint(ResumeHint)
	return context.WithDeadlineCause(ctx, j.started.Add(j.cfg.MaxTime), cause)
}

// Abandonable runs work, but returns as soon as ctx ends. The work, such as reading a pipe, must have nothing to clean up.
func Abandonable[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}
