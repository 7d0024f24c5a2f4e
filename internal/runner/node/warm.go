package node

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"mutbox/internal/npm"
	"mutbox/internal/runner"
	"mutbox/internal/runner/command"
	"mutbox/sandbox"
)

// warmVersions has the oldest and newest major version of each framework that the server knows.
var warmVersions = map[string][2]int{"mocha": {8, 11}, "jest": {27, 30}}

// Warm returns whether a plan's tests can run in a warm process, and a notice if only their version is in the way.
func Warm(plan *npm.Plan) (fits bool, notice string) {
	if len(plan.Build) > 0 || len(plan.Tests) != 1 {
		return false, ""
	}
	step := plan.Tests[0]
	name := nameOf(step)
	known, hasServer := warmVersions[name]
	// Node.js never loads an ES module twice.
	if !hasServer || name == "mocha" && step.Type == "module" {
		return false, ""
	}
	if major := step.Major(name); major < known[0] || major > known[1] {
		return false, fmt.Sprintf("only %s %d to %d can be kept warm, so every mutant takes the slower plain path", name, known[0], known[1])
	}
	return true, ""
}

// A Runner also has the switched path: chosen tests, in a process that keeps the framework loaded.
type Runner struct {
	*command.Runner
	Tests  npm.Step
	Probes *Probes

	// slowest is the longest part of the traced baseline, which comes before any other switched trial.
	slowest sandbox.Budget
}

// Modes has the one in which the project loads anew with the mutant.
func (r *Runner) Modes() []runner.Mode { return []runner.Mode{runner.Fresh} }

// isolates reports whether the framework gives each test file a world of its own. A file then always runs whole.
func (r *Runner) isolates() bool { return nameOf(r.Tests) == "jest" }

// Run hands each batch of a switched trial to the server.
func (r *Runner) Run(ctx context.Context, box runner.Box, trial runner.Trial) (runner.Outcome, error) {
	if trial.Mode == runner.Plain {
		return r.Runner.Run(ctx, box, trial)
	}
	var files map[string][]byte
	if m := trial.Mutant; m != nil {
		files = map[string][]byte{m.Source.Path: m.Source.Apply(m.Mutant)}
	} else if trial.Trace {
		files = r.Probes.files
	}
	return command.RunAll(trial, r.batches(trial), func(batch command.Batch) (runner.Outcome, error) {
		outcome, err := r.serve(ctx, box, trial, batch, files)
		if err != nil || trial.Mutant == nil || outcome.Kind != runner.Failed || r.isolates() || trial.KeepGoing {
			return outcome, err
		}
		// A trial that goes on only follows up a kill. Otherwise, an earlier mutant may have left something in a
		// library, and then a new server decides.
		control, err := r.serve(ctx, box, trial, batch, nil)
		if err != nil || control.Kind == runner.Passed {
			// These passes too earn a test its trust.
			outcome.Results = append(outcome.Results, control.Results...)
			return outcome, err
		}
		if _, err := box.Run(ctx, r.job(box, trial, request{Retire: true})); err != nil {
			return outcome, err
		}
		return r.serve(ctx, box, trial, batch, files)
	})
}

func (r *Runner) batches(trial runner.Trial) (all []command.Batch) {
	known, seen := r.Known(), map[string]bool{}
	for _, batch := range known.Batches(trial) {
		if r.isolates() && batch.Times == 1 {
			if batch.Tests == nil && !trial.KeepGoing {
				// File by file, it can stop at a failure.
				batch.Tests = known.Tests
			}
			if batch.Tests != nil {
				batch.Tests = slices.DeleteFunc(slices.Clone(batch.Tests), func(test runner.Test) bool {
					again := seen[test.File]
					seen[test.File] = true
					return again
				})
			}
		}
		if batch.Tests == nil || len(batch.Tests) > 0 {
			all = append(all, slices.Repeat([]command.Batch{batch}, batch.Times)...)
		}
	}
	return all
}

// A request is a line for reporters/server.cjs.
type request struct {
	Tests     [][2]string `json:"tests"`
	Stop      bool        `json:"stop"`
	Backwards bool        `json:"backwards"`
	Step      [2]int64    `json:"step"`
	Retire    bool        `json:"retire"`
}

func (r *Runner) job(box runner.Box, trial runner.Trial, asked request) sandbox.Job {
	s := start{Paths: box.Paths()}
	step := frameworkOf(r.Tests).report(r.Tests, s)
	step.Words = slices.Concat(npm.Quoted("node", s.reporter("server.cjs"), nameOf(r.Tests)), step.Words[1:])
	program := r.Program(box, npm.Shell([]npm.Step{step}, false))
	program.Env = append(program.Env, command.ReporterEnv(box, command.Wish{})...)
	line, _ := json.Marshal(asked) // it holds only text and numbers
	return sandbox.Job{Program: program, Request: line, InPlace: true, Budget: trial.Budgets.Whole, Startup: trial.Budgets.Whole, KeepOutput: trial.Describe}
}

func (r *Runner) serve(ctx context.Context, box runner.Box, trial runner.Trial, batch command.Batch, files map[string][]byte) (runner.Outcome, error) {
	asked := request{Stop: !trial.KeepGoing && (!r.isolates() || len(trial.Aside) == 0), Backwards: batch.Backwards}
	for _, test := range batch.Tests {
		asked.Tests = append(asked.Tests, [2]string{test.File, strings.TrimPrefix(test.ID, test.File+"::")})
	}
	if allow := trial.Budgets.Allow; allow != nil {
		step := allow(r.slowest)
		asked.Step = [2]int64{step.CPU.Microseconds(), step.Wall.Microseconds()}
	}
	job := r.job(box, trial, asked)
	job.Files = files
	result, err := box.Run(ctx, job)
	if err != nil {
		return runner.Outcome{}, err
	}
	outcome, account, traced := runner.ByEnding(result), read(result), readTraces(result.Report)
	outcome.Finished = traced.done
	switch ended := result.Ending == sandbox.Exited || result.Ending == sandbox.Signalled || result.Ending == sandbox.ServerFailed; {
	case ended && !traced.done:
		return runner.Outcome{Kind: runner.Inconclusive, Reason: "the warm test process ended", Message: runner.Gist(result.Output)}, nil
	case trial.Describe && traced.spent:
		return runner.Outcome{Kind: runner.Inconclusive, Reason: "they leave timers or connections behind"}, nil
	case trial.Describe && len(traced.points) == 0:
		return runner.Outcome{Kind: runner.Inconclusive, Reason: "they reach no code in their own process"}, nil
	}
	// A file that runs whole has its tests that are set aside too.
	account.Refine(&outcome, func(id string) bool { return !slices.Contains(trial.Aside, id) }, nil)
	if trial.Trace {
		r.addTraces(&outcome, account.Tests, traced)
	}
	if trial.Describe {
		r.slowest, outcome.Map = traced.slowest, r.Probes
	}
	return outcome, nil
}

// unwatched stands for all state that tests share. Since each may write it, a kill must outlast the tests before its own.
const unwatched = "?"

func (r *Runner) addTraces(outcome *runner.Outcome, tests []runner.Test, traced traces) {
	outcome.Load, outcome.Traces = traced.points["::"], map[string]runner.Trace{}
	for _, test := range tests {
		if r.isolates() {
			outcome.Traces[test.ID] = runner.Trace{Points: traced.points[test.File+"::"]}
		} else {
			outcome.Traces[test.ID] = runner.Trace{Points: traced.points[test.ID], Written: []string{unwatched}}
		}
	}
}

// traces is what the server adds to a reporter's events. Points are by a test's ID, which may lack the name or the file.
type traces struct {
	points      map[string][]runner.Point
	slowest     sandbox.Budget
	done, spent bool
}

func readTraces(report []byte) traces {
	t := traces{points: map[string][]runner.Point{}}
	for line := range bytes.Lines(report) {
		var e struct {
			Event, File, Name string
			Points            []runner.Point
			Took              sandbox.Budget
		}
		if json.Unmarshal(line, &e) != nil {
			continue
		}
		if id := e.File + "::" + e.Name; len(e.Points) > 0 {
			t.points[id] = append(t.points[id], e.Points...)
		}
		t.slowest = sandbox.Budget{CPU: max(t.slowest.CPU, e.Took.CPU), Wall: max(t.slowest.Wall, e.Took.Wall)}
		t.done, t.spent = t.done || e.Event == "done", t.spent || e.Event == "done" && e.Name == "spent"
	}
	for id, points := range t.points {
		slices.Sort(points)
		t.points[id] = slices.Compact(points)
	}
	return t
}
