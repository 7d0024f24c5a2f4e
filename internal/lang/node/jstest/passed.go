package jstest

import (
	"cmp"
	"slices"
	"sync"

	"mutbox/internal/model"
)

// A survivor meets its likeliest killers, and then all tests that reach it. Where test files run whole, a file that it
// has passed in the first of those stages need not run in the second.

// passedFiles has, for each worker, the test files that its latest mutant has passed.
type passedFiles struct{ byWorker sync.Map }

type passage struct {
	mutant *model.Mutant
	files  map[string]bool
	// hasFailed says that its further runs confirm a failure, which may need the files before it.
	hasFailed bool
	// calls are those of the runs in which it passed them, as far as they belong to no test.
	calls []string
}

// of returns what a worker knows of a mutant, and forgets the one before.
func (p *passedFiles) of(worker int, m *model.Mutant) *passage {
	if known, found := p.byWorker.Load(worker); found && known.(*passage).mutant == m {
		return known.(*passage)
	}
	next := &passage{mutant: m, files: map[string]bool{}}
	p.byWorker.Store(worker, next)
	return next
}

// run runs the files of a request that have not passed yet. The others give no results, which would count as further passes.
// The whole suite leaves out none, since the mutant may make one file leave something for the next.
func (p *passage) run(asked request, isWhole bool, serve func(request) (model.Outcome, error)) (outcome model.Outcome, err error) {
	if isWhole || p.hasFailed {
		outcome, err = serve(asked)
		p.hasFailed = p.hasFailed || outcome.Kind != model.Passed
		return outcome, err
	}
	asked.Tests = slices.DeleteFunc(slices.Clone(asked.Tests), func(test [2]string) bool { return p.files[test[0]] })
	if len(asked.Tests) == 0 {
		outcome = model.Outcome{Kind: model.Passed, Finished: true}
	} else if outcome, err = serve(asked); err != nil {
		return outcome, err
	}
	if outcome.Calls != nil || p.calls != nil {
		calls := *cmp.Or(outcome.Calls, &model.Calls{})
		p.calls = distinct(slices.Concat(p.calls, calls.Shared))
		outcome.Calls = &model.Calls{Shared: slices.Clone(p.calls), ByTest: calls.ByTest}
	}
	p.hasFailed = outcome.Kind != model.Passed
	for _, test := range asked.Tests {
		p.files[test[0]] = true
	}
	return outcome, nil
}
