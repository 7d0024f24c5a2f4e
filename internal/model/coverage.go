package model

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
