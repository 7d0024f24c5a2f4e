package jstest

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"mutbox/internal/lang"
	"mutbox/internal/lang/node/npm"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

// A Runner also has the switched path: chosen tests, in a process that keeps the framework loaded.
type Runner struct {
	coldRunner
	warmPlan
	Probes *Probes
	dir    string
	// name is that of the toolchain and the framework.
	name   string
	calls  *callMap
	passed passedFiles
	kept   keptStart
	// shunsProbes says that the suite has failed with probes and guards, as one may that checks its own sources.
	shunsProbes bool
	// focus, unless nil, takes the place of the whole suite in each request.
	focus [][2]string
	// saved has the files that each job lays, for a server that started before they were saved.
	saved map[string][]byte

	// The traced baseline sets these, before any other switched plan. In a deep run, mocha's libraries load anew too.
	slowest parts
	deep    bool
	// warmTest is the time of the slowest test in the survey's best run.
	warmTest    time.Duration
	isSurveying bool
	// sharesLibraries says that the project's code uses libraries which stay loaded from one run to the next.
	sharesLibraries bool
	containment     containment
	// isSealed says that nothing which a run under mocha leaves can reach the next.
	isSealed bool
	// afterLeaver has the tests for which their own file does not stand for all that comes before them.
	afterLeaver map[string]bool
	staying     residue
	inFramework []model.Probe
	canReuse    bool
	found       codeMap
	// isNested says that some test is named after a file that another imports, so nothing shows which file runs it.
	isNested bool
}

// New serves any plan. It keeps the framework loaded where it can, and otherwise starts it anew for each mutant.
func New(plan *npm.Plan) lang.NewRunner {
	return func(s *lang.Suite) lang.Runner {
		env := s.Plain.Env
		s.Plain.Env = func(box lang.Box) lang.Env { return env(box).WithDefaults([]string{ignoredByTSNode}) }
		s.Units = unitsOf(s.Project.Tree, plan, false)
		serving, obstacle := planWarm(plan)
		cold := coldRunner{s.Plain, bunSettingsWithoutFloors(s.Project.Tree), &atomic.Bool{}, s.Project.Tree, plan.Tests, obstacle}
		if serving == nil {
			return cold
		}
		loops := findLoops(s.Targets)
		runner := &Runner{coldRunner: cold, warmPlan: *serving, dir: s.Dir, name: s.Runtime + ", " + titleOf(serving.Tests)}
		runner.calls = newCallMap(s.Project.Tree, s.Targets, loops, runner.isolates())
		runner.Probes = newProbes(s.Targets, loops, runner.calls.functions)
		runner.calls.locate(runner.Probes)
		s.Units = unitsOf(s.Project.Tree, plan, !runner.Abilities().Compiles)
		s.Units.Regions = func() []model.Region { return runner.Probes.regions(runner.calls.functions) }
		if s.Units.Users = typedUsers(runner.calls.functions); !runner.Abilities().Compiles {
			// With no check of types, no edit elsewhere can keep a constant's mutant from compiling.
			s.Units.Users = func(*model.Mutant) lang.Users { return lang.Users{} }
		}
		s.Overlay[probedSources] = runner.calls.overlay()
		if runner.isolates() {
			s.Focus, s.FocusFrom = runner.focusedOn, slowSuite
		}
		if name := nameOf(runner.Tests); name == "jest" || name == "vitest" {
			s.Resume = runner.resumedFor
		}
		return runner
	}
}

// Abilities has only the mode Fresh, since the project loads anew with each mutant.
func (r *Runner) Abilities() model.Abilities {
	return model.Abilities{Modes: []model.Mode{model.Fresh}, WholeFiles: r.isolates(), Renews: r.isolates(), Compiles: len(r.Compilers) > 0 || r.checksTypes()}
}

// checksTypes reports whether a tool may check each file's types as the tests load it.
func (r *Runner) checksTypes() bool {
	return nameOf(r.Tests) != "vitest" && (r.Tests.HasProgram("ts-jest") || r.Tests.HasProgram("ts-node") || r.Tests.HasProgram("tsimp"))
}

// isolates reports whether the framework gives each test file a world of its own. A file then runs from its start.
func (r *Runner) isolates() bool { return nameOf(r.Tests) != "mocha" }

// runsInServer reports whether the tests run in the process that outlives them.
func (r *Runner) runsInServer() bool { return !r.isolates() || nameOf(r.Tests) == "jest" }

// Run hands each part of a switched plan to the server.
func (r *Runner) Run(ctx context.Context, box lang.Box, plan model.Plan) (model.Outcome, error) {
	if plan.Mode == model.Plain {
		return r.coldRunner.Run(ctx, box, plan)
	}
	plan.Calls = plan.Calls && !r.shunsProbes
	outcome, err := r.runSwitched(ctx, box, plan)
	if err == nil && plan.Describe && outcome.Kind != model.Passed {
		if r.shunsProbes = true; plan.Calls && outcome.Kind == model.Inconclusive {
			plan.Calls = false
			return r.runSwitched(ctx, box, plan)
		}
	}
	return outcome, err
}

func (r *Runner) runSwitched(ctx context.Context, box lang.Box, plan model.Plan) (model.Outcome, error) {
	kept := keptNotes(plan)
	if kept != nil && kept.RefusesReuse {
		r.kept.trust = reuseNever
	}
	var files map[string][]byte
	switch m := plan.Mutant; {
	case m != nil && plan.Calls:
		files = map[string][]byte{m.Source.Path: r.calls.probed(m.Source, m)}
	case m != nil && r.shunsProbes:
		files = map[string][]byte{m.Source.Path: m.Source.Apply(m.Mutant)}
	case m != nil:
		files = map[string][]byte{m.Source.Path: m.Source.Apply(r.calls.loops.guards(m.Source, m)...)}
	case plan.Trace:
		files = r.Probes.files
	}
	outcome, err := lang.RunAll(plan, r.requests(plan), func(asked request) (model.Outcome, error) {
		if r.isolates() && len(r.afterLeaver) == 0 && plan.Mutant != nil && !plan.KeepGoing {
			return r.passed.of(box.Worker(), plan.Mutant).run(asked, plan.Tests == nil, func(rest request) (model.Outcome, error) { return r.serveReusing(ctx, box, plan, rest, files) })
		}
		outcome, err := r.serveReusing(ctx, box, plan, asked, files)
		if err != nil || plan.Mutant == nil || r.isolates() {
			return outcome, err
		}
		return r.controlled(ctx, box, plan, asked, files, outcome)
	})
	outcome.InOrder = r.isolates() && !r.afterLeaver[outcome.Test] || plan.Tests == nil
	if err == nil && plan.Describe && outcome.Kind != model.Inconclusive {
		return r.surveyed(ctx, box, plan, outcome, kept)
	}
	return outcome, err
}

// retire ends the server, so that the next run gets a new one.
func (r *Runner) retire(ctx context.Context, box lang.Box, plan model.Plan) error {
	_, err := r.adapted(box).Run(ctx, r.job(box, plan, request{Retire: true}))
	return err
}

func (r *Runner) serve(ctx context.Context, box lang.Box, plan model.Plan, asked request, files map[string][]byte) (model.Outcome, error) {
	if asked.Tests == nil {
		asked.Tests = r.focus
	}
	if r.saved != nil {
		laid := maps.Clone(r.saved)
		maps.Copy(laid, files)
		// A first look gives no verdict, so no new start has to confirm what the kept one shows.
		files, asked.Reuse = laid, true
	}
	asked.Laid = slices.Collect(maps.Keys(files))
	job := r.job(box, plan, asked)
	job.Files = files
	result, err := r.adapted(box).Run(ctx, job)
	if err != nil {
		return model.Outcome{}, err
	}
	outcome, runReport, traced := lang.ByEnding(result), read(result), readTraces(result.Report)
	outcome.Finished = traced.done
	switch ended := result.Ending == sandbox.Exited || result.Ending == sandbox.Signalled || result.Ending == sandbox.ServerFailed; {
	case traced.ranAway != "":
		outcome = stoppedIn(traced.ranAway, runReport, outcome, plan.Quarantined)
		if plan.Calls && plan.Mutant != nil {
			outcome.Calls = r.calls.ofMutant(plan.Mutant, outcome, traced)
		}
		return outcome, nil
	case ended && !traced.done:
		return model.Outcome{Kind: model.Inconclusive, Reason: "the warm test process ended", Message: lang.Gist(result.Output)}, nil
	case traced.spent && (plan.Describe || asked.Deep && !r.deep):
		return model.Outcome{Kind: model.Inconclusive, Reason: "they leave timers or connections behind, or require a module that loads only once"}, nil
	case traced.spent && plan.Mutant != nil && outcome.Kind == model.Passed:
		// Only a run from cold shows whether that keeps the command from ending.
		return model.Outcome{Kind: model.Inconclusive, Reason: "it leaves a timer or a connection behind"}, nil
	case traced.staying.IsUnsure && plan.Mutant != nil && outcome.Kind == model.Passed && r.containment.holdsBeside(r.staying):
		// No group will run from cold for it.
		return model.Outcome{Kind: model.Inconclusive, Reason: "it sets the exit status although its tests pass"}, nil
	case plan.Describe && len(traced.probes) == 0 && len(plan.Spared) == 0:
		return model.Outcome{Kind: model.Inconclusive, Reason: "they reach no code in their own process"}, nil
	}
	if r.isolates() && !plan.Describe {
		inSuiteOrder(runReport.Results, r.Known().Place)
	}
	if failed := slices.IndexFunc(runReport.Results, func(r model.Result) bool { return r.Status == model.TestFailed }); asked.Stop && failed >= 0 {
		// The tests after it were skipped, which does not show that they are stable.
		runReport.Results = runReport.Results[:failed+1]
	}
	// A file that runs whole runs its quarantined tests too.
	runReport.Refine(&outcome, func(id string) bool { return !slices.Contains(plan.Quarantined, id) }, nil)
	if asked.Only = traced.left.Unsure; asked.Watch && len(asked.Only) > 0 {
		job.Request = r.job(box, plan, asked).Request
		if result, err = r.adapted(box).Run(ctx, job); err != nil {
			return model.Outcome{}, err
		}
		traced.left.Sharpen(readTraces(result.Report).left)
	}
	if plan.Trace {
		outcome.Load, outcome.Traces = traced.byTest(runReport.Tests, r.isolates())
	}
	if plan.Calls && plan.Trace {
		outcome.Calls = r.calls.ofTraces(runReport.Tests, outcome, traced.calls, plan.Describe)
	} else if plan.Calls && plan.Mutant != nil {
		outcome.Calls = r.calls.ofMutant(plan.Mutant, outcome, traced)
	}
	if r.isSurveying && outcome.Kind == model.Passed {
		r.warmTest = min(r.warmTest, traced.slowest.test)
	}
	if plan.Describe {
		r.slowest, r.staying, r.canReuse, outcome.Tests = traced.slowest, traced.staying, traced.canReuse, runReport.Tests
		r.inFramework = traced.inNoFile()
		r.afterLeaver, outcome.Runner = afterLeavers(outcome.Tests, outcome.Traces), r.name
		r.isNested = traced.started != nil && slices.ContainsFunc(outcome.Tests, func(test model.Test) bool { return !slices.Contains(traced.started, test.File) })
		traced.left.Discount(&outcome)
	}
	return outcome, nil
}

// inSuiteOrder makes a repeat name the same failure first, as jest runs a file's projects by how long each took last.
// Tests that the baseline did not have come last.
func inSuiteOrder(results []model.Result, places map[string]int) {
	place := func(result model.Result) int {
		if at, isKnown := places[result.Test]; isKnown {
			return at
		}
		return len(places)
	}
	slices.SortStableFunc(results, func(a, b model.Result) int { return cmp.Compare(place(a), place(b)) })
}
