package judge

import (
	"slices"

	"mutbox/internal/model"
)

// A search gives a batch of mutants their likeliest killers in shared processes, and goes on to less likely ones in
// ever longer stretches. How far to go differs from suite to suite: each further test costs time for every survivor,
// and each kill that the search misses costs a failed group. So the run keeps count of what each depth has gained.

const (
	// The first stretch may take firstStretch, or one part in stretchShare of the suite's time if that is more.
	firstStretch = 5 * model.Millisecond
	stretchShare = 100
	// Each stretch is deepening times as long as the one before it.
	deepening = 3
	// A missed kill costs the search for its culprit and, one time in missShare, another run of the suite.
	missShare = 2
)

// A yield is what one depth of the search has cost and found.
type yield struct {
	spent model.Duration
	kills int
}

// yields has one for each depth.
type yields map[int]yield

// pays reports whether a depth has saved more time than it took. It gets the benefit of one kill that it has not found yet.
func (p *Policy) pays(y yield) bool {
	return y.spent < model.Duration(y.kills+1)*(p.blameTime()+p.suite.total/missShare)
}

// A quarry is a mutant in a search, with its last result. That also counts the tests that it passed before.
type quarry struct {
	*model.Mutant
	reach reach
	last  *attempt
	// left has the tests that reach it and that it has not passed, in the suite's order.
	left []int
}

func (w *worker) quarries(batch []*model.Mutant) (all []*quarry) {
	for _, m := range batch {
		reach := w.coverage.reach(m)
		all = append(all, &quarry{Mutant: m, reach: reach, left: slices.Clone(w.suite.trusted(reach.tests))})
	}
	return all
}

// search calls failed with the mutants that fail at each depth, so that the next depth can start with their killers.
// It returns the others. The last result of each is nil, a pass, or one that a shared process cannot judge.
func (w *worker) search(open []*quarry, gains yields, failed func([]*quarry)) (others []*quarry) {
	stretch := max(firstStretch, w.suite.total/stretchShare)
	for depth := 0; len(open) > 0 && (depth == 0 || w.pays(gains[depth])); depth, stretch = depth+1, stretch*deepening {
		started := w.spent
		others = append(others, w.runStretch(open, stretch)...)
		var failures []*quarry
		open = slices.DeleteFunc(open, func(q *quarry) bool {
			if _, killed := w.killerOf(q); killed {
				failures = append(failures, q)
			}
			return q.last == nil || q.last.Kind != model.Passed || slices.Contains(others, q)
		})
		gains[depth] = yield{gains[depth].spent + w.spent - started, gains[depth].kills + len(failures)}
		failed(failures)
	}
	return append(others, open...)
}

// killerOf returns the test that failed in a quarry's last result, if one did.
func (w *worker) killerOf(q *quarry) (test int, killed bool) {
	if q.last == nil {
		return 0, false
	}
	test, named := w.suite.index[q.last.Test]
	return test, named && q.last.Kind == model.Failed && slices.Contains(q.last.tests, test)
}

// A pursuit is a quarry's step in a shared process. controlled says that a control follows if it fails.
type pursuit struct {
	*quarry
	*attempt
	controlled bool
}

// runStretch gives each mutant its next tests, in as few processes as it can. It returns those whose search ends
// without a failure.
func (w *worker) runStretch(open []*quarry, stretch model.Duration) (ended []*quarry) {
	for len(open) > 0 {
		var pursuits []pursuit
		var steps []model.Step
		for _, q := range open {
			tests := w.withinTime(slices.DeleteFunc(w.likeliestFirst(q.Mutant, w.suite.trusted(q.left)), w.suite.spoils), stretch)
			if len(tests) == 0 || !w.canShare(model.Warm) {
				ended = append(ended, q)
				continue
			}
			t := pursuit{q, &attempt{tests: tests, shared: true}, (len(pursuits)+1)%w.suite.controlSpacing() == 0}
			pursuits, steps = append(pursuits, t), append(steps, model.Step{Mutant: q.Mutant, Tests: w.suite.pick(tests)})
			if t.controlled {
				steps = append(steps, model.Step{If: model.Failed})
			}
		}
		if len(steps) == 0 {
			break
		}
		served := w.pursue(pursuits, steps)
		for _, t := range pursuits[:served] {
			t.note(t.attempt)
			if test, killed := w.killerOf(t.quarry); killed {
				w.killers.learn(t.Mutant, test)
			} else if t.Kind != model.Passed || len(t.left) == 0 {
				ended = append(ended, t.quarry)
			}
		}
		open = nil
		for _, t := range pursuits[served:] {
			open = append(open, t.quarry)
		}
	}
	return ended
}

// pursue runs one process, and returns how many of the pursuits it has served. The others need a new one.
func (w *worker) pursue(pursuits []pursuit, steps []model.Step) (served int) {
	outcomes, each := w.trySteps(steps)
	// sound counts the pursuits up to the last control that passed.
	sound := 0
	for at := 0; at < len(outcomes); at, served = at+1, served+1 {
		t := pursuits[served]
		t.Outcome, t.took = outcomes[at], each
		if t.controlled {
			at++
		}
		test, named := w.suite.index[t.Test]
		if !named || t.Kind != model.Failed {
			continue
		}
		switch {
		case t.controlled && at < len(outcomes) && outcomes[at].Kind == model.Passed:
			w.suite.noteSpoiling(test, false)
			w.suite.calm, sound = w.suite.calm+1, served+1
		case t.controlled && at < len(outcomes):
			// The test fails with no mutant too, so the process is spoiled, perhaps by any step since the last control.
			w.suite.noteSpoiling(test, true)
			w.suite.calm = 0
			// The first had a new process, so another would show nothing more.
			return max(1, sound+slices.IndexFunc(pursuits[sound:], func(t pursuit) bool { return t.Kind == model.Failed }))
		default:
			w.suite.noteSpoiling(test, at+1 >= len(outcomes) && len(outcomes) < len(steps))
		}
	}
	return served
}

// note takes a quarry's next result.
func (q *quarry) note(next *attempt) {
	if next.Kind == model.Passed {
		passed := slices.Sorted(slices.Values(next.tests))
		q.left = slices.DeleteFunc(q.left, func(test int) bool { return holds(passed, test) })
	}
	if q.last != nil {
		next.Results, next.took = append(q.last.Results, next.Results...), next.took+q.last.took
	}
	q.last = next
}
