package job

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"mutbox/internal/explain"
	"mutbox/internal/model"
	"mutbox/internal/secrets"
	"mutbox/reports"
	"mutbox/sandbox"
)

// steadyRuns is how often a suggested test must pass on the original, each time in a new process.
const steadyRuns = 3

const unsteady = "the test that was found does not always pass"

// A proof finds out which tests of a search pass on the original and fail on their mutants, each time in a new process.
type proof struct {
	search explain.Search
	// misses is told why a mutant gets no test.
	misses   map[string]string
	secrets  *secrets.Masker
	paths    sandbox.Paths
	deadline time.Time
	stage    func(string)
	// try runs tests in their order, with a mutant written in unless that is nil.
	try func(ctx context.Context, tests []*explain.Test, m *model.Mutant, round int) (map[*explain.Test]model.Status, error)
}

// run returns the tests in the order of the source, and the one that kills each mutant.
func (p proof) run(ctx context.Context, mutants []*model.Mutant) (offered []*explain.Test, killers map[string]*explain.Test, err error) {
	p.stage("checking that the new tests pass")
	steady := slices.DeleteFunc(slices.Clone(p.search.Tests), p.isUnfit)
	for round := 1; round <= steadyRuns; round++ {
		if steady, err = p.passing(ctx, steady, round); err != nil {
			return nil, nil, err
		}
	}
	if offered, killers, err = p.killing(ctx, steady, mutants); err != nil {
		return nil, nil, err
	}
	// A test may have passed only after one that is now left out or comes later, so the file must pass as it is printed.
	for checked := steady; !slices.Equal(checked, offered); {
		checked = offered
		if offered, err = p.passing(ctx, offered, steadyRuns); err != nil {
			return nil, nil, err
		}
	}
	for id, test := range killers {
		if delete(p.misses, id); !slices.Contains(offered, test) {
			p.misses[id] = unsteady
			delete(killers, id)
		}
	}
	return offered, killers, nil
}

// killing keeps a test for each mutant on which one fails.
func (p proof) killing(ctx context.Context, steady []*explain.Test, mutants []*model.Mutant) (offered []*explain.Test, killers map[string]*explain.Test, err error) {
	killers, first := map[string]*explain.Test{}, map[*explain.Test]*model.Mutant{}
	for i, m := range mutants {
		p.stage(fmt.Sprintf("checking that they kill: mutant %d of %d", i+1, len(mutants)))
		own := slices.DeleteFunc(slices.Clone(p.search.Offers[m.ID]), func(test *explain.Test) bool { return !slices.Contains(steady, test) })
		if p.misses[m.ID] = p.whyNone(m, own); p.misses[m.ID] != "" {
			continue
		}
		// A test that is offered already may do for this mutant too.
		tests := joined(offered, own)
		statuses, err := p.try(ctx, tests, m, steadyRuns)
		if err != nil {
			return nil, nil, err
		}
		at := slices.IndexFunc(tests, func(test *explain.Test) bool { return statuses[test] == model.TestFailed })
		if at < 0 {
			p.misses[m.ID] = "the test that was found does not fail on it in a new process"
			continue
		}
		if at >= len(offered) {
			offered, first[tests[at]] = append(offered, tests[at]), m
		}
		killers[m.ID] = tests[at]
	}
	slices.SortStableFunc(offered, func(a, b *explain.Test) int {
		return cmp.Or(cmp.Compare(first[a].Source.Path, first[b].Source.Path), first[a].Start-first[b].Start)
	})
	return offered, killers, nil
}

// joined returns a new list of the first tests, and then those of the others that it lacks.
func joined(first, others []*explain.Test) []*explain.Test {
	return slices.Concat(first, slices.DeleteFunc(slices.Clone(others), func(test *explain.Test) bool { return slices.Contains(first, test) }))
}

// passing returns the tests that pass on the original.
func (p proof) passing(ctx context.Context, tests []*explain.Test, round int) ([]*explain.Test, error) {
	if len(tests) == 0 {
		return nil, nil
	}
	statuses, err := p.try(ctx, tests, nil, round)
	return slices.DeleteFunc(slices.Clone(tests), func(test *explain.Test) bool { return statuses[test] != model.TestPassed }), err
}

func (p proof) isUnfit(test *explain.Test) bool { return p.holdsSecret(test) || p.holdsPath(test) }

// holdsPath reports whether a test spells out a folder of the box, and so would pass on no other machine.
func (p proof) holdsPath(test *explain.Test) bool {
	code := test.Code()
	return slices.ContainsFunc([]string{p.paths.Root, p.paths.Home, p.paths.Tools, p.paths.Cache}, func(folder string) bool {
		return folder != "" && slices.ContainsFunc([]string{"/", `"`, "'"}, func(end string) bool { return strings.Contains(code, folder+end) })
	})
}

func (p proof) holdsSecret(test *explain.Test) bool {
	return p.secrets.Mask(test.Code()) != test.Code()
}

func (p proof) whyNone(m *model.Mutant, steady []*explain.Test) string {
	switch tried, searched := p.search.Tried[m.ID]; {
	case len(steady) > 0 && time.Now().Before(p.deadline):
		return ""
	case len(steady) > 0:
		return "the time ran out before its test was checked"
	case slices.ContainsFunc(p.search.Offers[m.ID], p.holdsSecret):
		return "the test that was found holds a secret"
	case slices.ContainsFunc(p.search.Offers[m.ID], p.holdsPath):
		return "the test that was found holds a path of this machine"
	case len(p.search.Offers[m.ID]) > 0:
		return unsteady
	case p.search.Differs[m.ID]:
		return "a call tells it from the original, but not by anything that a short test can check"
	case tried > 0:
		return fmt.Sprintf("none of %s tells it from the original", reports.Plural(tried, "call"))
	case p.search.Unreached[m.ID]:
		return "no call that was tried gets to its line"
	case searched:
		return "no call could be tried on it in the time, or it cannot be put into the running code"
	case m.Function == "":
		return "it is in no function that the tests call"
	}
	return "the tests make no call that leads there and that can be written out again"
}
