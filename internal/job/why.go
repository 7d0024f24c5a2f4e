package job

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"mutbox/internal/config"
	"mutbox/internal/explain"
	"mutbox/internal/fault"
	"mutbox/internal/lang"
	"mutbox/internal/lang/all"
	"mutbox/internal/model"
	"mutbox/mutators"
	"mutbox/reports"
	"mutbox/sandbox"
)

// CanTellWhy reports whether Why has a way to look at a mutant, with no sandbox started.
func CanTellWhy(last *reports.Report, mutant reports.Located) bool {
	return mutant.Status == reports.Survived && CanWatch(last.Files[mutant.File])
}

// CanWatch reports whether mutbox can watch and vary the calls of a file's functions.
func CanWatch(file *reports.File) bool {
	return slices.ContainsFunc(all.Languages, func(language lang.Language) bool {
		return language.Info().Watch != nil && language.Info().Runs(mutators.Language(file.Language))
	})
}

// Why runs the tests that reach a survivor with it off, on and off again, and compares the calls of its function.
// Outside functions it compares the value that the statement sets, or the uses of a pattern in that value.
// The answer is empty if the mutant changes neither.
func Why(ctx context.Context, cfg *config.Config, ui UI, last *reports.Report, mutant reports.Located) (why reports.Why, err error) {
	j, err := openOnUnchanged(ctx, cfg, ui, last, mutant)
	defer j.close()
	if err != nil {
		return why, err
	}
	for _, s := range j.suites {
		if found := s.mutants(); len(found) > 0 && s.Language.Info().Watch != nil {
			why, err = j.compareCalls(ctx, s, found[0], mutant)
			// Only Python's log shows whether the difference gets to the test's own call.
			if why.Needs == reports.NeedsAssertion && found[0].Source.Language != mutators.Python && j.isOutOfSight(found[0].Function, last) {
				why.Reason += "; no test names that function, so if the tests already check all that they get back, it needs a new input"
			}
			why.Reason = j.secrets.Mask(why.Reason)
		}
	}
	return why, err
}

// openOnUnchanged is openOn for work that needs the mutants' files to be as the last run had them.
func openOnUnchanged(ctx context.Context, cfg *config.Config, ui UI, last *reports.Report, mutants ...reports.Located) (*job, error) {
	now := projectNow(cfg)
	for _, mutant := range mutants {
		if !now.Holds(mutant.File, last.Files[mutant.File].Source) {
			return newJob(cfg, ui), fault.Refuse("%s has changed since the last run", mutant.File).WithHint("run mutbox again")
		}
	}
	return openOn(ctx, sameCommand(cfg, last), ui, last, mutants)
}

// testsOf returns the tests that reach some mutants, or nil for the whole suite if the report does not list them all.
func (j *job) testsOf(mutants ...reports.Located) (tests []model.Test) {
	for _, mutant := range mutants {
		if mutant.Static || mutant.Mutbox == nil || mutant.Mutbox.CoveringTests > len(mutant.CoveredBy) {
			return nil
		}
		for _, id := range mutant.CoveredBy {
			tests = append(tests, model.Test{ID: j.secrets.Unmask(id)})
		}
	}
	return tests
}

func (j *job) compareCalls(ctx context.Context, s *suite, m *model.Mutant, mutant reports.Located) (why reports.Why, err error) {
	started, err := s.sandbox.Start(ctx)
	if err != nil {
		return why, err
	}
	box := soloBox{started}
	mutated, err := mutators.Decode(m.Source.Path, m.Source.Apply(m.Mutant))
	if err != nil {
		return why, err
	}
	function, _ := mutators.FunctionAt(m.Source.Functions(), m.Start)
	var logs []explain.Log
	for _, source := range []*mutators.Source{m.Source, mutated, m.Source} {
		j.ui.Progress.Stage("comparing the calls of its function, with the mutant off and on")
		at := m.Start
		if source == mutated && m.Replacement == "" && m.End == function.End {
			at-- // the mutant has cut off the end of a function with no braces
		}
		watched := s.Language.Info().Watch(source, at, box.Paths(), logIn(box))
		if watched == nil {
			return j.compareLoads(ctx, s, box, m, mutated)
		}
		log, outcome, err := j.runAndReadLog(ctx, s.runner, box, model.Plan{Files: map[string][]byte{source.Path: watched}, Tests: j.testsOf(mutant)}, shortRunTime)
		if err != nil {
			return why, err
		}
		switch logs = append(logs, explain.ReadLog(log)); {
		case !logs[0].IsEmpty() && outcome.Finished:
		case outcome.Kind != model.Passed:
			return why, fault.Fail("the tests do not run with its function watched: %s", j.secrets.Mask(cmp.Or(outcome.Message, outcome.Reason)))
		case logs[0].IsOfDecorated():
			return reports.Why{}, nil
		case len(mutant.CoveredBy) > 0:
			return why, fault.Fail("no call of its function was seen")
		default:
			// The plain path has no coverage, so it could not say so itself.
			return reports.Why{Needs: reports.NeedsReach, Reason: "no test calls `" + function.Name + "`"}, nil
		}
	}
	if why = explain.Compare(function.Name, logs[0], logs[1], logs[2]); why.Needs == "" {
		return why, fault.Fail("what its function does varies from run to run")
	}
	if why.Needs == reports.NeedsInput && len(mutant.CoveredBy) == 0 && !mutant.Static {
		why.Reason += "; the run had no coverage, so they may not even get to its line"
	}
	return why, nil
}

// isOutOfSight reports whether no test file spells any part of a function's name.
func (j *job) isOutOfSight(function string, last *reports.Report) bool {
	for file := range last.TestFiles {
		text := j.tree.Text(file)
		if slices.ContainsFunc(strings.Split(function, "."), func(name string) bool { return strings.Contains(text, name) }) {
			return false
		}
	}
	return function != "" && len(last.TestFiles) > 0
}

func (j *job) compareLoads(ctx context.Context, s *suite, box lang.Box, m *model.Mutant, mutated *mutators.Source) (reports.Why, error) {
	setting, found := m.Source.SettingAt(m.Start)
	if !found {
		return reports.Why{}, nil
	}
	changed := setting
	if setting.Value.Start <= m.Start && m.End <= setting.Value.End {
		changed.Value.End += len(mutated.Text) - len(m.Source.Text)
	} else {
		// The mutant may have removed the expression.
		setting.Value.End, changed.Value.End = 0, 0
	}
	var logs []explain.Log
	passed := true
	for i, source := range []*mutators.Source{m.Source, mutated, m.Source} {
		j.ui.Progress.Stage("comparing what its statement sets, with the mutant off and on")
		watched := s.Language.Info().WatchLoad(source, []mutators.Setting{setting, changed, setting}[i], box.Paths(), logIn(box))
		log, outcome, err := j.runAndReadLog(ctx, s.runner, box, model.Plan{Files: map[string][]byte{source.Path: watched}}, shortRunTime)
		if err != nil {
			return reports.Why{}, err
		}
		logs, passed = append(logs, explain.ReadLog(log)), passed && outcome.Kind == model.Passed
	}
	if why := explain.CompareLoads(logs[0], logs[1], logs[2]); why.Needs != "" {
		return why, nil
	}
	// A test that fails with the pattern watched may have stopped before the use that differs.
	if why := explain.CompareUses(setting.Name, logs[0], logs[1], logs[2]); passed || why.Needs == reports.NeedsAssertion {
		return why, nil
	}
	return reports.Why{}, nil
}

func logIn(box lang.Box) string { return path.Join(box.Paths().Cache, "explain.jsonl") }

// runCold runs all tests of a plan from cold.
func (j *job) runCold(ctx context.Context, runner lang.Runner, box lang.Box, plan model.Plan, limit model.Duration) (model.Outcome, error) {
	budget := sandbox.Budget{Wall: max(j.cfg.Timeout, limit)}
	plan.Mode, plan.KeepGoing, plan.Unchecked, plan.Budgets = model.Plain, true, true, &model.Budgets{Whole: budget, Build: budget}
	return runner.Run(ctx, box, plan)
}

// runAndReadLog also empties the log.
func (j *job) runAndReadLog(ctx context.Context, runner lang.Runner, box lang.Box, plan model.Plan, limit model.Duration) ([]byte, model.Outcome, error) {
	outcome, err := j.runCold(ctx, runner, box, plan, limit)
	if err != nil {
		return nil, outcome, err
	}
	var log boundedBuffer
	program := runner.Program(box, []string{"sh", "-c", `cat "$0"; : >"$0"`, logIn(box)})
	_, err = box.Run(ctx, sandbox.Job{Program: program, Budget: sandbox.Budget{Wall: shortRunTime}, Stdout: &log})
	return log.kept.Bytes(), outcome, err
}

// A boundedBuffer drops what comes after explain.MaxLogBytes.
type boundedBuffer struct{ kept bytes.Buffer }

func (b *boundedBuffer) Write(data []byte) (int, error) {
	b.kept.Write(data[:min(len(data), explain.MaxLogBytes-b.kept.Len())])
	return len(data), nil
}
