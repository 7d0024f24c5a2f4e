package shim

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"mutbox/internal/model"
	"mutbox/sandbox"
)

// A Report is what one test process said.
type Report struct {
	// These answer Request.Describe. Deselected functions have many cases, none of which runs.
	Runner     string
	Tests      []model.Test
	Deselected []string
	// Processes counts those that have listed a test. A cold command can start several.
	Processes int
	listing   bool
	// Results are of the tests that ended, and Running is the one that did not.
	Results []model.Result
	Running string
	// Failures and Skips have no test if they belong to collection or a hook.
	Failures, Skips []Note
	// Done says that the framework reached its end, with Status.
	Done   bool
	Status int
	// Then has a report for each step of Request.Then that the process got to. That of a step which was not due is empty.
	Then []*Report
	// Reached answers Request.Watch: for each test, the indices of the members that it reached.
	Reached map[string][]int
	// Endless is the line of a loop that the running test was proved never to leave, or 0.
	Endless int
	// Unswitchable is the reason why this process could not serve.
	Unswitchable string
	// Calls names the outermost functions that ran and the files that were loaded, if the shim was asked to.
	// Those of a step include what the steps before it called, back to the last one that began the count anew.
	Calls *model.Calls

	// The rest answers Request.Trace. Load is what ran before the first test.
	Load   []Hit
	Traces []Trace
	// Survey describes the loaded code, in a form of the shim's own.
	Survey json.RawMessage
	// Remembers says that a test came again, and ran other code than at first.
	Remembers bool
	// Unhooked files ran without the import hook, and tests read the text of the Read ones.
	Unhooked, Read map[int]bool
	// SwitchLost says that code may have run where the shim could not follow it.
	SwitchLost bool
	// exposures gives, for each such hit, the tests that had it.
	exposures map[Hit][]string
}

// ExposedTo returns the tests that may see a file where they do not see the switch. "" stands for the load.
func (r *Report) ExposedTo(file int) []string {
	return slices.Concat(r.exposures[switchLost], r.exposures[HitAt(file, readAsText)])
}

// A Note is a one-line message about a test.
type Note struct{ Test, Message string }

// A Trace is what a test ran, the globals that it left changed, all shared state that it wrote, the
// attributes and keys that it assigned anywhere, and the files and variables that it left changed.
type Trace struct {
	Test                                   string
	Lines, Teardown                        []Hit
	State, Written, Undone, Assigned, Left []string
	// Pinned says that it imports a module of the project, or sees a file where it does not see the switch.
	Pinned bool
}

// Parse reads a report, which the project's code could have written to.
func Parse(data []byte) (*Report, error) {
	report := &Report{Reached: map[string][]int{}}
	step := report
	for line := range bytes.Lines(data) {
		kind, payload, _ := bytes.Cut(bytes.TrimSuffix(line, []byte("\n")), []byte(" "))
		into := step
		switch string(kind) {
		case "step":
			step = step.next()
			report.Then = append(report.Then, step)
			continue
		case "reach":
			into = report
		}
		if err := into.add(string(kind), payload); err != nil {
			return nil, fmt.Errorf("the tests' report has a bad %.20q line: %w", kind, err)
		}
	}
	return report, nil
}

func (r *Report) add(kind string, payload []byte) (err error) {
	switch kind {
	case "start":
		r.Running = string(payload)
	case "shared", "calls", "ran":
		r.addCalls(kind, strings.Split(string(payload), "\t"))
	case "recount":
		r.Calls = nil
	case "remembers":
		r.Remembers = true
	case "end":
		r.Running = ""
		err = r.addResult(strings.Fields(string(payload)))
	case "done":
		r.Done = true
		r.Status, err = strconv.Atoi(string(payload))
	case "fail":
		err = appendJSON(&r.Failures, payload)
	case "skip":
		err = appendJSON(&r.Skips, payload)
	case "test":
		if err = appendJSON(&r.Tests, payload); !r.listing {
			r.listing, r.Processes = true, r.Processes+1
		}
	case "deselected":
		err = appendJSON(&r.Deselected, payload)
	case "reach":
		err = r.addReach(strings.Split(string(payload), " "))
	case "endless":
		r.Endless, err = strconv.Atoi(string(payload))
	case "runner":
		r.listing, err = false, json.Unmarshal(payload, &r.Runner)
	case "unswitchable":
		err = json.Unmarshal(payload, &r.Unswitchable)
	case "survey":
		err = json.Unmarshal(payload, &r.Survey)
	case "load":
		err = json.Unmarshal(payload, &r.Load)
		r.Load = r.sift("", r.Load)
	case "trace":
		var trace Trace
		err = json.Unmarshal(payload, &trace)
		hits := len(trace.Lines) + len(trace.Teardown)
		trace.Lines, trace.Teardown = r.sift(trace.Test, trace.Lines), r.sift(trace.Test, trace.Teardown)
		trace.Pinned = trace.Pinned || len(trace.Lines)+len(trace.Teardown) < hits
		r.Traces = append(r.Traces, trace)
	default:
		err = strconv.ErrSyntax
	}
	return err
}

// next returns the empty report of the following step.
func (r *Report) next() *Report {
	if r.Calls == nil {
		return &Report{}
	}
	return &Report{Calls: &model.Calls{Shared: slices.Clip(r.Calls.Shared), Rest: slices.Clip(r.Calls.Rest), ByTest: map[string][]string{}}}
}

// addCalls takes names that are shared, that are new in this process, or that follow the ID of a test which ran them.
func (r *Report) addCalls(kind string, names []string) {
	if r.Calls == nil {
		r.Calls = &model.Calls{ByTest: map[string][]string{}}
	}
	for i, name := range names {
		names[i], _, _ = strings.Cut(name, ".<locals>")
	}
	switch kind {
	case "shared":
		r.Calls.Shared = append(r.Calls.Shared, names...)
	case "calls":
		r.Calls.Rest = append(r.Calls.Rest, names...)
	default:
		r.Calls.ByTest[names[0]] = append(r.Calls.ByTest[names[0]], names[1:]...)
	}
}

func appendJSON[T any](list *[]T, payload []byte) error {
	var item T
	err := json.Unmarshal(payload, &item)
	*list = append(*list, item)
	return err
}

// addResult takes a test's ID and status. The times that Request.Describe asks for may follow: the whole test's, then its set-up's.
func (r *Report) addResult(fields []string) error {
	var times [4]time.Duration
	if len(fields) != 2 && len(fields) != 2+len(times) {
		return strconv.ErrSyntax
	}
	for i, field := range fields[2:] {
		microseconds, err := strconv.ParseUint(field, 10, 40)
		if err != nil {
			return err
		}
		times[i] = time.Duration(microseconds) * time.Microsecond
	}
	r.Results = append(r.Results, model.Result{
		Test: fields[0], Status: model.Status(fields[1]),
		Time: sandbox.Budget{CPU: times[0], Wall: times[1]}, Setup: sandbox.Budget{CPU: times[2], Wall: times[3]},
	})
	return nil
}

// addReach takes a test's ID, and the members that it reached.
func (r *Report) addReach(fields []string) error {
	for _, field := range fields[1:] {
		member, err := strconv.Atoi(field)
		if err != nil {
			return err
		}
		r.Reached[fields[0]] = append(r.Reached[fields[0]], member)
	}
	return nil
}

// sift returns the hits that are lines, sorted, and enters the others in the report.
func (r *Report) sift(test string, hits []Hit) []Hit {
	if r.Read == nil {
		r.Read, r.Unhooked, r.exposures = map[int]bool{}, map[int]bool{}, map[Hit][]string{}
	}
	lines := hits[:0]
	for _, hit := range hits {
		switch file, line := int(hit>>lineBits), hit&readAsText; {
		case hit == switchLost:
			r.SwitchLost, r.exposures[hit] = true, append(r.exposures[hit], test)
		case line == runPastTheHook:
			r.Unhooked[file] = true
		case line == readAsText:
			r.Read[file], r.exposures[hit] = true, append(r.exposures[hit], test)
		default:
			lines = append(lines, hit)
		}
	}
	slices.Sort(lines)
	return lines
}
