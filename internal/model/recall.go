package model

// UnseenCall stands among the calls for code that may have run unrecorded, or whose text was read.
const UnseenCall = "?"

// Calls names the units of the project's code that a process ran. The cache keeps a verdict while they stay the same.
type Calls struct {
	// Shared may matter to any test: they ran outside the tests, or the runner cannot say in which.
	Shared []string
	// ByTest has the others, by the ID of each test that ended.
	ByTest map[string][]string
	// Rest has any further ones, such as those of a test that never ended.
	Rest []string
}

// An Offer is the verdict of an earlier run, in which nothing that ran with the mutant differs from today.
type Offer struct {
	Verdict
	*Changes
	// Readers, unless nil, has the IDs of the only tests that can read what a survivor at load has changed.
	Readers map[string]bool
}

// Changes say how today's tests differ from those of an earlier run.
type Changes struct {
	// Edited has the IDs of the tests that are new, or whose own code or outcome has changed. Affected adds those that
	// run other code which has changed.
	Edited, Affected map[string]bool
	// Unseen says that an affected test runs code which the runner cannot follow, and Removed that some test is gone.
	Unseen, Removed bool
}
