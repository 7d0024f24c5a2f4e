package gotest

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mutbox/internal/lang"
	"mutbox/internal/model"
)

// callMap turns probes into the names of functions.
type callMap struct {
	byEntry map[model.Probe]string
	// unseen has the functions that have no probe, and so may run in any test.
	unseen []string
	// sourceUsers has the IDs of the tests that depend on all code, whatever they run.
	sourceUsers []string
	// usual has the functions that each test calls with no mutant, by its ID.
	usual map[string][]string
}

// newCallMap needs the build, which takes the probes out of each function that it rejects.
func (r *Runner) newCallMap(sourceUsers []string) *callMap {
	calls := &callMap{byEntry: map[model.Probe]string{}, sourceUsers: sourceUsers}
	for _, name := range r.tree.Files {
		if path.Ext(name) != ".go" {
			continue
		}
		file := outline(name, r.tree.Text(name))
		if file == nil {
			continue
		}
		entries := r.Switches.Entries(name)
		for _, f := range file.Functions {
			if entry, probed := entries[f.Body]; probed {
				calls.byEntry[entry] = f.Name
			} else {
				calls.unseen = append(calls.unseen, f.Name)
			}
		}
	}
	return calls
}

// of takes the probes that may matter to any test, and those of single tests.
func (c *callMap) of(shared []model.Probe, traces map[string]model.Trace) *model.Calls {
	calls := lang.CallsAt(shared, traces, func(probe model.Probe) string { return c.byEntry[probe] }, c.unseen)
	for _, id := range c.sourceUsers {
		if _, traced := traces[id]; traced {
			calls.ByTest[id] = append(calls.ByTest[id], model.UnseenCall)
		}
	}
	return calls
}

// ofRun takes what a run with a mutant has hit.
func (c *callMap) ofRun(hit hits, run model.Outcome) *model.Calls {
	calls, usesSource := c.of(hit.shared, hit.byTest), func(id string) bool { return slices.Contains(c.sourceUsers, id) }
	// Where the mutant leads a test elsewhere, a memo may hand the result to others. No baseline shows which.
	for id, names := range calls.ByTest {
		calls.Shared = append(calls.Shared, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(c.usual[id], name) })...)
	}
	if usesSource(run.Test) || len(c.sourceUsers) > 0 && run.Test == "" && run.Kind != model.Passed ||
		slices.ContainsFunc(run.Results, func(result model.Result) bool { return usesSource(result.Test) }) {
		calls.Shared = append(calls.Shared, model.UnseenCall)
	}
	return calls
}

// hits are the probes of a run, by the IDs of the tests that have hit them. shared has those of no one test.
type hits struct {
	shared []model.Probe
	byTest map[string]model.Trace
}

// add takes the report of a package's program: a byte for each probe, and then the lines of runtime/watch/calls.go.
func (h *hits) add(p *testProgram, report []byte, probes int) {
	if h.byTest == nil {
		h.byTest = map[string]model.Trace{}
	}
	states := report[:min(len(report), probes)]
	inALine := make([]bool, len(states))
	for line := range strings.Lines(string(report[len(states):])) {
		name, numbers, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		var listed []model.Probe
		for number := range strings.FieldsSeq(numbers) {
			if probe, err := strconv.Atoi(number); err == nil && probe >= 0 && probe < len(states) {
				listed, inALine[probe] = append(listed, model.Probe(probe)), true
			}
		}
		if id := p.idPrefix() + name; name == "" {
			h.shared = append(h.shared, listed...)
		} else {
			h.byTest[id] = model.Trace{Probes: append(h.byTest[id].Probes, listed...)}
		}
	}
	for probe, state := range states {
		if state == hitSinceLastLine || state != 0 && !inALine[probe] {
			h.shared = append(h.shared, model.Probe(probe))
		}
	}
}

// hitSinceLastLine is the state in which the switch's package leaves a probe.
const hitSinceLastLine = 1
