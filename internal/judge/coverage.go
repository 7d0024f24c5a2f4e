package judge

import (
	"maps"
	"slices"

	"mutbox/internal/model"
)

// coverage says which tests may see which code.
type coverage struct {
	suite  *suite
	code   model.Map
	traces []model.Trace
	// probes holds every probe that a test ran, in order, and reachedBy those tests.
	probes    []model.Probe
	reachedBy map[model.Probe][]int
	// load holds the probes that ran before the first test, and shared those whose result outlives a test.
	load, shared []model.Probe
	// blind tests could not be traced, so they count as reaching all code.
	blind []int
	// dependent has the tests that need the ones before them, and lastDependent is the last of those, or -1.
	dependent     []int
	lastDependent int
	// writers has all tests that write shared state, and changers only those that leave it changed.
	writers, changers writers
	// leavers are the tests that leave files or variables changed, in order.
	leavers []int
	// compared says that the backward run is done.
	compared bool
	// programs is Abilities.Programs.
	programs bool
	// notes are those of the traced baseline.
	notes []byte
}

func newCoverage(s *suite, code model.Map, load []model.Probe, traces map[string]model.Trace, blind []int) *coverage {
	c := &coverage{
		suite: s, code: code, load: load, blind: blind, lastDependent: -1,
		traces: make([]model.Trace, len(s.tests)), reachedBy: map[model.Probe][]int{},
	}
	for index, test := range s.tests {
		c.traces[index] = traces[test.ID]
		if len(c.traces[index].Left) > 0 {
			c.leavers = append(c.leavers, index)
		}
		for _, probe := range allProbes(c.traces[index]) {
			c.reachedBy[probe] = append(c.reachedBy[probe], index)
		}
	}
	c.probes = slices.Sorted(maps.Keys(c.reachedBy))
	c.writers = newWriters(c.traces, func(trace model.Trace) []string { return trace.Written })
	c.changers = newWriters(c.traces, func(trace model.Trace) []string {
		return slices.DeleteFunc(slices.Clone(trace.Written), func(label string) bool { return slices.Contains(trace.Undone, label) })
	})
	return c
}

func allProbes(trace model.Trace) []model.Probe {
	return slices.Sorted(slices.Values(slices.Concat(trace.Probes, trace.Teardown)))
}

// compare learns from a run of some tests in another order. If a test hit a probe in one order but not in the other,
// that code runs only for whichever test comes first, so its result is shared between tests.
func (c *coverage) compare(tests []int, other model.Outcome) (shared []model.Probe, dependent []int) {
	outcomes := statusesIn(other)
	for _, index := range tests {
		test := c.suite.tests[index]
		if c.suite.isQuarantined(test.ID) || slices.Contains(c.blind, index) {
			continue
		}
		if outcomes[test.ID] != c.suite.status[index] {
			dependent = append(dependent, index)
		}
		there := allProbes(other.Traces[test.ID])
		for _, probe := range allProbes(c.traces[index]) {
			if _, found := slices.BinarySearch(there, probe); !found {
				shared = append(shared, probe)
			}
		}
	}
	return shared, dependent
}

func (c *coverage) settleOrder(shared []model.Probe, dependent []int) {
	c.shared, c.dependent = slices.Compact(slices.Sorted(slices.Values(shared))), dependent
	c.lastDependent, c.compared = slices.Max(append(slices.Clip(dependent), -1)), true
}

func statusesIn(outcome model.Outcome) map[string]model.Status {
	statuses := make(map[string]model.Status, len(outcome.Results))
	for _, result := range outcome.Results {
		statuses[result.Test] = result.Status
	}
	return statuses
}

// A reach says which tests can see one mutant.
type reach struct {
	model.Site
	// tests are those that run the mutant, in the suite's order. Some may be quarantined.
	tests []int
	// atLoad says that it runs before any test.
	atLoad bool
	// final says that the runs to come are the mutant's last.
	final bool
}

func (c *coverage) reach(m *model.Mutant) reach {
	site := c.code.Site(m)
	return reach{Site: site, tests: c.testsOf(slices.Concat(site.Runs, site.Defined)...), atLoad: anyWithin(c.load, site.Runs)}
}

// isShared reports whether tests that do not run a mutant may still see its result. It needs the backward run.
func (c *coverage) isShared(m *model.Mutant, r reach) bool {
	return anyWithin(c.shared, r.Runs) || anyWithin(c.shared, r.Defined) || c.precedeDependent(r.tests) ||
		c.writers.passOn(m, r.tests) || overlap(c.leavers, r.tests)
}

// precedeDependent reports whether any of these tests, given in order, may prepare the ground for one that needs earlier tests.
func (c *coverage) precedeDependent(tests []int) bool {
	return slices.ContainsFunc(c.dependent, func(dependent int) bool {
		earlier := c.sharingWith([]int{dependent}, tests)
		return len(earlier) > 0 && earlier[0] < dependent
	})
}

// overlap reports whether two lists of tests have one in common. The second must be in order.
func overlap(some, sorted []int) bool {
	return slices.ContainsFunc(some, func(test int) bool { return holds(sorted, test) })
}

func holds(sorted []int, test int) bool {
	_, found := slices.BinarySearch(sorted, test)
	return found
}

func anyWithin(sorted []model.Probe, spans []model.Span) bool {
	return slices.ContainsFunc(spans, func(span model.Span) bool { return len(within(sorted, span)) > 0 })
}

// testsOf returns the tests that run any probe of the spans, in order. The caller must not change the list.
func (c *coverage) testsOf(spans ...model.Span) []int {
	lists := [][]int{c.blind}
	for _, span := range spans {
		for _, probe := range within(c.probes, span) {
			lists = append(lists, c.reachedBy[probe])
		}
	}
	if len(lists) == 2 && len(c.blind) == 0 {
		return lists[1]
	}
	runs := make([]bool, len(c.traces))
	for _, list := range lists {
		for _, test := range list {
			runs[test] = true
		}
	}
	var tests []int
	for test, does := range runs {
		if does {
			tests = append(tests, test)
		}
	}
	return tests
}

func within(sorted []model.Probe, span model.Span) []model.Probe {
	first, _ := slices.BinarySearch(sorted, span.First)
	end, _ := slices.BinarySearch(sorted, span.Last+1)
	return sorted[first:max(first, end)]
}

// firstSetters returns, for each piece of state, the first test that leaves it changed, if that comes before this one.
func (c *coverage) firstSetters(state []string, test int) (setters []int) {
	for _, label := range state {
		if first := slices.IndexFunc(c.traces[:test], func(trace model.Trace) bool { return slices.Contains(trace.State, label) }); first >= 0 {
			setters = append(setters, first)
		}
	}
	slices.Sort(setters)
	return slices.Compact(setters)
}

// behavesAsInSuite reports whether a test, run apart from the suite, differs only in work that the suite has done
// before it with the same code, such as filling a memo. A mutant there does the same harm either way.
func (c *coverage) behavesAsInSuite(test int, apart model.Trace) bool {
	inSuite := c.traces[test]
	// forerunners are the tests that did that work in the suite. This test may change the same state as they did.
	forerunners, catchesUpOnLoad := map[int]bool{test: true}, false
	for _, probe := range apart.Probes {
		if _, same := slices.BinarySearch(inSuite.Probes, probe); same {
			continue
		}
		_, atLoad := slices.BinarySearch(c.load, probe)
		others := c.reachedBy[probe]
		if !atLoad && (len(others) == 0 || others[0] > test) {
			return false
		}
		catchesUpOnLoad = catchesUpOnLoad || atLoad
		for _, other := range others {
			if other < test {
				forerunners[other] = true
			}
		}
	}
	unexplained := slices.Clone(apart.State)
	for other := range forerunners {
		unexplained = slices.DeleteFunc(unexplained, func(state string) bool { return slices.Contains(c.traces[other].State, state) })
	}
	return catchesUpOnLoad || len(unexplained) == 0
}
