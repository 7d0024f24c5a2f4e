package judge

import (
	"slices"
	"sort"

	"mutbox/internal/model"
)

// findCulprits returns the members of a group that cause its failure, and the tests that show it, or no member if that
// cannot be told. Only the test that failed runs, in its context, or none if loading failed. That costs far less than
// the whole suite for each half of the group. The tests are nil if only the whole suite can show it.
func (w *worker) findCulprits(group []*member, failure model.Outcome) (culprits []*member, tests []int) {
	if !w.watchesGroups() || failure.Kind == model.Inconclusive {
		return nil, nil
	}
	if failure.Kind == model.Passed {
		return w.findMeddlers(group, failure), nil
	}
	tests = []int{}
	test, known := w.suite.index[failure.Test]
	if known {
		if tests = w.contextOf(model.Fresh, test).tests; tests == nil {
			return nil, nil
		}
	}
	fails := w.failing(tests)
	if culprits = bisect(w.suspects(group, tests), fails, false); len(culprits) > 0 {
		return culprits, tests
	}
	if fails(group) {
		return firstToFail(group, fails), tests
	}
	if !known {
		return nil, nil
	}
	return w.findPolluter(group, test), nil
}

// failing returns a function that reports whether some members fail these tests.
func (w *worker) failing(tests []int) func([]*member) bool {
	return func(some []*member) bool {
		plan := writtenPlan(model.Fresh, mutantsOf(some)...)
		plan.Tests = w.suite.pick(tests)
		return w.try(plan).Kind != model.Passed
	}
}

// firstToFail returns the first member with which those before it fail. It may be to blame only together with those.
func firstToFail(group []*member, fails func([]*member) bool) []*member {
	last := sort.Search(len(group)-1, func(i int) bool { return fails(group[:i+1]) })
	return group[last : last+1]
}

// findPolluter returns a member that makes a test fail by what it leaves behind in earlier ones, if there is one.
// The first and the last test to reach each member usually show that. Otherwise it takes all the earlier tests.
func (w *worker) findPolluter(group []*member, victim int) []*member {
	few := slices.Clone(w.contextOf(model.Fresh, victim).tests)
	for _, m := range group {
		reaching := w.suite.trusted(w.coverage.reach(m.Mutant).tests)
		if end, _ := slices.BinarySearch(reaching, victim); end > 0 {
			few = append(few, reaching[0], reaching[end-1])
		}
	}
	slices.Sort(few)
	if fails := w.failing(slices.Compact(few)); fails(group) && !fails(nil) {
		return firstToFail(group, fails)
	}
	if fails := w.failing(w.suite.upTo(victim)); fails(group) {
		return firstToFail(group, fails)
	}
	return nil
}

// findMeddlers returns the members of a group that make it pass with other tests or outcomes than the baseline's, as
// by changing the condition of a skip or a list of cases. Only the file of the first such test runs.
func (w *worker) findMeddlers(group []*member, odd model.Outcome) []*member {
	tests := w.suite.inFileOf(w.suite.firstOddity(odd.Results), w.suite.all())
	differs := func(some []*member) bool {
		plan := writtenPlan(model.Fresh, mutantsOf(some)...)
		plan.Within = w.suite.pick(tests)
		outcome := w.try(plan)
		// The runner may have had to run other files too.
		results := slices.DeleteFunc(outcome.Results, func(result model.Result) bool {
			test, known := w.suite.index[result.Test]
			return known && !holds(tests, test)
		})
		return outcome.Kind != model.Passed || !w.suite.ranAsInBaseline(tests, results)
	}
	if len(tests) == 0 || differs(nil) {
		return nil
	}
	return bisect(w.suspects(group, tests), differs, false)
}

// firstOddity returns the test at which a run of the whole suite first departs from the baseline. If the run has a new
// test there, it returns the one before, whose further case that is likely to be.
func (s *suite) firstOddity(results []model.Result) (test int) {
	for at, expected := range s.all() {
		if at == len(results) {
			return expected
		}
		if _, known := s.index[results[at].Test]; !known {
			return test
		}
		if test = expected; results[at].Test != s.tests[test].ID || results[at].Status != s.status[test] {
			break
		}
	}
	return test
}

// suspects returns the members that these tests may see.
func (w *worker) suspects(group []*member, tests []int) []*member {
	return slices.DeleteFunc(slices.Clone(group), func(m *member) bool {
		reach := w.coverage.reach(m.Mutant)
		return !reach.atLoad && !overlap(tests, reach.tests) && !anyWithin(w.coverage.shared, reach.Runs)
	})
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
	// With no mutant left in the queue, none could gain by it.
	if len(latest) < 2 || len(w.queues[model.Fresh]) == 0 {
		return
	}
	group := fill(inFileOrder(latest), 1, func(_, _ *member) bool { return false })[0].members
	_ = w.unlessLost(func() { // the groups will meet the same loss, and deal with it
		if outcome := w.try(writtenPlan(model.Fresh, mutantsOf(group)...)); outcome.Kind != model.Passed {
			w.judgeCulprits(w.findCulprits(group, outcome))
			w.killers.outlived[source] = 0
		}
	})
}

func (w *worker) judgeCulprits(culprits []*member, tests []int) {
	for _, m := range culprits {
		w.judging(m.Mutant, func() { w.checkAlone(m, tests) })
		w.misses.noteFate(m.Mutant, w.verdicts[m.Mutant].Detected())
		if len(tests) > 0 && w.verdicts[m.Mutant].Detected() {
			w.tryOnLine(lineOf(m.Mutant), tests)
		}
	}
}

// tryOnLine gives the tests that killed a culprit to the other members on its line. Each that they kill would otherwise
// fail a group of its own.
func (w *worker) tryOnLine(line neighbourhood, tests []int) {
	others := w.enlisted[line]
	delete(w.enlisted, line)
	for _, m := range others {
		if w.members[m.Mutant] == m && m.runs && !m.passedAll {
			w.judging(m.Mutant, func() { w.runStages(m.Mutant, w.coverage.reach(m.Mutant), model.Fresh, nil, tests) })
		}
	}
}
