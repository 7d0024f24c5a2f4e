package job

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"mutbox/internal/config"
	"mutbox/internal/explain"
	"mutbox/internal/fault"
	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/reports"
)

// Suggestions are the tests that were found for some mutants.
type Suggestions struct {
	// Text is a file of tests, and Name the path at which it has passed. Both are empty if no test was found.
	Name, Text string
	// Killers has the name of the test for each mutant that got one, and Misses says why each other one did not.
	Killers, Misses map[string]string
}

// RefuseUntrusted refuses a command that would run the tests of the last results without the care that their run took.
func RefuseUntrusted(cfg *config.Config, last *reports.Report, command string) error {
	if cfg.Untrusted {
		return distrust(command)
	}
	if last.Mutbox != nil && last.Mutbox.Untrusted {
		return fault.Refuse("the last run was made with --untrusted, which %s does not take", command).WithHint("if you trust the project, run mutbox again without it")
	}
	return nil
}

// Suggest searches for tests that kill undetected mutants, the first ones first, for about so long. It offers a test
// only after that has passed steadyRuns times on the original, and failed on its mutant.
func Suggest(ctx context.Context, cfg *config.Config, ui UI, last *reports.Report, mutants []reports.Located, limit time.Duration) (*Suggestions, error) {
	j, err := openOnUnchanged(ctx, cfg, ui, last, mutants...)
	defer j.close()
	if err != nil {
		return nil, err
	}
	found := &Suggestions{Killers: map[string]string{}, Misses: map[string]string{}}
	for _, mutant := range mutants {
		found.Misses[mutant.ID] = "tests are suggested only beside test files of pytest, unittest, jest, vitest, mocha or node:test"
	}
	// The tests make one file, so they are for one suite: that of the first mutant which can have any.
	search := &suggesting{job: j, found: found, last: last, deadline: j.started.Add(limit), limit: limit}
	for _, own := range j.bySuite(mutants) {
		runner, can := own.suite.runner.(lang.Suggester)
		switch {
		case can && search.language != nil:
			for _, m := range own.mutants {
				found.Misses[m.ID] = "it belongs to another test suite, so ask for it by itself"
			}
		case can:
			if err = search.start(ctx, runner, own); err == nil && search.language != nil {
				err = search.run(ctx, own.mutants)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return found, nil
}

type suiteMutants struct {
	suite   *suite
	mutants []*model.Mutant
}

// bySuite keeps the order of the wanted mutants, in each suite and among the suites.
func (j *job) bySuite(wanted []reports.Located) (all []suiteMutants) {
	place := map[string]int{}
	for i, mutant := range wanted {
		place[mutant.ID] = i
	}
	inOrder := func(a, b *model.Mutant) int { return place[a.ID] - place[b.ID] }
	for _, s := range j.suites {
		if mutants := slices.SortedFunc(slices.Values(s.mutants()), inOrder); len(mutants) > 0 {
			all = append(all, suiteMutants{s, mutants})
		}
	}
	slices.SortFunc(all, func(a, b suiteMutants) int { return inOrder(a.mutants[0], b.mutants[0]) })
	return all
}

// suggesting is one search for tests, in one box.
type suggesting struct {
	*job
	found    *Suggestions
	language lang.Search
	box      lang.Box
	last     *reports.Report
	deadline time.Time
	limit    time.Duration
}

// start leaves the language nil if no tests can be written for the suite's framework.
func (s *suggesting) start(ctx context.Context, runner lang.Suggester, own suiteMutants) error {
	box, err := own.suite.sandbox.Start(ctx)
	if err == nil {
		s.box = soloBox{box}
		s.language = runner.NewSearch(s.taskOf(own.mutants))
	}
	return err
}

// proofDeadline leaves the proof half of the time even after a slow suite has used up all of it, or all that was found would be lost.
func (s *suggesting) proofDeadline(now time.Time) time.Time {
	return now.Add(max(s.deadline.Sub(now), s.limit/2))
}

// newProof returns one that runs its tests in this search's box.
func (s *suggesting) newProof() proof {
	return proof{secrets: s.secrets, paths: s.box.Paths(), stage: s.ui.Progress.Stage, try: s.try}
}

func (s *suggesting) run(ctx context.Context, mutants []*model.Mutant) error {
	search, err := s.search(ctx, mutants, time.Until(s.deadline)/2)
	if err != nil {
		return err
	}
	p := s.newProof()
	p.search, p.misses, p.deadline = search, s.found.Misses, s.proofDeadline(time.Now())
	tests, killers, err := p.run(ctx, mutants)
	if err != nil || len(tests) == 0 {
		return err
	}
	s.language.Naming().Number(tests)
	for id, test := range killers {
		s.found.Killers[id] = test.Name
	}
	s.found.Name, s.found.Text = s.fileOf(tests)
	return nil
}

// taskOf finds the tests that reach the mutants' functions.
func (s *suggesting) taskOf(mutants []*model.Mutant) lang.SearchTask {
	wanted := map[[2]string]bool{}
	for _, m := range mutants {
		wanted[[2]string{m.Source.Path, m.Function}] = true
	}
	neighbours := slices.DeleteFunc(s.last.All(), func(m reports.Located) bool { return !wanted[[2]string{m.File, m.Function()}] })
	return lang.SearchTask{Mutants: mutants, Tests: s.testsOf(neighbours...), TestFiles: s.testFilesOf(neighbours), Paths: s.box.Paths(), Log: logIn(s.box)}
}

// testFilesOf returns the files with tests of these mutants, the one with most first. It returns all if none is known to have any.
func (s *suggesting) testFilesOf(mutants []reports.Located) []string {
	reaching, counts := map[string]bool{}, map[string]int{}
	for _, mutant := range mutants {
		for _, id := range mutant.CoveredBy {
			reaching[id] = true
		}
	}
	for file, tests := range s.last.TestFiles {
		if s.tree.Has(file) && !slices.ContainsFunc(mutants, func(m reports.Located) bool { return m.File == file }) {
			counts[file] = len(slices.DeleteFunc(slices.Clone(tests.Tests), func(test reports.Test) bool { return !reaching[test.ID] }))
		}
	}
	files := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	if none := slices.IndexFunc(files, func(file string) bool { return counts[file] == 0 }); none > 0 {
		return files[:none]
	}
	return files
}

func (s *suggesting) search(ctx context.Context, mutants []*model.Mutant, limit time.Duration) (explain.Search, error) {
	functions := map[string]string{}
	for _, m := range mutants {
		functions[m.ID] = cmp.Or(m.Function, strings.TrimSuffix(path.Base(m.Source.Path), path.Ext(m.Source.Path)))
	}
	s.ui.Progress.Stage("varying the calls that the tests make")
	log, err := s.language.Find(func(runner lang.Runner, plan model.Plan) ([]byte, error) {
		log, outcome, err := s.runAndReadLog(ctx, runner, s.box, plan, 2*limit+shortRunTime)
		if err == nil && len(log) == 0 && outcome.Kind != model.Passed {
			err = fault.Fail("the tests do not run with their calls watched: %s", s.secrets.Mask(cmp.Or(outcome.Message, outcome.Reason)))
		}
		return log, err
	}, limit)
	return explain.ReadSearch(log, functions, s.language.Naming()), err
}

func (s *suggesting) fileOf(tests []*explain.Test) (name, text string) {
	var imports, codes []string
	for _, test := range tests {
		imports, codes = append(imports, test.Imports...), append(codes, test.Code())
	}
	return s.language.TestFile(imports, codes)
}

// try runs tests in a new process, with a mutant written in unless that is nil.
func (s *suggesting) try(ctx context.Context, tests []*explain.Test, m *model.Mutant, round int) (map[*explain.Test]model.Status, error) {
	name, text := s.fileOf(tests)
	plan := model.Plan{Files: map[string][]byte{name: []byte(text)}, Describe: true}
	if m != nil {
		plan.Files[m.Source.Path] = m.Source.Apply(m.Mutant)
	}
	outcome, err := s.runCold(ctx, s.language.Only(name, round), s.box, plan, shortRunTime)
	byID, statuses := map[string]*explain.Test{}, map[*explain.Test]model.Status{}
	for _, test := range outcome.Tests {
		if path.Base(test.File) == path.Base(name) {
			byID[test.ID] = explain.Named(tests, test.Name)
		}
	}
	for _, result := range outcome.Results {
		if test := byID[result.Test]; test != nil {
			statuses[test] = result.Status
		}
	}
	if err == nil && m == nil && len(statuses) == 0 && s.language.Mend(text, outcome.Output) {
		return s.try(ctx, tests, nil, round)
	}
	return statuses, err
}
