package job

import (
	"cmp"
	"context"
	"io"
	"time"

	"mutbox/internal/config"
	"mutbox/internal/fault"
	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/internal/store"
	"mutbox/reports"
	"mutbox/sandbox"
)

// Shells give these statuses to a command that is missing, and to one that a signal ends.
const (
	statusNotFound = 127
	statusSignal   = 128
)

// shortRunTime bounds a run that only fetches something, such as a version or a failure's output.
const shortRunTime = time.Minute

// soloBox is a box with no other workers beside it.
type soloBox struct{ *sandbox.Box }

func (soloBox) Worker() int { return 0 }

// runOnce prepares a suite's sandbox, and runs one short command in it.
func (j *job) runOnce(ctx context.Context, found *lang.Suite, command func(lang.Box) []string) (sandbox.Result, error) {
	if err := j.addSuite(ctx, found); err != nil {
		return sandbox.Result{}, err
	}
	s := j.suites[len(j.suites)-1]
	box, err := s.sandbox.Start(ctx)
	if err != nil {
		return sandbox.Result{}, err
	}
	program := s.runner.Program(soloBox{box}, command(soloBox{box}))
	return box.Run(ctx, sandbox.Job{Program: program, Budget: sandbox.Budget{Wall: shortRunTime}, KeepOutput: true})
}

// withMutant calls work with a box, the runner of the job's one mutant, and that mutant's file.
func (j *job) withMutant(ctx context.Context, id string, work func(lang.Box, lang.Runner, string, map[string][]byte) error) error {
	for _, s := range j.suites {
		for _, target := range s.Targets {
			if len(target.Mutants) == 0 {
				continue
			}
			box, err := s.sandbox.Start(ctx)
			if err != nil {
				return err
			}
			mutant := target.Mutants[0]
			return work(soloBox{box}, s.runner, mutant.ID, map[string][]byte{target.Source.Path: target.Source.Apply(mutant)})
		}
	}
	return fault.Refuse("the project has no mutant %s", id).WithHint("mutbox list shows the mutants")
}

// Exec runs a command in the sandbox with a mutant laid over its file, and returns the command's status.
func Exec(ctx context.Context, cfg *config.Config, ui UI, id string, command []string, stdin io.Reader, stdout, stderr io.Writer) (status int, err error) {
	j, err := openOnOne(ctx, cfg, ui, id)
	defer j.close()
	if err != nil {
		return 0, err
	}
	err = j.withMutant(ctx, id, func(box lang.Box, tests lang.Runner, id string, files map[string][]byte) error {
		// From here on the terminal is the command's.
		ui.Progress.Stop()
		program := tests.Program(box, command)
		program.Env = append(program.Env, "MUTBOX_MUTANT="+id)
		result, err := box.Run(ctx, sandbox.Job{
			Program: program, Files: files, Budget: sandbox.Budget{Wall: cfg.Timeout}, Stdin: stdin, Stdout: stdout, Stderr: stderr,
		})
		if err != nil {
			return err
		}
		status = result.ExitCode
		switch result.Ending {
		case sandbox.Exited:
		case sandbox.Signalled:
			status += statusSignal
		case sandbox.NotStarted:
			status = statusNotFound
			ui.Notice(lang.ByEnding(result).Reason + ": " + lang.LastLine(result.Output))
		default:
			status = statusSignal + 9
			ui.Notice(lang.ByEnding(result).Reason)
		}
		return nil
	})
	return status, err
}

// openOnOne looks for a mutant in the last run, and then among those that the project has now.
func openOnOne(ctx context.Context, cfg *config.Config, ui UI, id string) (*job, error) {
	if last, err := store.LastReport(cfg.Root); err == nil && !cfg.Untrusted {
		if mutant, err := last.Find(id); err == nil {
			return openOn(ctx, cfg, ui, reports.New(), []reports.Located{mutant})
		}
	}
	narrowed := *cfg
	narrowed.Mutants, narrowed.Operators, narrowed.SkipOperators = []string{id}, []string{"all"}, nil
	j := newJob(&narrowed, ui)
	return j, j.open(ctx)
}

// Explain runs the tests up to the one that killed a mutant, and returns what they print. A run keeps no such output,
// as formatting it would take longer than the tests.
func Explain(ctx context.Context, cfg *config.Config, ui UI, id string) (output string, err error) {
	last, err := store.LastReport(cfg.Root)
	if err != nil {
		return "", err
	}
	mutant, err := last.Find(id)
	if err != nil {
		return "", err
	}
	j, err := openOnUnchanged(ctx, cfg, ui, last, mutant)
	defer j.close()
	if err != nil {
		return "", err
	}
	err = j.withMutant(ctx, id, func(box lang.Box, tests lang.Runner, _ string, files map[string][]byte) error {
		budgets := &model.Budgets{Whole: sandbox.Budget{Wall: cmp.Or(cfg.Timeout, shortRunTime)}}
		plan := model.Plan{Mode: model.Plain, Files: files, Tracebacks: true, Budgets: budgets}
		for _, killer := range mutant.KilledBy {
			plan.Tests = append(plan.Tests, model.Test{ID: j.secrets.Unmask(killer)})
		}
		outcome, err := tests.Run(ctx, box, plan)
		if err == nil && outcome.Kind == model.Passed && plan.Tests != nil {
			// The test fails only after others.
			plan.Tests = nil
			outcome, err = tests.Run(ctx, box, plan)
		}
		output = string(outcome.Output)
		if !outcome.Finished {
			output += "\n" + outcome.Reason + "\n"
		}
		return err
	})
	return j.secrets.Mask(output), err
}
