package lang

import (
	"cmp"
	"maps"
	"slices"

	"mutbox/internal/model"
)

// likelyKillers is how many tests run between the likeliest one and the rest.
const likelyKillers = 4

// A Batch is one start of a framework, which runs the tests in its own order. Nil Tests means the whole suite.
type Batch struct {
	Tests []model.Test
	// Times is how often each test runs. Backwards says that the plan wants the opposite order, to see what depends on it.
	Times     int
	Backwards bool
}

// Batches splits a plan so that its likeliest killers run first, for a framework that cannot be told an order.
func (k KnownTests) Batches(plan model.Plan) (all []Batch) {
	tests := plan.Tests
	if tests == nil {
		if len(plan.Skip) > 0 {
			counts := counted(plan)
			tests = slices.DeleteFunc(slices.Clone(k.Tests), func(test model.Test) bool { return !counts(test.ID) })
		}
		return []Batch{{Tests: tests, Times: 1}}
	}
	repeats := 0
	for ; len(tests) > 1 && tests[len(tests)-1].ID == tests[len(tests)-2].ID; repeats++ {
		tests = tests[:len(tests)-1]
	}
	switch {
	case len(tests) == 1:
		return []Batch{{Tests: tests, Times: 1 + repeats}}
	case slices.IsSortedFunc(tests, func(a, b model.Test) int { return cmp.Compare(k.Place[a.ID], k.Place[b.ID]) }):
		all = []Batch{{Tests: tests, Times: 1}}
	case plan.Trace:
		all = []Batch{{Tests: tests, Times: 1, Backwards: true}}
	default:
		// Most mutants die at the first test, and a survivor should not cost a start for each.
		for _, size := range []int{1, likelyKillers, len(tests)} {
			if size = min(size, len(tests)); size > 0 {
				all, tests = append(all, Batch{Tests: tests[:size], Times: 1}), tests[size:]
			}
		}
	}
	if repeats > 0 {
		all = append(all, Batch{Tests: plan.Tests[len(plan.Tests)-1:], Times: repeats})
	}
	return all
}

// RunAll runs a plan's parts in turn and joins their outcomes. It stops at the first failure, unless the plan says to keep going.
func RunAll[Part any](plan model.Plan, parts []Part, run func(Part) (model.Outcome, error)) (model.Outcome, error) {
	all := model.Outcome{Kind: model.Passed, Finished: true}
	sum := model.Outcome{Traces: map[string]model.Trace{}}
	for _, part := range parts {
		outcome, err := run(part)
		if err != nil {
			return outcome, err
		}
		maps.Copy(sum.Traces, outcome.Traces)
		sum.Calls = joinCalls(sum.Calls, outcome.Calls)
		sum.Results, sum.CPU, sum.Wall = append(sum.Results, outcome.Results...), sum.CPU+outcome.CPU, sum.Wall+outcome.Wall
		if all.Kind == model.Passed {
			all = outcome
		}
		if all.Kind != model.Passed && !plan.KeepGoing {
			break
		}
	}
	all.Results, all.Traces, all.Calls, all.CPU, all.Wall = sum.Results, sum.Traces, sum.Calls, sum.CPU, sum.Wall
	return all, nil
}

func joinCalls(sum, more *model.Calls) *model.Calls {
	if sum == nil || more == nil {
		return cmp.Or(sum, more)
	}
	joined := &model.Calls{Shared: slices.Concat(sum.Shared, more.Shared), ByTest: map[string][]string{}}
	maps.Copy(joined.ByTest, sum.ByTest)
	maps.Copy(joined.ByTest, more.ByTest)
	return joined
}
