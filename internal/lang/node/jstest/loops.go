package jstest

import (
	"fmt"
	"slices"

	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/internal/project"
	"mutbox/mutators"
)

// The supervisor can stop a runaway mutant only by ending the server, whose next start takes as long as the wait did.
// So each loop looks at the clock now and then, and throws once the test's CPU budget is spent.

// guardFormat counts in a variable of the function, since a global is slow to reach under jest. It takes that
// variable's annotation and the global object.
const guardFormat = `{var mutboxTurns%[1]s=(mutboxTurns|0)+1;mutboxTurns&1023||%[2]s.process&&%[2]s.process.mutboxTurn&&%[2]s.process.mutboxTurn();`

// loopBodies has those of each source.
type loopBodies map[*mutators.Source][]mutators.Span

func findLoops(targets []project.Target) loopBodies {
	loops := loopBodies{}
	for _, target := range targets {
		source := target.Source
		if file := readScript(source.Path, []byte(source.Text)); file != nil {
			file.Root.Walk(func(n *mutators.Node) {
				if body := n.Child("body"); body != nil && n.Is("while_statement", "do_statement", "for_statement", "for_in_statement") {
					loops[source] = append(loops[source], body.Span)
				}
			})
		}
	}
	return loops
}

// guards returns the edits that guard a source's loops, followed by the mutant unless that is nil.
func (l loopBodies) guards(source *mutators.Source, m *model.Mutant) (edits []mutators.Mutant) {
	guard := fmt.Sprintf(guardFormat, "", "globalThis")
	if isTypeScript(source.Path) {
		guard = fmt.Sprintf(guardFormat, ":any", "(globalThis as any)")
	}
	isCut := func(at int) bool { return m != nil && (m.Start < at && at < m.End || m.Start == at && at == m.End) }
	for _, body := range l[source] {
		if !isCut(body.Start) && !isCut(body.End) {
			edits = append(edits, mutators.Mutant{Start: body.Start, End: body.Start, Replacement: guard}, mutators.Mutant{Start: body.End, End: body.End, Replacement: "}"})
		}
	}
	if m != nil {
		edits = append(edits, m.Mutant)
	}
	return edits
}

// stoppedIn returns the outcome of a run in which a guard has thrown. The part is a file and a test's name, as traces
// have them. What the tests made of the error does not count, and nor do those after it.
func stoppedIn(part string, report lang.RunReport, outcome model.Outcome, quarantined []string) model.Outcome {
	at := -1
	for i, test := range report.Tests {
		// Of the tests that share a name, it is the one that failed.
		if test.Function == part && (at < 0 || report.Results[at].Status != model.TestFailed && report.Results[i].Status == model.TestFailed) {
			at = i
		}
	}
	stopped := model.Outcome{Kind: model.TimedOut, Reason: lang.OutOfCPUReason, ExitCode: -1, Finished: outcome.Finished, CPU: outcome.CPU, Wall: outcome.Wall, Output: outcome.Output}
	// A test has no result if its hook has thrown, or if it caught the error and ran on.
	test := report.Running
	if at >= 0 {
		test = report.Tests[at].ID
	} else {
		at = len(report.Tests)
	}
	if test != "" && !slices.Contains(quarantined, test) {
		stopped.Test = test
		stopped.Results = slices.DeleteFunc(report.Results[:at], func(result model.Result) bool { return result.Status != model.TestPassed })
	}
	return stopped
}
