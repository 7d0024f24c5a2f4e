package judge

import (
	"slices"

	"mutbox/internal/model"
)

// findCulprits returns the members of a group that each cause its failure, or none if that cannot be told. Only the test
// that failed runs, or none if loading did, which costs far less than the whole suite for each half of the group.
func (w *worker) findCulprits(group []*member, failure model.Outcome) []*member {
	tests := w.failedTests(failure)
	// A test that needs the ones before it would fail with any half.
	if !w.watchesGroups() || failure.Kind == model.Inconclusive || len(tests) > 0 && len(w.contextOf(model.Fresh, tests[0]).tests) != 1 {
		return nil
	}
	suspects := slices.DeleteFunc(slices.Clone(group), func(m *member) bool {
		reach := w.coverage.reach(m.Mutant)
		return !reach.atLoad && !overlap(tests, reach.tests)
	})
	fails := func(some []*member) bool {
		trial := writtenTrial(model.Fresh, mutantsOf(some)...)
		trial.Tests = w.suite.pick(tests)
		return w.try(trial).Kind != model.Passed
	}
	return bisect(suspects, fails, false)
}

// failedTests returns the test that failed, or an empty list if the failure belongs to none of the suite.
func (p *Policy) failedTests(failure model.Outcome) []int {
	if test, known := p.suite.index[failure.Test]; known {
		return []int{test}
	}
	return []int{}
}

// bisect returns the suspects that fail alone. Together they are expected to fail, and seen says that they have.
func bisect(suspects []*member, fails func([]*member) bool, seen bool) []*member {
	if len(suspects) < 2 {
		if seen || len(suspects) == 1 && fails(suspects) {
			return suspects
		}
		return nil
	}
	left, right := suspects[:len(suspects)/2], suspects[len(suspects)/2:]
	if !fails(left) {
		return bisect(right, fails, false)
	}
	found := bisect(left, fails, true)
	if fails(right) {
		found = slices.Concat(found, bisect(right, fails, true))
	}
	return found
}

// scoutEvery is the most mutants at load that may pass their first tests between two calls of scout that run the suite.
const scoutEvery = 96

// scout now and then runs the whole suite with a file's latest mutants at load, which have passed their first tests.
// That proves nothing. But a test that kills one of them often kills many, and it is far cheaper to give it to the
// next ones as a first test than to find each of its kills in a group.
func (w *worker) scout(source *model.Source) {
	w.killers.outlived[source]++
	if count := w.killers.outlived[source]; count != scoutEvery/8 && count != scoutEvery/3 && count%scoutEvery != 0 {
		return
	}
	latest := slices.DeleteFunc(slices.Clone(w.waiting[max(0, len(w.waiting)-scoutEvery):]), func(m *member) bool {
		return m.Source != source || w.members[m.Mutant] != m
	})
	if len(latest) < 2 {
		return
	}
	group := fill(inFileOrder(latest), 1, func(_, _ *member) bool { return false })[0].members
	_ = w.unlessLost(func() { // the groups will meet the same loss, and deal with it
		if outcome := w.try(writtenTrial(model.Fresh, mutantsOf(group)...)); outcome.Kind != model.Passed {
			w.judgeCulprits(w.findCulprits(group, outcome), outcome)
			w.killers.outlived[source] = 0
		}
	})
}

func (w *worker) judgeCulprits(culprits []*member, failure model.Outcome) {
	for _, m := range culprits {
		w.judging(m.Mutant, func() { w.checkAlone(m, w.failedTests(failure)) })
	}
}
