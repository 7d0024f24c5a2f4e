package command

import (
	"cmp"
	"fmt"
	"slices"

	"mutbox/internal/runner"
)

// maxResults bounds what is kept of a run that reports without end.
const maxResults = 1_000_000

// An Account is what a framework said of one run.
type Account struct {
	Runner string
	// Tests and Results go together. Repeats add results at the end.
	Tests   []runner.Test
	Results []runner.Result
	// Running is the test that did not end.
	Running string
	// Fault is a failure outside any test, and Rejection a compiler's.
	Fault, Rejection string
	// Output is set if the job's own was streamed.
	Output []byte

	seen map[string]int
}

// NextID returns the ID for the next test with this name. Frameworks let tests share a name.
func (a *Account) NextID(file, name string) string {
	id := file + "::" + name
	if count := a.seen[id]; count > 0 {
		return fmt.Sprintf("%s (%d)", id, count+1)
	}
	return id
}

// Add enters a test that has ended.
func (a *Account) Add(file, name string, status runner.Status, message string) {
	if len(a.Results) == maxResults {
		return
	}
	if a.seen == nil {
		a.seen = map[string]int{}
	}
	id := a.NextID(file, name)
	a.seen[file+"::"+name]++
	a.Tests = append(a.Tests, runner.Test{ID: id, Name: name, File: file, Function: file + "::" + name})
	a.Results = append(a.Results, runner.Result{Test: id, Status: status, Message: runner.FirstLine(message)})
}

// Refine adds to the outcome that the job's end gave. A failure is forgiven only if tests that do not count explain it.
func (a *Account) Refine(outcome *runner.Outcome, counts func(id string) bool, known []runner.Test) {
	if a.Output != nil {
		outcome.Output = a.Output
	}
	isFailure := func(result runner.Result) bool { return result.Status == runner.TestFailed }
	outcome.Results = slices.DeleteFunc(slices.Clone(a.Results), func(result runner.Result) bool { return !counts(result.Test) })
	first := slices.IndexFunc(outcome.Results, isFailure)
	switch {
	case outcome.Kind == runner.Passed:
	case a.Rejection != "":
		outcome.Kind, outcome.Reason, outcome.Message = runner.Unviable, "the compiler rejects it", runner.FirstLine(a.Rejection)
	case !outcome.Finished:
		outcome.Test = a.Running
	case first >= 0:
		outcome.Test, outcome.Reason, outcome.Message = outcome.Results[first].Test, "a test failed", outcome.Results[first].Message
		outcome.LoadFailed = a.Fault != ""
	case a.Fault != "":
		outcome.LoadFailed, outcome.Reason, outcome.Message = true, "something failed outside the tests", runner.FirstLine(a.Fault)
	case slices.ContainsFunc(a.Results, isFailure) && a.Running == "" && a.has(known, counts):
		outcome.Kind, outcome.Reason = runner.Passed, ""
	default:
		outcome.Message = cmp.Or(outcome.Message, runner.Gist(outcome.Output))
	}
}

// has reports whether every test that counts has ended.
func (a *Account) has(known []runner.Test, counts func(id string) bool) bool {
	ended := make(map[string]bool, len(a.Results))
	for _, result := range a.Results {
		ended[result.Test] = true
	}
	return !slices.ContainsFunc(known, func(test runner.Test) bool { return counts(test.ID) && !ended[test.ID] })
}
