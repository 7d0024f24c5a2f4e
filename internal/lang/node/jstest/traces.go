package jstest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"mutbox/internal/lang/leftover"
	"mutbox/internal/model"
)

// traces is what the server adds to a reporter's events. Probes and what is left are by file::name, where either may be empty.
type traces struct {
	probes map[string][]model.Probe
	// calls has the probes of functions that ran.
	calls []int
	// callsIn has those of them that ran in each test file, and started the files that node:test starts.
	callsIn     map[string][]int
	started     []string
	staying     residue
	left        leftover.Findings
	slowest     parts
	done, spent bool
	// canReuse says that the server can keep a start.
	canReuse bool
	// ranAway is the part in which the guard of a loop has thrown.
	ranAway string
}

// parts has the time of one test, and of any other part of a run.
type parts struct{ test, load time.Duration }

func readTraces(report []byte) traces {
	t := traces{probes: map[string][]model.Probe{}, callsIn: map[string][]int{}}
	for line := range bytes.Lines(report) {
		// Most lines are of these kinds, and are not worth decoding twice.
		if bytes.HasPrefix(line, []byte(`{"event":"start"`)) || bytes.HasPrefix(line, []byte(`{"event":"passed"`)) || bytes.HasPrefix(line, []byte(`{"event":"skipped"`)) {
			continue
		}
		var e struct {
			Event, File, Name     string
			Probes                []model.Probe
			Calls                 []int
			Left, Unsure, Started []string
			Staying               *residue
			CanReuse              bool
			Took, Own             time.Duration
		}
		if json.Unmarshal(line, &e) != nil {
			continue
		}
		id := e.File + "::" + e.Name
		if len(e.Probes) > 0 {
			t.probes[id] = append(t.probes[id], e.Probes...)
		}
		if t.calls = append(t.calls, e.Calls...); e.Staying != nil {
			t.staying = *e.Staying
		}
		if t.started = append(t.started, e.Started...); len(e.Calls) > 0 {
			t.callsIn[e.File] = append(t.callsIn[e.File], e.Calls...)
		}
		t.left.Add(id, e.Left...)
		t.left.Doubt(e.Unsure...)
		t.left.Took += e.Own
		if t.slowest.load = max(t.slowest.load, e.Took); e.Name != "" {
			t.slowest.test = max(t.slowest.test, e.Took)
		}
		if e.Event == "runaway" {
			t.ranAway = cmp.Or(t.ranAway, id)
		}
		t.canReuse = t.canReuse || e.CanReuse
		t.done, t.spent = t.done || e.Event == "done", t.spent || e.Event == "done" && e.Name == "spent"
	}
	return t
}

// unwatched stands for all state that tests share. Since each may write it, a kill must outlast the tests before its own.
const unwatched = "?"

// byTest gives each test its own probes, and those of its file that no test owns. The rest ran at load.
func (t traces) byTest(tests []model.Test, isolated bool) (load []model.Probe, all map[string]model.Trace) {
	owners, ofFile := map[string]bool{}, map[string][]model.Probe{}
	for _, test := range tests {
		owners[test.ID], ofFile[test.File] = true, nil
	}
	for id, probes := range t.probes {
		file, _, _ := strings.Cut(id, "::")
		if _, hasTests := ofFile[file]; !hasTests {
			load = append(load, probes...)
		} else if !owners[id] {
			ofFile[file] = append(ofFile[file], probes...)
		}
	}
	all = make(map[string]model.Trace, len(tests))
	for _, test := range tests {
		// Only mocha's traces number the tests that share a name.
		trace := model.Trace{Probes: distinct(slices.Concat(t.probes[test.ID], t.probes[test.Function], ofFile[test.File]))}
		// A file that runs whole is watched whole.
		trace.Left = distinct(slices.Concat(t.left.ByTest[test.ID], t.left.ByTest[test.File+"::"]))
		if !isolated {
			trace.Written = []string{unwatched}
		}
		all[test.ID] = trace
	}
	return distinct(load), all
}

// inNoFile returns the probes that the framework has run by itself, as for a global set-up.
func (t traces) inNoFile() (probes []model.Probe) {
	for id, hit := range t.probes {
		if strings.HasPrefix(id, "::") {
			probes = append(probes, hit...)
		}
	}
	return distinct(probes)
}

func distinct[T cmp.Ordered](list []T) []T {
	slices.Sort(list)
	return slices.Compact(list)
}

// afterLeavers returns the IDs of the tests that may find what another test file has left.
func afterLeavers(tests []model.Test, all map[string]model.Trace) map[string]bool {
	after, leavers := map[string]bool{}, map[string]bool{}
	for _, test := range tests {
		if len(all[test.ID].Left) > 0 {
			leavers[test.File] = true
		}
		if len(leavers) > 1 || len(leavers) == 1 && !leavers[test.File] {
			after[test.ID] = true
		}
	}
	return after
}
