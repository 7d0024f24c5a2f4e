package model

import (
	"time"

	"mutbox/mutators"
	"mutbox/reports"
	"mutbox/sandbox"
)

// These give package judge the plain values that it needs from packages which also touch processes, files or the clock.
type (
	// A Duration is a length of time.
	Duration = time.Duration
	// A Budget is an amount of CPU time and of wall time.
	Budget = sandbox.Budget
	// A Source is a file that has mutants, and an Edit is the change that one makes to its text.
	Source = mutators.Source
	Edit   = mutators.Mutant
	// A VerdictStatus is the word for a verdict in reports.
	VerdictStatus = reports.Status
)

// The units of a Duration.
const (
	Microsecond = time.Microsecond
	Millisecond = time.Millisecond
	Second      = time.Second
)

// The statuses of a verdict.
const (
	Killed       = reports.Killed
	Timeout      = reports.Timeout
	Survived     = reports.Survived
	NoCoverage   = reports.NoCoverage
	CompileError = reports.CompileError
	Ignored      = reports.Ignored
	RuntimeError = reports.RuntimeError
	Pending      = reports.Pending
)

// MaxCoveredBy is how many of the tests that reach a mutant its verdict names.
const MaxCoveredBy = reports.MaxCoveredBy
