package model

import (
	"time"

	"mutbox/sandbox"
)

// A Plan is one run of tests.
type Plan struct {
	Mode Mode
	// Mutant is switched on in the modes Warm and Fresh. Files replace those of the project's copy: in the mode Plain,
	// and in the mode Fresh for a runner that has Abilities.Groups.
	Mutant *Mutant
	Files  map[string][]byte
	// Group has the mutants that are written into Files. The outcome says which tests reach those that have Watch.
	Group []Member
	// Tests run in this order. Nil means the whole suite in the framework's order, without the IDs in Skip.
	Tests []Test
	Skip  []string
	// Within, if set, lets a run of the whole suite leave out the files that have none of these tests.
	// Beside has further tests for such a run, of whose files it needs nothing else.
	Within, Beside []Test
	// Quarantined has the IDs of the tests whose failures do not count, for a runner that cannot leave them out.
	Quarantined []string
	// Then has further steps for the same process, for a runner that has Abilities.Steps.
	Then []Step
	// Rewind asks for the process to be as it was forked before each of them. It ends if that cannot be done.
	Rewind bool
	// Thorough asks the mode Fresh to load all that a cold run would, even tests that are known not to run.
	Thorough bool
	// AllTests keeps a run of the whole suite from leaving out the files that cannot notice its mutant.
	AllTests bool
	// Final says that neither the whole suite nor a group will check a pass of these tests.
	Final bool
	// Former, if it names a test, is how the mutant failed in an earlier run. The same failure needs no check by the runner.
	Former Failure
	// Early asks for a warm process that does without the shortcuts which a baseline shows, and so can start beside it.
	Early bool
	// Isolated asks for a box in which nothing has run.
	Isolated bool
	// Title says what a run with no mutant is for, where the user waits for it.
	Title string
	// KeepGoing runs the remaining tests after a failure. Tidy stops at a failure, but lets the tests clean up.
	KeepGoing, Tidy bool
	// Unchecked leaves out a build that only checks the files, so that the tests themselves meet them.
	Unchecked bool
	// Describe asks for the list of tests and their times, Trace for what each runs, and Tracebacks for their output.
	Describe, Trace, Tracebacks bool
	Budgets                     *Budgets
	// Known has traces from an earlier baseline, by the IDs of their tests. A runner may borrow what is dear to find again.
	Known map[string]Trace
	// Spared has the tests of the files that need not run, for a runner that has Abilities.Programs or Abilities.WholeFiles.
	// It lists them all the same. Notes are those of the baseline in which they last ran.
	Spared []KeptTest
	Notes  []byte
	// Settled has the statuses of the mutants whose verdicts from the switched path, or compile errors, are likely to be kept.
	// A runner need not check again that they compile, and may leave all but the undetected ones out of the baseline's build.
	Settled map[string]VerdictStatus
	// Calls asks which units of the project's code run.
	Calls bool
}

// A Failure is how a run has ended: its Kind, the test, and what that said.
type Failure struct {
	Kind          Kind
	Test, Message string
}

// RecursIn reports whether an outcome is this failure over again.
func (f Failure) RecursIn(outcome Outcome) bool {
	return f.Test != "" && !outcome.LoadFailed && f == Failure{outcome.Kind, outcome.Test, outcome.Message}
}

// A Step is a further run of tests in a plan's process. With no Mutant it is a control, whose failure ends the process.
// With no Tests it runs the one that failed last.
type Step struct {
	Mutant *Mutant
	Tests  []Test
	// If is Passed or Failed for a step that is taken only if the one before it ended so. Otherwise it is zero.
	If Kind
	// KeepGoing runs all of its tests in their order. Otherwise the runner may start with those that have just failed.
	KeepGoing bool
	// Inherits says that it may find a result of the steps before it, although the process is rewound.
	Inherits bool
}

// A Member is a mutant in a group. A test reaches it if it runs a probe of Watch.
type Member struct {
	*Mutant
	Watch []Span
}

// Abilities say which plans a runner understands, beyond a run of tests in the mode Plain.
type Abilities struct {
	// Modes lists its switched modes, fastest first.
	Modes []Mode
	// Steps says that it takes further steps in one process, and Groups that it runs and watches groups in the mode Fresh.
	Steps, Groups bool
	// WholeFiles says that it runs a test file from its start, and does not watch what the tests of one file share.
	WholeFiles bool
	// Renews says that its traced baseline is as good as a cold run, and lists the tests that it is told to skip.
	// Compiles says that the plain baseline must run all the same, since only that checks the types.
	Renews, Compiles bool
	// Programs says that the tests of each Test.File are a program of their own, which a baseline can leave out only as a whole.
	Programs bool
}

// Budgets say how long each part of a plan may take.
type Budgets struct {
	// Whole limits the entire plan, and Load all that comes before or after its tests.
	Whole, Load sandbox.Budget
	// Build is for a build before the plan, which Whole leaves out.
	Build sandbox.Budget
	// Test is for any test that is not in Slow. Setup comes on top while fixtures are set up or torn down.
	Test, Setup sandbox.Budget
	Slow        map[string]sandbox.Budget
	// Allow, unless nil, gives the budget for a part that the runner has timed itself.
	Allow func(usual sandbox.Budget) sandbox.Budget
}

// A Kind is how a plan ended.
type Kind int

// The kinds.
const (
	// Inconclusive means that a switched plan needs a slower mode, or that the command could not start.
	Inconclusive Kind = iota
	Passed
	// Failed includes a process that died, or reached a limit other than time.
	Failed
	TimedOut
	// Unviable means that the build failed.
	Unviable
)

// An Outcome is what came of a plan.
type Outcome struct {
	Kind Kind
	// Test is the first test that failed, or the one that was running at the end. Reason says what happened, and
	// Message is what the test said.
	Test, Reason, Message string
	// ExitCode is the test command's status, or -1 if it did not exit by itself.
	ExitCode int
	// Finished says that the framework got through its tests, whether or not they passed.
	Finished bool
	Results  []Result
	// Then has the outcome of each further step that the process got to. One that was not taken is Inconclusive.
	Then []Outcome
	// Reached gives, for each test, the indices of the members of the group that it reached.
	Reached map[string][]int
	// InOrder says that the failing test ran after the same tests as it does in the suite. Where test files share
	// nothing, those of its own file are enough.
	InOrder bool
	// LoadFailed says that something outside the tests failed, such as an import.
	LoadFailed bool
	CPU, Wall  time.Duration
	Output     []byte
	// Built is the time of the build before the plan.
	Built sandbox.Budget
	// Calls answers Plan.Calls, if the runner can.
	Calls *Calls

	// These answer Plan.Describe. Tests is empty if the runner cannot name them. Skips describes each skipped file.
	Runner string
	Tests  []Test
	Skips  []string
	// Unswitchable, if set, says why no switched mode can serve the test command, which only a run of it may show.
	Unswitchable string
	// Unbuilt, if set, works out the IDs of the mutants whose code the build leaves out.
	Unbuilt func() map[string]bool

	// These answer Plan.Trace. Load is what ran before the first test, and Map comes with Plan.Describe.
	Load   []Probe
	Traces map[string]Trace
	Map    Map
	// Notes, which also come with Plan.Describe, are what the runner would miss in a baseline that leaves out files.
	Notes []byte
	// Remembers says of a step that its test ran other code than it first did in that process, or made other calls.
	Remembers bool
}

// An Event tells the policy what came of the plan that a worker was given.
type Event struct {
	Worker int
	Outcome
	// Took is the time that the worker spent, starting a box or a warm process included.
	Took time.Duration
	// Box counts the boxes that the worker has started, and Server the warm processes that this box has.
	Box, Server int
	// Lost, unless nil, says that one box after another died under the plan. There is no outcome then.
	Lost error
}
