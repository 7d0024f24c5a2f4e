// Package command runs any test command by the plain path. Its exit status decides, and a reader may name its tests.
package command

import (
	"context"
	"io"
	"regexp"
	"sync/atomic"

	"mutbox/internal/fault"
	"mutbox/internal/runner"
	"mutbox/sandbox"
)

// A Runner runs one suite from cold.
type Runner struct {
	// Env gives the variables of the project's toolchain, and Dir is the folder that its commands start in.
	Env func(runner.Box) runner.Env
	Dir string
	// Prepare warms each box's caches, and Build comes before each run. Either may be nil.
	Prepare, Build []string
	// BuildOnlyChecks says that the tests would build for themselves.
	BuildOnlyChecks bool
	Test            func(runner.Box, Wish) Launch
	// Uninstalled matches the line of output that shows a missing dependency, and Install is the command that mends it.
	Uninstalled *regexp.Regexp
	Install     string

	known atomic.Pointer[Known]
}

// Known has the tests of the first run that named any, and the place of each by its ID.
type Known struct {
	Tests []runner.Test
	Place map[string]int
}

// Known is empty until the baseline has run.
func (r *Runner) Known() Known {
	if known := r.known.Load(); known != nil {
		return *known
	}
	return Known{}
}

func (r *Runner) learn(tests []runner.Test) {
	known := &Known{tests, make(map[string]int, len(tests))}
	for place, test := range tests {
		known.Place[test.ID] = place
	}
	r.known.CompareAndSwap(nil, known)
}

// A Wish is what a trial would like of the framework. One that cannot do so costs only time.
type Wish struct {
	// Stop is for the first failure, and Verbose for output that a person will read.
	Stop, Verbose bool
	// Skip has the tests whose outcomes do not count, and Known all tests.
	Skip, Known []runner.Test
}

// A Launch is one start of the tests.
type Launch struct {
	Argv, Env []string
	// Output, if set, gets all that they print. Read, if set, tells what the framework said.
	Output io.Writer
	Read   func(sandbox.Result) Account
}

// Plain returns the Test of a command about which nothing is known.
func Plain(argv []string) func(runner.Box, Wish) Launch {
	return func(runner.Box, Wish) Launch { return Launch{Argv: argv} }
}

// Modes is empty: nothing is switched.
func (r *Runner) Modes() []runner.Mode { return nil }

// Program gives argv the command's environment.
func (r *Runner) Program(box runner.Box, argv []string) sandbox.Program {
	return sandbox.Program{Argv: argv, Env: r.Env(box), Dir: r.Dir}
}

// Step is Program for a step that may be missing.
func (r *Runner) Step(box runner.Box, argv []string) *sandbox.Program {
	if argv == nil {
		return nil
	}
	return new(r.Program(box, argv))
}

// Run runs the whole command. Of a trial that chooses or skips tests, only their outcomes count.
func (r *Runner) Run(ctx context.Context, box runner.Box, trial runner.Trial) (runner.Outcome, error) {
	wish := Wish{Verbose: trial.Describe || trial.Tracebacks, Known: r.Known().Tests}
	counts := counted(trial)
	for _, test := range wish.Known {
		if !counts(test.ID) {
			wish.Skip = append(wish.Skip, test)
		}
	}
	wish.Stop = !trial.KeepGoing && !trial.Tidy && !wish.Verbose && len(wish.Skip) == 0
	launch := r.Test(box, wish)
	job := sandbox.Job{
		Prepare: r.Step(box, r.Prepare), Build: r.Step(box, r.Build), BuildBudget: trial.Budgets.Build,
		Program: r.Program(box, launch.Argv), Files: trial.Files, Budget: trial.Budgets.Whole,
		Combined: launch.Output, KeepOutput: wish.Verbose,
	}
	if trial.Unchecked && r.BuildOnlyChecks {
		job.Build = nil
	}
	job.Program.Env = append(job.Program.Env, launch.Env...)
	result, err := box.Run(ctx, job)
	if err != nil {
		return runner.Outcome{}, err
	}
	outcome := runner.ByEnding(result)
	if result.Preparing || result.Building {
		return outcome, nil
	}
	outcome.Finished = result.Ending == sandbox.Exited
	if launch.Read == nil || result.Ending == sandbox.NotStarted {
		if outcome.Kind == runner.Failed {
			outcome.Message = runner.LastLine(result.Output)
		}
		return outcome, nil
	}
	account := launch.Read(result)
	account.Refine(&outcome, counts, wish.Known)
	if trial.Describe {
		outcome.Runner, outcome.Tests = account.Runner, account.Tests
		if len(account.Tests) > 0 {
			r.learn(account.Tests)
		}
	}
	return outcome, nil
}

// counted returns which tests' outcomes count in a trial.
func counted(trial runner.Trial) func(id string) bool {
	listed := map[string]bool{}
	for _, test := range trial.Tests {
		listed[test.ID] = true
	}
	if trial.Tests != nil {
		return func(id string) bool { return listed[id] }
	}
	for _, id := range trial.Skip {
		listed[id] = true
	}
	return func(id string) bool { return !listed[id] }
}

// Diagnose names the usual reasons for which a command does not get to its tests.
func (r *Runner) Diagnose(baseline runner.Outcome) error {
	if r.Uninstalled != nil && baseline.Kind != runner.Passed {
		if line := r.Uninstalled.Find(append([]byte(baseline.Message+"\n"), baseline.Output...)); line != nil {
			return runner.Uninstalled{Refusal: fault.Refuse("a dependency is not installed: %s", runner.FirstLine(string(line))).
				WithHint("the sandbox has no network, so run %s first; the output is in .mutbox/%s", r.Install, runner.BaselineLog)}
		}
	}
	if baseline.Finished && baseline.Runner != "" && len(baseline.Tests) == 0 && !baseline.LoadFailed {
		return fault.Refuse("%s ran no tests", baseline.Runner).
			WithHint("give the test command after --; the output is in .mutbox/%s", runner.BaselineLog)
	}
	return runner.FailsUnmutated(baseline)
}
