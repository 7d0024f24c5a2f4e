package lang

import (
	"cmp"
	"fmt"
	"slices"

	"mutbox/internal/model"
)

// maxResults bounds what is kept of a run that reports without end.
const maxResults = 1_000_000

// bareFailure is all that a framework says of a test file whose process failed. The cause is in the output.
const bareFailure = "test failed"

// A RunReport is what a framework said of one run.
type RunReport struct {
	Runner string
	// Tests[i] has Results[i]. The results of repeated runs follow those.
	Tests   []model.Test
	Results []model.Result
	// Running is the test that did not end.
	Running string
	// Fault is the message of a failure outside any test, and Rejection that of a compiler's error.
	Fault, Rejection string
	// Output replaces the job's own, which is empty if it was read line by line.
	Output []byte

	seen map[string]int
}

// NextID returns the ID for the next test with this name. Frameworks let tests share a name.
func (r *RunReport) NextID(file, name string) string {
	id := file + "::" + name
	if count := r.seen[id]; count > 0 {
		return fmt.Sprintf("%s (%d)", id, count+1)
	}
	return id
}

// Add enters a test that has ended.
func (r *RunReport) Add(file, name string, status model.Status, message string) {
	if len(r.Results) == maxResults {
		return
	}
	if r.seen == nil {
		r.seen = map[string]int{}
	}
	id := r.NextID(file, name)
	r.seen[file+"::"+name]++
	r.Tests = append(r.Tests, model.Test{ID: id, Name: name, File: file, Function: file + "::" + name})
	r.Results = append(r.Results, model.Result{Test: id, Status: status, Message: Brief(message)})
}

// Refine adds what the framework said to the outcome from ByEnding.
// A failed run becomes a pass only if all tests that count have ended, and only others have failed.
func (r *RunReport) Refine(outcome *model.Outcome, counts func(id string) bool, known []model.Test) {
	if r.Output != nil {
		outcome.Output = r.Output
	}
	isFailure := func(result model.Result) bool { return result.Status == model.TestFailed }
	outcome.Results = slices.DeleteFunc(slices.Clone(r.Results), func(result model.Result) bool { return !counts(result.Test) })
	first := slices.IndexFunc(outcome.Results, isFailure)
	if first >= 0 && outcome.Results[first].Message == bareFailure {
		outcome.Results[first].Message = cmp.Or(Gist(outcome.Output), bareFailure)
	}
	switch {
	case outcome.Kind == model.Passed:
	case r.Rejection != "":
		outcome.Kind, outcome.Reason, outcome.Message = model.Unviable, "the compiler rejects it", FirstLine(r.Rejection)
	case !outcome.Finished:
		outcome.Test = r.Running
	case first >= 0:
		outcome.Test, outcome.Reason, outcome.Message = outcome.Results[first].Test, "a test failed", outcome.Results[first].Message
		outcome.LoadFailed = r.Fault != ""
	case r.Fault != "":
		outcome.LoadFailed, outcome.Reason, outcome.Message = true, "something failed outside the tests", Brief(r.Fault)
	case slices.ContainsFunc(r.Results, isFailure) && r.Running == "" && r.has(known, counts):
		outcome.Kind, outcome.Reason = model.Passed, ""
	default:
		outcome.Message = cmp.Or(outcome.Message, Gist(outcome.Output))
	}
}

// has reports whether every test that counts has ended.
func (r *RunReport) has(known []model.Test, counts func(id string) bool) bool {
	ended := make(map[string]bool, len(r.Results))
	for _, result := range r.Results {
		ended[result.Test] = true
	}
	return !slices.ContainsFunc(known, func(test model.Test) bool { return counts(test.ID) && !ended[test.ID] })
}
