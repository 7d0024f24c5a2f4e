package lang

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"sync/atomic"

	"mutbox/internal/fault"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

// A PlainRunner runs any test command from cold, with the mutant laid over its file. The exit status decides, and a
// RunReport may name the tests. The faster runners embed it for the mutants that they cannot switch on.
type PlainRunner struct {
	// Env gives the variables of the project's toolchain, and Dir is the folder that its commands start in.
	Env func(Box) Env
	Dir string
	// Prepare warms each box's caches, and Build comes before each run. Either may be nil.
	Prepare, Build []string
	// BuildOnlyChecks says that the tests compile for themselves, so that Build only finds the mutants that do not compile.
	BuildOnlyChecks bool
	// Test says how to start the tests.
	Test func(Box, RunOptions) Launch
	// Uninstalled matches the line of output that shows a missing dependency, and Install is the command that mends it.
	Uninstalled *regexp.Regexp
	Install     string

	// assumed stands for known until a plain baseline has run, which it may never do after an edit.
	known, assumed atomic.Pointer[KnownTests]
}

// KnownTests holds the baseline's tests in their order, and the index of each by its ID.
type KnownTests struct {
	Tests []model.Test
	Place map[string]int
}

// Known is empty until the baseline has run.
func (r *PlainRunner) Known() KnownTests {
	return *cmp.Or(r.known.Load(), r.assumed.Load(), &KnownTests{})
}

// Assume takes the tests of a traced baseline that has skipped none.
func (r *PlainRunner) Assume(tests []model.Test) { r.assumed.Store(placed(tests)) }

func (r *PlainRunner) learn(tests []model.Test) { r.known.CompareAndSwap(nil, placed(tests)) }

func placed(tests []model.Test) *KnownTests {
	known := &KnownTests{tests, make(map[string]int, len(tests))}
	for place, test := range tests {
		known.Place[test.ID] = place
	}
	return known
}

// RunOptions are requests to the framework. One that ignores them gives the same verdicts, only more slowly.
type RunOptions struct {
	// Stop asks it to end at the first failure, and Verbose for output that a person will read.
	Stop, Verbose bool
	// Skip has the tests whose outcomes do not count, and Known all tests.
	Skip, Known []model.Test
	// Within, unless empty, has the Test.File of all tests that need to run.
	Within []string
}

// A Launch is one start of the tests.
type Launch struct {
	Argv, Env []string
	// EachLine, if set, gets all that they print. Read, if set, tells what the framework said.
	EachLine func(line []byte)
	Read     func(sandbox.Result) RunReport
}

// Abilities is empty: nothing is switched.
func (r *PlainRunner) Abilities() model.Abilities { return model.Abilities{} }

// Program gives argv the command's environment.
func (r *PlainRunner) Program(box Box, argv []string) sandbox.Program {
	return sandbox.Program{Argv: argv, Env: r.Env(box), Dir: r.Dir}
}

// Step is like Program, but returns nil for a nil argv.
func (r *PlainRunner) Step(box Box, argv []string) *sandbox.Program {
	if argv == nil {
		return nil
	}
	return new(r.Program(box, argv))
}

// Run runs the whole command. Of a plan that chooses or skips tests, only their outcomes count.
func (r *PlainRunner) Run(ctx context.Context, box Box, plan model.Plan) (model.Outcome, error) {
	asked := RunOptions{Verbose: plan.Describe || plan.Tracebacks, Known: r.Known().Tests}
	counts := counted(plan)
	for _, test := range asked.Known {
		if !counts(test.ID) {
			asked.Skip = append(asked.Skip, test)
		}
	}
	for _, test := range plan.Within {
		asked.Within = append(asked.Within, test.File)
	}
	asked.Within = slices.Compact(slices.Sorted(slices.Values(asked.Within)))
	asked.Stop = !plan.KeepGoing && !plan.Tidy && !asked.Verbose && len(asked.Skip) == 0
	launch := r.Test(box, asked)
	job := sandbox.Job{
		Prepare: r.Step(box, r.Prepare), Build: r.Step(box, r.Build), BuildBudget: plan.Budgets.Build,
		Program: r.Program(box, launch.Argv), Files: plan.Files, Budget: plan.Budgets.Whole,
		KeepOutput: asked.Verbose,
	}
	if plan.Unchecked && r.BuildOnlyChecks {
		job.Build = nil
	}
	job.Program.Env = append(job.Program.Env, launch.Env...)
	result, err := RunByLine(ctx, box, job, launch.EachLine)
	if err != nil {
		return model.Outcome{}, err
	}
	outcome := ByEnding(result)
	if result.Preparing || result.Building {
		return outcome, nil
	}
	outcome.Finished = result.Ending == sandbox.Exited
	if launch.Read == nil || result.Ending == sandbox.NotStarted {
		if outcome.Kind == model.Failed {
			outcome.Message = Gist(result.Output)
		}
		return outcome, nil
	}
	runReport := launch.Read(result)
	runReport.Refine(&outcome, counts, asked.Known)
	if plan.Describe {
		outcome.Runner, outcome.Tests = runReport.Runner, runReport.Tests
		if len(runReport.Tests) > 0 {
			r.learn(runReport.Tests)
		}
	}
	return outcome, nil
}

// counted returns which tests' outcomes count in a plan.
func counted(plan model.Plan) func(id string) bool {
	listed := map[string]bool{}
	for _, test := range plan.Tests {
		listed[test.ID] = true
	}
	if plan.Tests != nil {
		return func(id string) bool { return listed[id] }
	}
	for _, id := range plan.Skip {
		listed[id] = true
	}
	return func(id string) bool { return !listed[id] }
}

// Diagnose names the usual reasons for which a command does not get to its tests.
func (r *PlainRunner) Diagnose(baseline model.Outcome) error {
	if r.Uninstalled != nil && baseline.Kind != model.Passed {
		if line := r.Uninstalled.Find(append([]byte(baseline.Message+"\n"), baseline.Output...)); line != nil {
			return Uninstalled{Refusal: fault.Refuse("a dependency is not installed: %s", FirstLine(string(line))).
				WithHint("the sandbox has no network, so run %s first; the output is in .mutbox/%s", r.Install, BaselineLog)}
		}
	}
	if baseline.Finished && baseline.Runner != "" && len(baseline.Tests) == 0 && !baseline.LoadFailed {
		return fault.Refuse("%s ran no tests", baseline.Runner).
			WithHint("give the test command after --; the output is in .mutbox/%s", BaselineLog)
	}
	return FailsUnmutated(baseline)
}
