package model

// A KeptBaseline is what a finished run has learnt of its suite with no mutant. A later run starts from it.
type KeptBaseline struct {
	// Tests are in the suite's order.
	Tests []KeptTest
	// Shared has the probes whose results outlive a test. Reorder says that only a whole backward run can find them again.
	Shared  []Probe
	Reorder bool
	// RunAll says that there is a new file or a new public function, which any test may find.
	RunAll bool
	// Load is the time that a cold run spends outside its tests, and Built that of the build before it. They are zero if
	// the times come from another machine.
	Load, Built Budget
	// Notes are those of its Outcome.
	Notes []byte
}

// A KeptTest is one test of a KeptBaseline.
type KeptTest struct {
	Result
	Trace
	// Listed is the test as its runner named it.
	Listed Test
	// Passes counts its passes with no mutant, and Loads those that each came after a new load of the project.
	Passes, Loads int
	// Dependent says that it ends otherwise when the suite runs backwards. Failures counts the runs of a test that never passed.
	Dependent bool
	Failures  int
	// Stale says that the rest may be out of date, as the test or something that it depends on has changed or is gone.
	// BesideEdit says that some test of its file or package has changed, come or gone, or that it is to show that an edited source still loads.
	Stale, BesideEdit bool
}

// A Region is a run of probes that stand for the same code in any run in which it has the same Name.
type Region struct {
	Span
	Name string
	// Scope names the code that gets probes together with it. If that can be less than a function, Function names the one around it.
	Scope, Function string
}
