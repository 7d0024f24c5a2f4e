package judge

import (
	"maps"
	"slices"

	"mutbox/internal/model"
)

// Under some runners, the tests of each file or package are a program of their own. They then share no state with any
// other, and each further program that has to run may cost a build.

// sharingWith returns those of the tests that can share state with some of the given ones.
func (c *coverage) sharingWith(given, tests []int) []int {
	if !c.programs {
		return tests
	}
	return c.suite.inFiles(c.suite.files(given), tests)
}

// inProgramsOf returns those of the tests whose programs may run a mutant.
func (c *coverage) inProgramsOf(r reach, tests []int) []int {
	if c.programs && r.Untraced && r.SeenBy != nil {
		return c.suite.inFiles(r.SeenBy, tests)
	} else if !c.programs || r.Unproven || r.Untraced {
		return tests
	}
	// Code that only several tests together reach counts as running at load, and is in no test's own trace.
	given := slices.Clip(r.tests)
	for test := 0; test < len(c.traces) && r.atLoad; test++ {
		if program := c.traces[test].Program; program != nil && anyWithin(program.Load, r.Runs) {
			given = append(given, test)
		}
	}
	return c.sharingWith(given, tests)
}

// narrowed lets a run from cold leave out the files that can notice none of its mutants. It also returns the tests that are left.
// A run that leaves out a quarantined test could not tell those files from ones that it never got to.
func (w *worker) narrowed(plan model.Plan, mutants ...*model.Mutant) (model.Plan, []int) {
	if w.coverage == nil || w.AllTests || w.isolating || len(w.suite.skip) > 0 {
		return plan, nil
	}
	files := map[string]bool{}
	for _, m := range mutants {
		seenBy := w.coverage.code.Site(m).SeenBy
		if seenBy == nil {
			return plan, nil
		}
		maps.Copy(files, seenBy)
	}
	tests := w.suite.inFiles(files, w.suite.all())
	// A program may check things without naming a test.
	if len(w.suite.files(tests)) < len(files) || len(tests) == 0 || len(tests) == len(w.suite.tests) {
		return plan, nil
	}
	plan.Within = w.suite.pick(tests)
	return plan, tests
}

// upToDependents returns the tests that come before one which needs earlier tests, and those themselves, in order.
func (c *coverage) upToDependents() (tests []int) {
	if !c.programs {
		return c.suite.upTo(c.lastDependent)
	}
	for _, dependent := range c.dependent {
		tests = append(tests, c.suite.inFileOf(dependent, c.suite.upTo(dependent))...)
	}
	return slices.Compact(slices.Sorted(slices.Values(tests)))
}

// wholeAround returns the part of the whole suite that matters to some tests, or nil if that is all of it.
func (p *Policy) wholeAround(tests ...int) []int {
	all := p.suite.all()
	if around := p.coverage.sharingWith(tests, all); len(around) > 0 && len(around) < len(all) {
		return around
	}
	return nil
}
