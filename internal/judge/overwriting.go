package judge

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"mutbox/internal/model"
)

const (
	// maxOverwriters is how many earlier writers of shared state run before a test when its kill is checked.
	maxOverwriters = 12
	// nameReach is the distance in bytes within which a name counts as one that the mutant's code uses.
	nameReach = 300
)

var identifier = regexp.MustCompile(`[\pL_][\pL\pN_]*`)

// writers maps the name of some shared state to the tests that write it, in the suite's order.
type writers map[string][]int

func newWriters(traces []model.Trace, written func(model.Trace) []string) writers {
	found, isShared := writers{}, map[string]bool{}
	for _, trace := range traces {
		for _, label := range written(trace) {
			isShared[lastName(label)] = isShared[lastName(label)] || !isGuess(trace, label)
		}
	}
	for test, trace := range traces {
		// Where one test changes what a name holds, another that assigns to that name may be writing the same state.
		assigned := slices.DeleteFunc(slices.Clone(trace.Assigned), func(name string) bool { return !isShared[lastName(name)] })
		for _, label := range slices.Concat(written(trace), assigned) {
			name := lastName(label)
			if tests := found[name]; len(tests) == 0 || tests[len(tests)-1] != test {
				found[name] = append(tests, test)
			}
		}
	}
	return found
}

// isGuess reports whether a test has a label only because it first loads some code, whose state it may then have assigned to
// unwatched. Later tests are watched, so that says nothing of them.
func isGuess(trace model.Trace, label string) bool {
	return trace.Pinned && slices.Contains(trace.Assigned, label)
}

func lastName(label string) string {
	if names := identifier.FindAllString(label, -1); len(names) > 0 {
		return names[len(names)-1]
	}
	return label
}

// near returns the writers of each piece of state that is named near the mutant.
func (w writers) near(m *model.Mutant) (lists [][]int) {
	if text := m.Source.Text; len(w) > 0 {
		// This runs for each kept verdict, where a pattern is ten times slower.
		endsName := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsNumber(r) }
		for name := range strings.FieldsFuncSeq(text[max(0, m.Start-nameReach):min(len(text), m.End+nameReach)], endsName) {
			if tests := w[name]; len(tests) > 0 {
				lists = append(lists, tests)
			}
		}
	}
	return lists
}

// passOn reports whether any of these tests, given in order, may leave the mutant's result in shared state.
func (w writers) passOn(m *model.Mutant, tests []int) bool {
	return slices.ContainsFunc(w.near(m), func(writers []int) bool { return overlap(writers, tests) })
}

// overwriters returns those writers before this test that write state which it writes too, or which is named near the mutant.
func (c *coverage) overwriters(among writers, m *model.Mutant, test int) []int {
	var tests []int
	add := func(writers []int) {
		writers = c.sharingWith([]int{test}, writers)
		end, _ := slices.BinarySearch(writers, test)
		tests = append(tests, writers[max(0, end-maxOverwriters):end]...)
	}
	for _, label := range c.traces[test].Written {
		add(among[lastName(label)])
	}
	for _, writers := range among.near(m) {
		add(writers)
	}
	slices.Sort(tests)
	tests = c.suite.trusted(slices.Compact(tests))
	return tests[max(0, len(tests)-maxOverwriters):]
}

// leaversBefore returns the tests that leave the files and variables which this one finds in the suite: for each of
// those, the first and the last to change it.
func (c *coverage) leaversBefore(test int) (tests []int) {
	last := map[string]int{}
	for _, leaver := range c.sharingWith([]int{test}, c.leavers) {
		if leaver >= test {
			break
		}
		for _, name := range c.traces[leaver].Left {
			if _, seen := last[name]; !seen {
				tests = append(tests, leaver)
			}
			last[name] = leaver
		}
	}
	return slices.AppendSeq(tests, maps.Values(last))
}

// withOverwriters adds to a context the tests that write its state, and a forerunner, or returns nil if there are none. In the suite they
// may replace a mutated value, or do the work that the mutant leaves out. Test files that are kept apart share only
// what tests leave behind.
func (p *Policy) withOverwriters(m *model.Mutant, reach reach, tc *testContext, failure model.Outcome) []int {
	tests := slices.Concat(p.suite.trusted(p.coverage.leaversBefore(tc.test())), tc.tests)
	// A write that puts back the old value matters only if the mutant had changed that before the first test.
	among := p.coverage.changers
	if reach.atLoad || len(reach.Defined) > 0 {
		among = p.coverage.writers
	}
	if !failure.InOrder {
		tests = append(tests, p.coverage.overwriters(among, m, tc.test())...)
	}
	tests = slices.Compact(slices.Sorted(slices.Values(tests)))
	if !failure.InOrder && failure.Kind != model.TimedOut {
		tests = p.withForerunner(reach, tests)
	}
	if len(tests) == len(tc.tests) {
		return nil
	}
	return tests
}

// failsAfter reports whether a test that fails in its context also fails at the end of a longer list.
func (w *worker) failsAfter(m *model.Mutant, tc *testContext, tests []int) bool {
	return failsIn(w.try(model.Plan{Mode: tc.mode, Mutant: m, Tests: w.suite.pick(tests), KeepGoing: true}), w.suite.tests[tc.test()].ID)
}

// failsIn reports whether a test failed in a run that may have gone on after a failure.
func failsIn(outcome model.Outcome, id string) bool {
	failed := func(result model.Result) bool { return result.Test == id && result.Status == model.TestFailed }
	return outcome.Kind != model.Inconclusive && outcome.Test == id || slices.ContainsFunc(outcome.Results, failed)
}

// messageOf returns what a test said as it failed, in such a run.
func messageOf(outcome model.Outcome, id string) string {
	if at := slices.IndexFunc(outcome.Results, func(result model.Result) bool { return result.Test == id }); at >= 0 {
		return outcome.Results[at].Message
	}
	return outcome.Message
}
