package jstest

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"mutbox/internal/model"
)

// traces is what the server adds to a reporter's events. Probes are by file::name, where either may be empty.
type traces struct {
	probes      map[string][]model.Probe
	slowest     parts
	done, spent bool
}

// parts has the time of one test, and of any other part of a run.
type parts struct{ test, load time.Duration }

func readTraces(report []byte) traces {
	t := traces{probes: map[string][]model.Probe{}}
	for line := range bytes.Lines(report) {
		var e struct {
			Event, File, Name string
			Probes            []model.Probe
			Took              time.Duration
		}
		if json.Unmarshal(line, &e) != nil {
			continue
		}
		if id := e.File + "::" + e.Name; len(e.Probes) > 0 {
			t.probes[id] = append(t.probes[id], e.Probes...)
		}
		if t.slowest.load = max(t.slowest.load, e.Took); e.Name != "" {
			t.slowest.test = max(t.slowest.test, e.Took)
		}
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
		if !isolated {
			trace.Written = []string{unwatched}
		}
		all[test.ID] = trace
	}
	return distinct(load), all
}

func distinct(probes []model.Probe) []model.Probe {
	slices.Sort(probes)
	return slices.Compact(probes)
}
