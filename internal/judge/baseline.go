package judge

import (
	"maps"
	"slices"

	"mutbox/internal/fault"
	"mutbox/internal/model"
)

const (
	// countingRuns is how often the suite runs again after a failure, to tell flaky tests from failing ones.
	countingRuns = 3
	// settlingRuns bounds the further runs, which are needed when quarantining one test makes another fail.
	settlingRuns = 8
	// A suite that only runs from cold and takes under quickCommand gets a third baseline.
	quickCommand = 5 * model.Second
)

var (
	plainBaseline  = model.Plan{Title: "tests", Mode: model.Plain, KeepGoing: true, Describe: true, Tracebacks: true}
	tracedBaseline = model.Plan{Title: "tests with tracing", Mode: model.Fresh, KeepGoing: true, Describe: true, Trace: true}
)

// baseline runs the unmutated suite until it knows which tests to trust, how long they take and what they reach.
// It calls then once it does.
func (p *Policy) baseline(then func()) {
	p.tell(Stage("baseline"))
	limit := model.Budget{Wall: p.BaselineTimeout}
	p.budgets = &model.Budgets{Whole: limit, Build: limit}
	if !p.Isolate {
		p.modes = p.Modes
	}
	// The plain and the traced baseline run side by side, if there is a second worker.
	var first, traced model.Outcome
	onlyTraced := len(p.modes) > 0 && (p.Previews || p.sparesPlainRun())
	if !onlyTraced {
		p.push(model.Plain, func(w *worker) { first = w.try(plainBaseline) })
	}
	if len(p.modes) > 0 {
		p.push(model.Plain, func(w *worker) { traced = w.traceFirst() })
	}
	p.pushEarlyStarts(onlyTraced)
	p.whenIdle = func() {
		p.push(model.Plain, func(w *worker) {
			if onlyTraced {
				traced = w.borneOut(traced)
				if settled, err := w.settleKept(traced); settled {
					w.failure = err
					return
				} else if w.Previews {
					w.failure = w.refuse(traced)
					return
				}
				first = w.try(plainBaseline)
			}
			if err := w.finishBaseline(first, traced); err != nil {
				w.failure = err
			}
		})
		p.whenIdle = then
	}
}

func (w *worker) finishBaseline(first, traced model.Outcome) error {
	if w.suite == nil {
		w.suite = newSuite(first.Tests)
	}
	w.suite.countPasses(first, model.Plain)
	w.suite.countPasses(traced, model.Fresh)
	if first.Unswitchable != "" {
		w.Abilities, w.modes = model.Abilities{}, nil
	}
	settle := w.settleTests
	if len(first.Tests) == 0 && first.Runner == "" && !first.LoadFailed && len(w.Modes) == 0 {
		settle = w.settleCommand
	} else if len(w.Modes) == 0 {
		settle = w.settleColdTests
	}
	reference, err := settle(first)
	if err == nil && len(w.modes) > 0 {
		err = w.learnCoverage(traced)
	}
	if err == nil && w.coverage == nil && !w.Rechecking {
		err = w.proveFilesLoad()
	}
	if err != nil {
		return err
	}
	if first.Unswitchable != "" && !w.Isolate {
		w.tell(Notice(first.Unswitchable + ", so every mutant takes the slower plain path"))
	}
	if reference.Unbuilt != nil {
		w.unbuilt = reference.Unbuilt()
	}
	cold := slower(first, reference)
	w.results, w.load, w.built, w.suite.coldRun = reference.Results, outsideTests(cold), cold.Built, reference.Wall
	w.budgets = w.deriveBudgets(cold)
	return w.announce(reference, 0)
}

// outsideTests returns the time that a run has spent on all but its tests.
func outsideTests(run model.Outcome) model.Budget {
	load := model.Budget{CPU: run.CPU, Wall: run.Wall}
	for _, result := range run.Results {
		load.CPU, load.Wall = load.CPU-result.Time.CPU, load.Wall-result.Time.Wall
	}
	return load
}

// slower gives the reference run the time of the first if that is longer: a new box is as cold as the first was.
func slower(first, reference model.Outcome) model.Outcome {
	reference.CPU, reference.Wall = max(first.CPU, reference.CPU), max(first.Wall, reference.Wall)
	reference.Built = first.Built
	return reference
}

func (p *Policy) refuse(outcome model.Outcome) error {
	return &BaselineError{p.Diagnose(outcome), outcome.Output}
}

// settleTests quarantines the tests that fail with no mutant, and returns a run that passes without them.
func (w *worker) settleTests(first model.Outcome) (model.Outcome, error) {
	failures := tally{}
	outcome := first
	for round := 0; outcome.Kind != model.Passed || round > 0 && round <= countingRuns; round++ {
		blameless := outcome.Kind != model.Passed && outcome.Test == ""
		if blameless || outcome.LoadFailed || outcome.Kind == model.TimedOut || round > countingRuns+settlingRuns {
			return outcome, w.refuse(outcome)
		}
		failures.add(outcome)
		if failing := failures.failing(); 2*len(failing) > len(w.suite.tests) {
			return outcome, &BaselineError{w.mostFail(failures), first.Output}
		}
		// A test that ends the process hides all that come after it, so it cannot stay in to be counted.
		leaving := failures.failing()
		if round < countingRuns {
			leaving = nil
			if !outcome.Finished {
				leaving = []string{outcome.Test}
			}
		}
		for _, id := range leaving {
			w.quarantine(failures[id])
		}
		outcome = w.try(titled("tests again, since some failed", plainBaseline))
	}
	if len(outcome.Tests) == 0 {
		return outcome, w.refuse(outcome)
	}
	w.suite.takeResults(outcome.Results)
	return outcome, nil
}

// takeResults notes how each test ends with no mutant, and how long it takes.
func (s *suite) takeResults(results []model.Result) {
	for _, result := range results {
		if index, known := s.index[result.Test]; known {
			s.status[index], s.cost[index] = result.Status, result.Time.Wall
			s.total += result.Time.Wall
		}
	}
}

func titled(title string, plan model.Plan) model.Plan {
	plan.Title = title
	return plan
}

var repeatedBaseline = titled("tests again, to find flakes", plainBaseline)

// coldBaselines is how often the suite runs if no other mode will run it with no mutant.
func (w *worker) coldBaselines(first model.Outcome) int {
	if first.Wall < quickCommand {
		return 1 + min(w.FlakyRuns, 2)
	}
	return 1 + min(w.FlakyRuns, 1)
}

// settleColdTests repeats a passing baseline before settleTests, to give a flaky test some chances to fail.
func (w *worker) settleColdTests(first model.Outcome) (model.Outcome, error) {
	outcome := first
	for runs := 1; outcome.Kind == model.Passed && len(outcome.Tests) > 0 && runs < w.coldBaselines(first); runs++ {
		outcome = w.try(repeatedBaseline)
	}
	return w.settleTests(outcome)
}

// settleCommand finds out whether a command that names no tests passes always, sometimes or never.
func (w *worker) settleCommand(first model.Outcome) (model.Outcome, error) {
	if !first.Finished || first.Kind == model.Unviable {
		return first, w.refuse(first)
	}
	var count model.Quarantine
	reference := first
	for outcome := first; ; outcome = w.try(repeatedBaseline) {
		if outcome.Kind == model.Passed {
			reference = outcome
		} else {
			count.Failures, count.Message = count.Failures+1, outcome.Message
		}
		if count.Runs++; count.Runs >= w.coldBaselines(first) {
			break
		}
	}
	if count.Failures == count.Runs {
		return first, w.refuse(first)
	}
	if count.Failures > 0 {
		w.quarantine(count)
	}
	return reference, nil
}

// commandName stands for the tests of a command that does not name them.
const commandName = "the test command"

// proveFilesLoad breaks every file in scope at once. Tests that pass even so could catch no mutant.
func (w *worker) proveFilesLoad() error {
	files := map[string][]byte{}
	for _, m := range w.Mutants {
		files[m.Source.Path] = []byte(")]} no language reads this {[(\n")
	}
	outcome := w.try(model.Plan{Title: "checking that the tests load the code", Mode: model.Plain, Files: files, Tracebacks: true, Unchecked: true})
	if outcome.Kind != model.Passed {
		return nil
	}
	refusal := fault.Refuse("the tests never load the files to mutate: they pass even when those are broken, %s among them", w.Mutants[0].Source.Path).
		WithHint("check that the command runs tests, and that they load this project and not another copy; --build names a step that must come first, and --lang narrows the files; the output is in %s", w.BaselineLog)
	return &BaselineError{refusal, outcome.Output}
}

// A tally counts, for each test, its runs and failures with no mutant.
type tally map[string]model.Quarantine

func (t tally) add(outcome model.Outcome) {
	results := outcome.Results
	if !outcome.Finished && outcome.Test != "" {
		results = append(slices.Clip(results), model.Result{Test: outcome.Test, Status: model.TestFailed, Message: outcome.Reason})
	}
	for _, result := range results {
		count := t[result.Test]
		count.Test, count.Runs = result.Test, count.Runs+1
		if result.Status == model.TestFailed {
			count.Failures, count.Message = count.Failures+1, result.Message
		}
		t[result.Test] = count
	}
}

// failing returns the tests that have failed at least once.
func (t tally) failing() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t)), func(id string) bool { return t[id].Failures == 0 })
}
