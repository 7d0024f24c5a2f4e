package model

import (
	"math/big"
	"time"

	"mutbox/sandbox"
)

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
