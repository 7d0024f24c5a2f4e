package job

import (
	"cmp"
	"context"
	"fmt"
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

// steadyRuns is how often a suggested test must pass on the original, each time in a new process.
const steadyRuns = 3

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
		found.Misses[mutant.ID] = "tests are suggested only under pytest and unittest"
	}
	for _, s := range j.suites {
		if runner, can := s.runner.(lang.Suggester); can && len(s.mutants()) > 0 {
			box, err := s.sandbox.Start(ctx)
			if err != nil {
				return nil, err
			}
			search := &suggesting{j, found, runner, soloBox{box}, last, j.started.Add(limit), ""}
			return found, search.run(ctx, inOrderOf(mutants, s.mutants()))
		}
	}
	return found, nil
}

func inOrderOf(wanted []reports.Located, mutants []*model.Mutant) []*model.Mutant {
	place := map[string]int{}
	for i, mutant := range wanted {
		place[mutant.ID] = i
	}
	return slices.SortedFunc(slices.Values(mutants), func(a, b *model.Mutant) int { return place[a.ID] - place[b.ID] })
}

// suggesting is one search for tests, in one box.
type suggesting struct {
	*job
	found    *Suggestions
	runner   lang.Suggester
	box      lang.Box
	last     *reports.Report
	deadline time.Time
	// folder is one that holds tests of the mutants' functions.
	folder string
}

func (s *suggesting) run(ctx context.Context, mutants []*model.Mutant) error {
	search, err := s.search(ctx, mutants)
	if err != nil {
		return err
	}
	s.ui.Progress.Stage("checking that the new tests pass")
	steady := slices.DeleteFunc(slices.Clone(search.Tests), s.holdsSecret)
	for round := 1; round <= steadyRuns && len(steady) > 0; round++ {
		statuses, err := s.try(ctx, steady, nil, round)
		if err != nil {
			return err
		}
		steady = slices.DeleteFunc(steady, func(test *explain.Test) bool { return statuses[test] != model.TestPassed })
	}
	var offered []*explain.Test
	killers := map[string]*explain.Test{}
	for i, m := range mutants {
		s.ui.Progress.Stage(fmt.Sprintf("checking that they kill: mutant %d of %d", i+1, len(mutants)))
		own := slices.DeleteFunc(slices.Clone(search.Offers[m.ID]), func(test *explain.Test) bool { return !slices.Contains(steady, test) })
		if s.found.Misses[m.ID] = s.whyNone(m, search, own); s.found.Misses[m.ID] != "" {
			continue
		}
		// A test that is offered already may do for this mutant too.
		tests := slices.Concat(offered, slices.DeleteFunc(own, func(test *explain.Test) bool { return slices.Contains(offered, test) }))
		statuses, err := s.try(ctx, tests, m, steadyRuns)
		if err != nil {
			return err
		}
		at := slices.IndexFunc(tests, func(test *explain.Test) bool { return statuses[test] == model.TestFailed })
		if at < 0 {
			s.found.Misses[m.ID] = "the test that was found does not fail on it in a new process"
			continue
		}
		if delete(s.found.Misses, m.ID); at >= len(offered) {
			offered = append(offered, tests[at])
		}
		killers[m.ID] = tests[at]
	}
	explain.Number(offered)
	for id, test := range killers {
		s.found.Killers[id] = "test_" + test.Name
	}
	if len(offered) > 0 {
		s.found.Name, s.found.Text = s.fileOf(offered)
	}
	return nil
}

func (s *suggesting) holdsSecret(test *explain.Test) bool {
	return s.secrets.Mask(test.Code()) != test.Code()
}

func (s *suggesting) whyNone(m *model.Mutant, search explain.Search, steady []*explain.Test) string {
	switch tried, searched := search.Tried[m.ID]; {
	case len(steady) > 0 && time.Now().Before(s.deadline):
		return ""
	case len(steady) > 0:
		return "the time ran out before its test was checked"
	case slices.ContainsFunc(search.Offers[m.ID], s.holdsSecret):
		return "the test that was found holds a secret"
	case len(search.Offers[m.ID]) > 0:
		return "the test that was found does not always pass"
	case search.Differs[m.ID]:
		return "a call tells it from the original, but not by anything that a short test can check"
	case tried > 0:
		return fmt.Sprintf("none of %s tells it from the original", reports.Plural(tried, "call"))
	case searched:
		return "no call could be tried on it in the time, or it cannot be put into the running code"
	case m.Function == "":
		return "it is in no function that the tests call"
	}
	return "the tests make no call that leads there and that can be written out again"
}

// search runs the tests that reach the mutants' functions. Their process then varies the calls that it has seen.
func (s *suggesting) search(ctx context.Context, mutants []*model.Mutant) (explain.Search, error) {
	functions, wanted := map[string]string{}, map[[2]string]bool{}
	for _, m := range mutants {
		functions[m.ID], wanted[[2]string{m.Source.Path, m.Function}] = cmp.Or(m.Function, "default"), true
	}
	neighbours := slices.DeleteFunc(s.last.All(), func(m reports.Located) bool { return !wanted[[2]string{m.File, m.Function()}] })
	s.folder = s.folderOfTests(neighbours)
	s.ui.Progress.Stage("varying the calls that the tests make")
	limit := time.Until(s.deadline) / 2
	plan := model.Plan{Files: s.runner.SearchFiles(mutants, s.box.Paths(), logIn(s.box), limit), Tests: s.testsOf(neighbours...)}
	log, outcome, err := s.runAndReadLog(ctx, s.runner, s.box, plan, 2*limit+shortRunTime)
	if err == nil && len(log) == 0 && outcome.Kind != model.Passed {
		err = fault.Fail("the tests do not run with their calls watched: %s", s.secrets.Mask(cmp.Or(outcome.Message, outcome.Reason)))
	}
	return explain.ReadSearch(log, functions), err
}

// folderOfTests returns that of the file with most tests of these mutants, where its fixtures and settings apply.
func (s *suggesting) folderOfTests(mutants []reports.Located) (folder string) {
	reaching, most := map[string]bool{}, -1
	for _, mutant := range mutants {
		for _, id := range mutant.CoveredBy {
			reaching[id] = true
		}
	}
	for _, file := range slices.Sorted(maps.Keys(s.last.TestFiles)) {
		count := len(slices.DeleteFunc(slices.Clone(s.last.TestFiles[file].Tests), func(test reports.Test) bool { return !reaching[test.ID] }))
		if count > most && s.tree.Has(file) && !slices.ContainsFunc(mutants, func(m reports.Located) bool { return m.File == file }) {
			folder, most = path.Dir(file), count
		}
	}
	return folder
}

func (s *suggesting) fileOf(tests []*explain.Test) (name, text string) {
	var imports, codes []string
	for _, test := range tests {
		imports, codes = append(imports, test.Imports...), append(codes, test.Code())
	}
	name, text = s.runner.TestFile(imports, codes)
	return path.Join(s.folder, name), text
}

// try runs tests in a new process, with a mutant written in unless that is nil.
func (s *suggesting) try(ctx context.Context, tests []*explain.Test, m *model.Mutant, round int) (map[*explain.Test]model.Status, error) {
	name, text := s.fileOf(tests)
	plan := model.Plan{Files: map[string][]byte{name: []byte(text)}, Describe: true}
	if m != nil {
		plan.Files[m.Source.Path] = m.Source.Apply(m.Mutant)
	}
	outcome, err := s.runCold(ctx, s.runner.Only(name, round), s.box, plan, shortRunTime)
	byName, byID, statuses := map[string]*explain.Test{}, map[string]*explain.Test{}, map[*explain.Test]model.Status{}
	for _, test := range tests {
		byName["test_"+test.Name] = test
	}
	for _, test := range outcome.Tests {
		if path.Base(test.File) == path.Base(name) {
			byID[test.ID] = byName[test.Name[strings.LastIndexAny(test.Name, ":.")+1:]]
		}
	}
	for _, result := range outcome.Results {
		statuses[byID[result.Test]] = result.Status
	}
	return statuses, err
}
