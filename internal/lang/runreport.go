package lang

import (
	"cmp"
	"fmt"
	"slices"

	"mutbox/internal/model"
)

// maxResults bounds what is kept of a run that reports without end.
const maxResults = 1_000_000

// A RunReport is what a framework said of one run.
type RunReport struct {
	Runner string
	// Tests and Results go together. Repeats add results at the end.
	Tests   []model.Test
	Results []model.Result
	// Running is the test that did not end.
	Running string
	// Fault is a failure outside any test, and Rejection a compiler's.
	Fault, Rejection string
	// Output is set if the job's own was streamed.
	Output []byte

	seen map[string]int
}

// NextID returns the ID for the next test with this name. Frameworks let tests share a name.
func (a *RunReport) NextID(file, name string) string {
	id := file + "::" + name
	if count := a.seen[id]; count > 0 {
		return fmt.Sprintf("%s (%d)", id, count+1)
	}
	return id
}

// Add enters a test that has ended.
func (a *RunReport) Add(file, name string, status model.Status, message string) {
	if len(a.Results) == maxResults {
		return
	}
	if a.seen == nil {
		a.seen = map[string]int{}
	}
	id := a.NextID(file, name)
	a.seen[file+"::"+name]++
	a.Tests = append(a.Tests, model.Test{ID: id, Name: name, File: file, Function: file + "::" + name})
	a.Results = append(a.Results, model.Result{Test: id, Status: status, Message: FirstLine(message)})
}

// Refine adds to the outcome that the job's end gave. A failure is forgiven only if tests that do not count explain it.
func (a *RunReport) Refine(outcome *model.Outcome, counts func(id string) bool, known []model.Test) {
	if a.Output != nil {
		outcome.Output = a.Output
	}
	isFailure := func(result model.Result) bool { return result.Status == model.TestFailed }
	outcome.Results = slices.DeleteFunc(slices.Clone(a.Results), func(result model.Result) bool { return !counts(result.Test) })
	first := slices.IndexFunc(outcome.Results, isFailure)
	switch {
	case outcome.Kind == model.Passed:
	case a.Rejection != "":
		outcome.Kind, outcome.Reason, outcome.Message = model.Unviable, "the compiler rejects it", FirstLine(a.Rejection)
	case !outcome.Finished:
		outcome.Test = a.Running
	case first >= 0:
		outcome.Test, outcome.Reason, outcome.Message = outcome.Results[first].Test, "a test failed", outcome.Results[first].Message
		outcome.LoadFailed = a.Fault != ""
	case a.Fault != "":
		outcome.LoadFailed, outcome.Reason, outcome.Message = true, "something failed outside the tests", FirstLine(a.Fault)
	case slices.ContainsFunc(a.Results, isFailure) && a.Running == "" && a.has(known, counts):
		outcome.Kind, outcome.Reason = model.Passed, ""
	default:
		outcome.Message = cmp.Or(outcome.Message, Gist(outcome.Output))
	}
}

// has reports whether every test that counts has ended.
func (a *RunReport) has(known []model.Test, counts func(id string) bool) bool {
	ended := make(map[string]bool, len(a.Results))
	for _, result := range a.Results {
		ended[result.Test] = true
	}
	return !slices.ContainsFunc(known, func(test model.Test) bool { return counts(test.ID) && !ended[test.ID] })
}
