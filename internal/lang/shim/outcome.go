package shim

import (
	"fmt"
	"slices"

	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

// The exit status of pytest and unittest when they run nothing.
const noTestsCollected = 5

// Outcome returns what came of a plan, and the report from which that follows, if there is one.
func Outcome(plan model.Plan, result sandbox.Result) (model.Outcome, *Report) {
	outcome := lang.ByEnding(result)
	if result.Building {
		return outcome, nil
	}
	report, err := Parse(result.Report)
	if err != nil {
		// On the plain path the exit status still decides.
		if plan.Mode != model.Plain {
			outcome.Kind, outcome.Reason = model.Inconclusive, err.Error()
		}
		return outcome, nil
	}
	outcome = stepOutcome(plan, result, report)
	for i, step := range report.Then {
		// A step says nothing if it was not due, or if it is the last and the process could not be rewound for it.
		if step.Done || step.Running != "" || step.Unswitchable != "" {
			outcome.Then = append(outcome.Then, stepOutcome(plan, result, step))
		} else if i < len(report.Then)-1 {
			outcome.Then = append(outcome.Then, model.Outcome{Kind: model.Inconclusive})
		}
	}
	return outcome, report
}

func stepOutcome(plan model.Plan, result sandbox.Result, report *Report) model.Outcome {
	// How the process ended concerns only the step that was running.
	if len(plan.Then) > 0 && report.Done {
		result.Ending, result.ExitCode = sandbox.Exited, report.Status
	}
	outcome := lang.ByEnding(result)
	outcome.Finished, outcome.Test, outcome.Reached = report.Done, report.Running, report.Reached
	outcome.Results, outcome.Calls = report.ResultsWithMessages(), report.Calls
	outcome.LoadFailed = slices.ContainsFunc(report.Failures, func(note Note) bool { return note.Test == "" })
	describe(&outcome, report, plan.Known)

	ended := result.Ending == sandbox.Exited || result.Ending == sandbox.Signalled
	switch {
	case result.Ending == sandbox.ServerFailed:
	case report.Unswitchable != "":
		outcome.Kind, outcome.Reason = model.Inconclusive, report.Unswitchable
	case report.Endless > 0:
		outcome.Kind, outcome.ExitCode, outcome.Reason = model.TimedOut, -1, fmt.Sprintf("the loop at line %d never ends: its state repeats", report.Endless)
	case plan.Mode == model.Plain && outcome.Kind == model.Passed:
	case len(report.Failures) > 0 && (ended || !plan.KeepGoing):
		first := report.Failures[0]
		outcome.Message = first.Message
		if report.Done || !plan.KeepGoing {
			outcome.Test = first.Test
		}
		if ended {
			outcome.Kind, outcome.Reason = model.Failed, "a test failed"
			if first.Test == "" {
				outcome.Reason = "the tests failed to load"
			}
		}
	case plan.Mode != model.Plain && ended && !report.Done:
		// A pass is an explicit message, never a missing failure.
		outcome.Kind, outcome.Reason = model.Inconclusive, "the test process ended without a word"
	case report.Status == noTestsCollected && plan.Tests != nil:
		outcome.Kind, outcome.Reason = model.Passed, ""
	case plan.Mutant != nil && outcome.Kind == model.Failed:
		// The framework itself ended before the shim could report, as when it imports the mutated code.
		outcome.Message = lang.Gist(result.Output)
	}
	return outcome
}

// ResultsWithMessages gives each result its test's first message.
func (r *Report) ResultsWithMessages() []model.Result {
	messages := map[string]string{}
	for _, note := range slices.Backward(slices.Concat(r.Failures, r.Skips)) {
		messages[note.Test] = note.Message
	}
	for i, result := range r.Results {
		r.Results[i].Message = messages[result.Test]
	}
	return r.Results
}

// describe copies what Plan.Describe and Plan.Trace asked for.
func describe(outcome *model.Outcome, report *Report, known map[string]model.Trace) {
	outcome.Runner, outcome.Tests = report.Runner, report.Tests
	for _, skip := range report.Skips {
		if skip.Test == "" {
			outcome.Skips = append(outcome.Skips, skip.Message)
		}
	}
	outcome.Load, outcome.Remembers = report.Load, report.Remembers
	if len(report.Traces) > 0 {
		outcome.Traces = make(map[string]model.Trace, len(report.Traces))
	}
	for _, trace := range report.Traces {
		whole, isKnown := known[trace.Test]
		if !isKnown {
			whole = model.Trace{State: trace.State, Written: trace.Written, Undone: trace.Undone, Assigned: trace.Assigned, Left: trace.Left, Pinned: trace.Pinned}
		}
		whole.Probes, whole.Teardown, whole.Borrowed = trace.Lines, trace.Teardown, isKnown
		outcome.Traces[trace.Test] = whole
	}
}
