package model

// A Probe is a place in the code that a runner can see run, such as a line.
type Probe int64

// A Span is a range of probes, from First to Last.
type Span struct{ First, Last Probe }

// A Trace records which code one test ran, and which shared state it touched.
type Trace struct {
	// Teardown is kept apart from Probes, because what is torn down depends on which test comes next.
	Probes, Teardown []Probe
	// State names the shared state that the test left changed for later tests.
	State []string
	// Written has a label for all shared state that the test wrote, ending in the name that code uses. It answers Plan.Describe.
	Written []string
	// Undone has the labels of Written whose values were as before when the test ended, as far as the runner can tell.
	Undone []string
	// Assigned has the attribute names that the test assigned to in any object, even if the value stayed the same.
	Assigned []string
	// Left names the files and environment variables that the test left changed, where any later test may find them.
	Left []string
	// Pinned says that the runner learns more from the test than its trace, so no baseline may leave it out.
	// Borrowed says that a part of the trace comes from Plan.Known.
	Pinned, Borrowed bool
	// Program comes with the first test of each, from a runner that has Abilities.Programs.
	Program *Program
}

// A Program is what a baseline shows of one test program, besides its tests.
type Program struct {
	// Load has the probes that belong to none of its tests.
	Load []Probe
	// Start is what it takes with no test, and Whole with all.
	Start, Whole Budget
}

// A Map relates mutants to probes.
type Map interface {
	Site(*Mutant) Site
	// Refusal returns an error if the tests load another copy of the code than the mutated one.
	Refusal() error
}

// A Site is what tracing can tell about a mutant.
type Site struct {
	// Runs has a probe that is hit whenever the mutant runs. Defined is code that must run before that, such as
	// the function's definition, and whose effect a warm process can replace afterwards.
	Runs, Defined []Span
	// Users matters for a mutant that runs at load: the tests of this code are the likeliest to notice it. The best is first.
	Users []Span
	// Rejection is the compiler's error, if the build with the switch has shown that the mutant cannot compile.
	Rejection string
	// Unswitchable mutants take the plain path. Exposed ones take it if the switched path does not detect them,
	// because the tests may see the file where they do not see the switch.
	Unswitchable, Exposed bool
	// Unproven says that even a switched run of the whole suite may miss the mutant, so it needs the group check.
	// Untraced says that no probe shows whether it runs.
	Unproven, Untraced bool
	// WholeIsCheap says that running the whole suite for a survivor costs less than its share of a group check.
	// UncoveredIsCheap says the same for a mutant that no test reaches, whose share is smaller.
	WholeIsCheap, UncoveredIsCheap bool
	// WholeOnly says that choosing tests would save less than it costs to confirm a kill outside the suite's order.
	WholeOnly bool
	// ExposedTo has the IDs of the tests that see the file, and "" if loading does. They may fail only because the
	// file and the switched code differ.
	ExposedTo []string
	// SeenBy, unless nil, has each Test.File whose tests can notice the mutant on any path.
	SeenBy map[string]bool
}
