// Package command runs any test command by the plain path: its exit status decides.
package command

import (
	"context"

	"mutbox/internal/runner"
	"mutbox/sandbox"
)

// A Runner runs one command.
type Runner struct {
	Argv []string
	// Env gives the variables of the project's toolchain.
	Env func(runner.Box) runner.Env
}

// Modes is empty: nothing is known of what the command does.
func (r *Runner) Modes() []runner.Mode { return nil }

// Program gives argv the command's environment.
func (r *Runner) Program(box runner.Box, argv []string) sandbox.Program {
	return sandbox.Program{Argv: argv, Env: r.Env(box)}
}

// Run runs the whole command.
func (r *Runner) Run(ctx context.Context, box runner.Box, trial runner.Trial) (runner.Outcome, error) {
	result, err := box.Run(ctx, sandbox.Job{
		Program: r.Program(box, r.Argv), Files: trial.Files, Budget: trial.Budgets.Whole,
		KeepOutput: trial.Describe || trial.Tracebacks,
	})
	outcome := runner.ByEnding(result)
	outcome.Finished = result.Ending == sandbox.Exited
	if outcome.Kind == runner.Failed {
		outcome.Message = runner.LastLine(result.Output)
	}
	return outcome, err
}

// Diagnose points to the command's output.
func (r *Runner) Diagnose(baseline runner.Outcome) error { return runner.FailsUnmutated(baseline) }
