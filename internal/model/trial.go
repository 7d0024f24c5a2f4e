// Package model has the plain data that the engine and the runners exchange: mutants, tests, trials and their outcomes.
package model

import (
	"math/big"
	"time"

	"mutbox/mutators"
	"mutbox/sandbox"
)

// A Mode is a way to put a mutant in force. Each serves more mutants than the one before it, and is slower.
type Mode int

// The modes.
const (
	// Warm switches the mutant on in a process that has loaded the project.
	Warm Mode = iota
	// Fresh switches it on before the project loads.
	Fresh
	// Plain lays it over the file, and starts from cold.
	Plain
)

// A Mutant is one with its place in the run.
type Mutant struct {
	mutators.Mutant
	Source              *mutators.Source
	FirstLine, LastLine int
}

// A Test has an ID that is the same in every process. The cases of a parametrised test share a Function.
type Test struct{ ID, Name, File, Function string }

// A Trial is one run of tests.
type Trial struct {
	Mode Mode
	// Mutant is switched on, in Warm and Fresh. Files are laid over the copy, in Plain.
	Mutant *Mutant
	Files  map[string][]byte
	// Tests run in this order. Nil is the whole suite, as the framework orders it, but for the IDs in Skip.
	Tests []Test
	Skip  []string
	// Quarantined has the IDs of all tests that kill nothing, for a runner that cannot help running them.
	Quarantined []string
	// Repeats offers to run the first test that often again in the same process, should it fail.
	Repeats int
	// KeepGoing goes on after a failure. Tidy stops, but lets the tests clean up.
	KeepGoing, Tidy bool
	// Unchecked leaves out a build that only checks the files, so that the tests themselves meet them.
	Unchecked bool
	// Describe asks for the list of tests and their times, Trace for what each runs, and Tracebacks for their output.
	Describe, Trace, Tracebacks bool
	Budgets                     *Budgets
	// Functions asks which of them run with the mutant on. Each name has its bit in Outcome.Called.
	Functions map[string]int
}

// Budgets say how long each part of a trial may take.
type Budgets struct {
	// Whole is for the trial, and Load for all that comes before or after its tests.
	Whole, Load sandbox.Budget
	// Build is for a build before the trial, which Whole leaves out.
	Build sandbox.Budget
	// Test is for any test that is not in Slow. Setup comes on top while fixtures are set up or torn down.
	Test, Setup sandbox.Budget
	Slow        map[string]sandbox.Budget
	// Allow, unless nil, gives the budget for a part that the runner has timed itself.
	Allow func(usual sandbox.Budget) sandbox.Budget
}

// A Status is how one test ended.
type Status string

// The statuses.
const (
	TestPassed  Status = "passed"
	TestFailed  Status = "failed"
	TestSkipped Status = "skipped"
)

// A Result is one run of one test. Its times answer Trial.Describe, and include those of its set-up.
type Result struct {
	Test        string
	Status      Status
	Message     string
	Time, Setup sandbox.Budget
}

// A Probe is a place in the code that a runner can see run, such as a line.
type Probe int64

// A Span is the points from First to Last.
type Span struct{ First, Last Probe }

// A Trace is what one test did.
type Trace struct {
	// Teardown stands apart from Probes, as it depends on which test comes next.
	Probes, Teardown []Probe
	// State names what the test left changed for later ones.
	State []string
	// Written, which answers Trial.Describe, names all shared state that it wrote. A label ends in the name that code uses.
	Written []string
	// Assigned has the names that it gave a value in any object, which may be the value that they had.
	Assigned []string
}

// A Map tells where mutants lie among the points.
type Map interface {
	Site(*Mutant) Site
	// Refusal is non-nil if the tests load another copy of the code.
	Refusal() error
}

// A Site is what tracing can tell about a mutant.
type Site struct {
	// Runs holds a point that runs whenever the mutant does. Defined is code that must run before that, and that a
	// warm process can put right afterwards.
	Runs, Defined []Span
	// Users is code whose tests are the likeliest to notice a mutant that runs at load, best first.
	Users []Span
	// Unswitchable mutants take the plain path. Exposed ones take it if the switched path does not detect them,
	// because the tests may see the file where they do not see the switch.
	Unswitchable, Exposed bool
	// Unproven says that a whole switched run may miss it too, so that a group must check it. Untraced says that nothing
	// shows where it runs.
	Unproven, Untraced bool
	// WholeIsCheap says that the whole suite costs a survivor less than its share of a group would.
	WholeIsCheap bool
	// WholeOnly says that choosing tests would save less than it costs to confirm a kill outside the suite's order.
	WholeOnly bool
	// ExposedTo has the IDs of the tests that do so, and "" if the load does. They may fail only because the two differ.
	ExposedTo []string
}

// A Kind is how a trial ended.
type Kind int

// The kinds.
const (
	// Inconclusive is for a switched trial that needs a slower mode, or a command that could not start.
	Inconclusive Kind = iota
	Passed
	// Failed includes a process that died, or reached a limit other than time.
	Failed
	TimedOut
	// Unviable is for a failed build.
	Unviable
)

// An Outcome is what came of a trial.
type Outcome struct {
	Kind Kind
	// Test is the first that failed or the one that was running, if any. Reason says what happened, and Message
	// what the test said.
	Test, Reason, Message string
	// ExitCode is the test command's status, or -1 if it did not exit by itself.
	ExitCode int
	// Finished says that the framework got through its tests, whether or not they passed.
	Finished bool
	Results  []Result
	// Repeated answers Trial.Repeats: the test failed each time. Controlled adds that it passed in between, with the
	// mutant off.
	Repeated, Controlled bool
	// InOrder says that the test which failed ran as in the suite: after all others before it, or all of its own file
	// where files share nothing.
	InOrder bool
	// LoadFailed says that something outside the tests failed, such as an import.
	LoadFailed bool
	CPU, Wall  time.Duration
	Output     []byte
	// Built is the time of the build before the trial.
	Built sandbox.Budget
	// Called is nil unless every call was seen.
	Called *big.Int

	// These answer Trial.Describe. Tests is empty if the runner cannot name them. Skips are those of whole files.
	Runner string
	Tests  []Test
	Skips  []string
	// Unbuilt, if set, works out the IDs of the mutants whose code the build leaves out.
	Unbuilt func() map[string]bool

	// These answer Trial.Trace. Load is what ran before the first test, and Map comes with Trial.Describe.
	Load   []Probe
	Traces map[string]Trace
	Map    Map
}
