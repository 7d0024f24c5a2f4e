package job

import (
	"context"
	"io"
	"slices"

	"mutbox/internal/fault"
	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/internal/paths"
	"mutbox/internal/project"
	"mutbox/mutators"
	"mutbox/reports"
)

// A baseVerdict is what became of a mutant at the commit that --diff compares with.
type baseVerdict struct {
	detected, open bool
	// killer is the name of the test, if the runner tells it.
	killer string
}

// An aside is a quiet job on some mutants, in the project as it is or as the base has it.
type aside struct {
	*job
	*results
	// today gives, for the ID that a mutant has in this job, the one that it has now.
	today map[string]string
}

// openAside opens a job on these mutants. The base gets its own files, but today's toolchain and dependencies.
// The job must be closed whatever this returns.
func (j *job) openAside(ctx context.Context, targets []project.Target, atBase bool) (*aside, error) {
	cfg, ui, names := *j.cfg, j.ui, map[string]string{}
	cfg.Paths, cfg.Mutate, cfg.Ignore, cfg.Choice, cfg.Notices = nil, nil, nil, project.Choice{}, nil
	for _, target := range targets {
		name := target.Source.Path
		if atBase {
			name = j.diff.base.Origin(name)
		}
		cfg.Paths, names[name] = append(cfg.Paths, name), target.Source.Path
	}
	if atBase {
		cfg.Planted = map[string][]byte{}
		for _, file := range j.diff.differences {
			cfg.Planted[file.Name] = file.Before
		}
	}
	ui.Progress, ui.Notice, ui.Result, ui.Hide = reports.NewProgress(io.Discard, false, false), func(string) {}, nil, nil
	a, wanted := &aside{job: newJob(&cfg, ui), today: map[string]string{}}, project.Outline(targets).ByID()
	a.outlivesSuites = true
	a.keep = func(target project.Target) project.Target {
		ids := idsIn(names[target.Source.Path], target)
		return project.Target{Source: target.Source, Mutants: slices.DeleteFunc(target.Mutants, func(m mutators.Mutant) bool {
			a.today[m.ID] = ids[m.ID]
			return wanted[ids[m.ID]].ID == ""
		})}
	}
	err := a.open(ctx)
	a.results = newResults(a.job)
	return a, err
}

func (a *aside) end() {
	a.ui.Progress.Stop()
	a.close()
}

// idsIn gives the ID that each mutant would have in a file of another name.
func idsIn(name string, target project.Target) map[string]string {
	ids, renamed := map[string]string{}, map[mutators.Mutant]string{}
	if name == target.Source.Path {
		for _, m := range target.Mutants {
			ids[m.ID] = m.ID
		}
		return ids
	}
	change := func(m mutators.Mutant) mutators.Mutant {
		return mutators.Mutant{Operator: m.Operator, Start: m.Start, End: m.End, Replacement: m.Replacement}
	}
	if source, err := mutators.Decode(name, target.Source.Apply()); err == nil {
		// Neither call can fail: the operators are known, and the text has been mutated before.
		operators, _ := mutators.Select([]string{"all"}, nil)
		mutants, _ := mutators.Mutate(source, mutators.Options{Operators: operators, NoPragmas: true, Build: mutators.Build{Any: true}})
		for _, m := range mutants {
			renamed[change(m)] = m.ID
		}
	}
	for _, m := range target.Mutants {
		ids[m.ID] = renamed[change(m)]
	}
	return ids
}

// findSuspects runs the base's tests with no mutant, to learn what the weakened ones reach. Where the cache has the
// base's verdict, a mutant is a suspect only if its killer is one of them.
func (j *job) findSuspects(ctx context.Context) error {
	d := j.diff
	passing, err := j.passingNow(ctx)
	if err != nil {
		return err
	}
	j.ui.Progress.Stage("running the tests of " + j.cfg.Choice.Diff)
	base, err := j.openAside(ctx, d.others, true)
	defer base.end()
	if err != nil {
		return j.withoutBase(err)
	}
	for _, s := range base.suites {
		edits := j.editsOf(s, base.suites)
		if len(edits) == 0 {
			continue
		}
		var isWeakened func(id string) bool
		choose := func(tests []model.Test) func(string) bool {
			byEdit, now := weakenedTests(edits, tests), passing[s.Name]
			isWeakened = func(id string) bool { return byEdit(id) || now != nil && id != "" && !now[id] }
			return isWeakened
		}
		if err := base.judgeSuite(ctx, s, base.results, pass{cached: UsesCache(j.cfg), rechecking: true, survey: choose}); err != nil {
			if err := j.withoutBase(err); err != nil {
				return err
			}
			continue
		}
		if isWeakened == nil {
			choose(testsIn(base.report, base.unmasking()))
		}
		names := base.report.TestNames()
		for _, m := range s.mutants() {
			verdict, judged := base.verdicts[m.ID]
			if id := base.today[m.ID]; !judged || verdict.Status.Open() || verdict.Detected() && isWeakened(base.secrets.Unmask(verdict.Killer)) {
				d.suspects[id], d.atBase[id] = true, baseVerdict{detected: verdict.Detected(), killer: names[verdict.Killer]}
			}
		}
	}
	return nil
}

func testsIn(report *reports.Report, spell rewrite) (tests []model.Test) {
	for name, file := range report.TestFiles {
		for _, test := range file.Tests {
			tests = append(tests, model.Test{ID: spell(test.ID), Name: spell(test.Name), File: name})
		}
	}
	return tests
}

// editsOf returns the edits that may have weakened a suite. A helper that lies in no suite's folder may serve them all.
func (j *job) editsOf(s *suite, suites []*suite) []project.TestEdit {
	return slices.DeleteFunc(slices.Clone(j.diff.edits), func(edit project.TestEdit) bool {
		holds := func(s *suite) bool { return paths.Within(edit.File, s.Dir) }
		isNear := holds(s) || len(j.cfg.Command) > 0 || !edit.Standalone && !slices.ContainsFunc(suites, holds)
		return edit.Reach == project.NoTest || !isNear || !j.mayTest(edit, s.Targets[0].Source.Path)
	})
}

// passingNow returns the IDs of each suite's passing tests, if the change has settings that may keep some from running.
func (j *job) passingNow(ctx context.Context) (map[string]map[string]bool, error) {
	deselects := func(edit project.TestEdit) bool { return edit.Reach == project.DeselectedTests }
	if !slices.ContainsFunc(j.diff.edits, deselects) {
		return nil, nil
	}
	j.ui.Progress.Stage("listing the tests")
	now, err := j.openAside(ctx, j.diff.others, false)
	defer now.end()
	// A suite that is refused has no passing test. The run itself will say why.
	passing := map[string]map[string]bool{}
	for _, failed := range now.failed {
		passing[failed.Name] = map[string]bool{}
	}
	for _, s := range now.suites {
		if (err == nil || fault.IsRefusal(err)) && slices.ContainsFunc(j.editsOf(s, now.suites), deselects) {
			passing[s.Name] = map[string]bool{}
			err = now.judgeSuite(ctx, s, now.results, pass{rechecking: true, survey: func(tests []model.Test) func(string) bool {
				for _, test := range tests {
					passing[s.Name][test.ID] = true
				}
				return func(string) bool { return false }
			}})
		}
	}
	if fault.IsRefusal(err) {
		err = nil
	}
	return passing, err
}

// withoutBase lets the run go on if the base's tests cannot run: they then detect nothing, and the change may mend them.
func (j *job) withoutBase(err error) error {
	if !fault.IsRefusal(err) {
		return err
	}
	j.notice("the changed tests are not compared with those of " + j.cfg.Choice.Diff + ", which cannot run: " + lang.FirstLine(err.Error()))
	return nil
}

// judgeBase gives these mutants their verdicts at the base.
func (j *job) judgeBase(ctx context.Context, targets []project.Target) error {
	if len(targets) == 0 || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	j.enter("base")
	j.ui.Progress.Stage("judging the undetected mutants at " + j.cfg.Choice.Diff)
	base, err := j.openAside(ctx, targets, true)
	defer base.end()
	if err == nil {
		err = base.judge(ctx, base.results, pass{cached: UsesCache(j.cfg), rechecking: true})
	}
	names := base.report.TestNames()
	for id, verdict := range base.verdicts {
		j.diff.atBase[base.today[id]] = baseVerdict{verdict.Detected(), verdict.Status.Open(), names[verdict.Killer]}
	}
	return err
}
