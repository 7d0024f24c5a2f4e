package model

import "mutbox/reports"

// PathSwitched is the Path of a verdict from the modes Warm and Fresh.
const PathSwitched = "switched"

// A Record is one finding of a run: a mutant's verdict, or a test that was quarantined.
type Record struct {
	Mutant      string
	Verdict     Verdict
	Quarantined *Quarantine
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
	// Repeated says that the kill was repeated, or that its test had passed often enough to need no repeat.
	Repeated bool
	// Whole says that the whole suite ran from a fresh load, so the mutant needs no group check.
	Whole bool
	// Check says how a second path checked the verdict, and Changed that it overturned the first.
	Check   string
	Changed bool
	// Cached says that an earlier run reached the verdict. Basis is a digest of the tests that it rests on.
	Cached bool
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
