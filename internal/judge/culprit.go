package judge

import (
	"slices"

	"mutbox/internal/model"
)

// findCulprit returns the member of a group that makes a test fail, or nil if that test cannot tell. Only that test
// runs, which costs far less than the whole suite for each half of the group.
func (w *worker) findCulprit(group []*member, failure model.Outcome) *member {
	test, known := w.suite.index[failure.Test]
	if !known || !w.watchesGroups() || failure.Kind == model.Inconclusive {
		return nil
	}
	suspects := slices.DeleteFunc(slices.Clone(group), func(m *member) bool {
		reach := w.coverage.reach(m.Mutant)
		return !reach.atLoad && !overlap([]int{test}, reach.tests)
	})
	fails := func(some []*member) bool {
		trial := writtenTrial(model.Fresh, mutantsOf(some)...)
		trial.Tests = w.suite.pick([]int{test})
		return w.try(trial).Kind != model.Passed
	}
	// A test that needs the ones before it would fail with any half.
	if len(suspects) == 0 || len(w.contextOf(model.Fresh, test).tests) != 1 {
		return nil
	}
	seen := false
	for len(suspects) > 1 {
		half := len(suspects) / 2
		if seen = fails(suspects[:half]); seen {
			suspects = suspects[:half]
		} else {
			suspects = suspects[half:]
		}
	}
	if seen || fails(suspects) {
		return suspects[0]
	}
	return nil
}
