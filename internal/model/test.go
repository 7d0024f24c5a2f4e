package model

import (
	"time"

	"mutbox/sandbox"
)

// A Test has an ID that is the same in every process. The cases of a parametrised test share a Function.
type Test struct{ ID, Name, File, Function string }

// A Status is how one test ended.
type Status string

// The statuses.
const (
	TestPassed  Status = "passed"
	TestFailed  Status = "failed"
	TestSkipped Status = "skipped"
)

// A Result is one run of one test. Its times answer Plan.Describe, and include those of its set-up.
type Result struct {
	Test        string
	Status      Status
	Message     string
	Time, Setup sandbox.Budget
}

// A Baseline sums up the unmutated suite.
type Baseline struct {
	Runner string
	Tests  []Test
	// Spared counts those of the passing tests that did not have to run again.
	Passing, Spared int
	Wall            time.Duration
}

// A Quarantine names a test that fails with no mutant, and so kills nothing. An empty Test stands for the whole command.
type Quarantine struct {
	Test     string
	Name     string
	Failures int
	Runs     int
	Message  string
}
