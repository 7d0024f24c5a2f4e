package judge

import (
	"context"
	"math/big"
	"slices"
	"time"

	"mutbox/internal/model"
	"mutbox/reports"
)

// freshGuesses is how many likely killers are tried in the mode Fresh before all of a mutant's tests run.
const freshGuesses = 40

// judgeSwitched runs the tests that may see a mutant, likeliest killer first.
func (w *worker) judgeSwitched(ctx context.Context, m *model.Mutant, mode model.Mode) error {
	started := time.Now()
	reach := w.coverage.reach(m)
	verdict := model.Verdict{Status: reports.Survived, Path: pathSwitched}
	if w.called = nil; w.Functions != nil {
		w.called = new(big.Int)
	}
	var outcomes []model.Outcome
	for stages := w.stages(m, reach, mode); len(stages) > 0; {
		tests := stages[0]
		stages = stages[1:]
		outcome, err := w.try(ctx, w.switchedTrial(m, mode, tests))
		if err != nil {
			return err
		}
		outcomes = append(outcomes, outcome)
		if outcome.Kind == model.Passed {
			verdict.Whole = tests == nil && mode == model.Fresh && !reach.Unproven
			continue
		}
		if outcome.Kind == model.Unviable {
			return w.record(m, verdictOf(outcome, pathSwitched, started))
		}
		ruling, err := w.confirm(ctx, m, mode, tests, outcome)
		if err != nil {
			return err
		}
		switch ruling {
		case upheld:
			kill := verdictOf(outcome, pathSwitched, started)
			kill.Repeated, kill.TestsRun, kill.Called = true, w.suite.countRun(outcomes...), w.called
			if reach.atLoad {
				w.killers.noteAtLoad(m, false)
			}
			return w.record(m, kill)
		case onlyOutOfOrder:
			stages = [][]int{nil}
			continue
		case testQuarantined:
			return w.queue([]*model.Mutant{m})
		case needsSlowerMode:
			w.push(w.modeAfter(mode), m)
		case doubtful:
			w.push(model.Plain, m)
		}
		return nil
	}
	if reach.atLoad {
		w.killers.noteAtLoad(m, true)
	}
	verdict.TestsRun, verdict.Milliseconds = w.suite.countRun(outcomes...), millisecondsSince(started)
	// With no run, it is not known what a run would call.
	if verdict.TestsRun > 0 {
		verdict.Called = w.called
	}
	return w.record(m, verdict)
}

func (w *worker) switchedTrial(m *model.Mutant, mode model.Mode, tests []int) model.Trial {
	trial := model.Trial{Mode: mode, Mutant: m}
	if tests != nil {
		trial.Tests = w.suite.pick(tests)
	}
	if m != nil && len(tests) > 0 && !w.External && (!w.suite.proven(tests[0]) || mode == model.Warm && !w.passedHere[tests[0]]) {
		trial.Repeats = w.FlakyRuns
	}
	return trial
}

// stages lists the runs that a mutant must pass to survive. A nil stage is the whole suite in its own order.
func (w *worker) stages(m *model.Mutant, reach reach, mode model.Mode) [][]int {
	if reach.WholeOnly || w.AllTests {
		return [][]int{nil}
	}
	covering := w.likeliestFirst(m, w.suite.trusted(reach.tests))
	var stages [][]int
	if mode == model.Fresh && (!reach.atLoad || w.killers.worthGuessing(m)) {
		if guesses := w.guesses(m, reach, covering); len(guesses) > 0 && (reach.atLoad || len(guesses) < len(covering)) {
			stages = append(stages, guesses)
		}
	}
	if len(covering) > 0 && !reach.atLoad {
		stages = append(stages, covering)
	}
	if reach.atLoad || reach.shared || reach.WholeIsCheap {
		stages = append(stages, nil)
	}
	return stages
}

// guesses returns the likeliest killers that share one file, as each further file must be loaded too.
func (w *worker) guesses(m *model.Mutant, reach reach, covering []int) []int {
	likely := covering
	if len(likely) == 0 {
		likely = w.likeliestFirst(m, w.suite.trusted(w.coverage.testsOf(reach.Users...)))
	}
	if len(likely) == 0 {
		likely = w.suite.trusted(w.killers.near(m))
	}
	if len(likely) == 0 {
		return nil
	}
	file := w.suite.tests[likely[0]].File
	var guesses []int
	for _, test := range likely {
		if w.suite.tests[test].File == file && len(guesses) < freshGuesses && !slices.Contains(guesses, test) {
			guesses = append(guesses, test)
		}
	}
	return guesses
}

var statuses = map[model.Kind]reports.Status{
	model.Passed: reports.Survived, model.Failed: reports.Killed, model.TimedOut: reports.Timeout,
	model.Unviable: reports.CompileError, model.Inconclusive: reports.RuntimeError,
}

func verdictOf(outcome model.Outcome, path string, started time.Time) model.Verdict {
	return model.Verdict{
		Status: statuses[outcome.Kind], Reason: outcome.Reason, Path: path, Killer: outcome.Test, Failure: outcome.Message,
		ExitCode: outcome.ExitCode, Milliseconds: millisecondsSince(started),
	}
}

func millisecondsSince(started time.Time) float64 {
	return float64(time.Since(started).Microseconds()) / 1000
}
