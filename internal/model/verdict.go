package model

import (
	"math/big"

	"mutbox/reports"
)

// A Record is one finding of a run: a mutant's verdict, or a test that was quarantined.
type Record struct {
	Mutant  string
	Verdict Verdict
	Aside   *Aside
}

// A Verdict says what became of a mutant, and how that is known.
type Verdict struct {
	Status reports.Status
	Reason string
	Path   string
	// Killer is the ID of the test that failed, and Failure what it said.
	Killer  string
	Failure string
	// ExitCode is that of the run that gave the verdict.
	ExitCode int
	// Repeated says that the kill was repeated, or that its test had passed too often to need it.
	Repeated bool
	// Whole says that the whole suite ran from a fresh load, which leaves nothing for a group to find.
	Whole bool
	// Check says how a second path checked the verdict, and Changed that it overturned the first.
	Check   string
	Changed bool
	// Cached says that another run reached it. Called has the functions that ran for it, if they are known, and Basis
	// then sums up what chose its tests.
	Cached bool
	Called *big.Int
	Basis  string

	AtLoad       bool
	CoveredBy    []string
	Covering     int
	TestsRun     int
	Milliseconds float64
}

// Detected reports whether the tests caught the mutant.
func (v Verdict) Detected() bool { return v.Status == reports.Killed || v.Status == reports.Timeout }

// Undetected reports whether the tests let the mutant through.
func (v Verdict) Undetected() bool {
	return v.Status == reports.Survived || v.Status == reports.NoCoverage
}
