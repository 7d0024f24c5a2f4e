package model

import (
	"math/big"

	"mutbox/reports"
)

// A Record is a line of the journal: a mutant's verdict, or a test that is set aside.
type Record struct {
	Mutant  string  `json:"mutant,omitempty"`
	Verdict Verdict `json:"verdict,omitzero"`
	Aside   *Aside  `json:"aside,omitempty"`
}

// A Verdict says what became of a mutant, and how that is known.
type Verdict struct {
	Status reports.Status `json:"status"`
	Reason string         `json:"reason,omitempty"`
	Path   string         `json:"path,omitempty"`
	// Killer is the ID of the test that failed, and Failure what it said.
	Killer  string `json:"killer,omitempty"`
	Failure string `json:"failure,omitempty"`
	// ExitCode is that of the run that gave the verdict.
	ExitCode int `json:"exit,omitempty"`
	// Repeated says that the kill was repeated, or that its test had passed too often to need it.
	Repeated bool `json:"repeated,omitempty"`
	// Whole says that the whole suite ran from a fresh load, which leaves nothing for a group to find.
	Whole bool `json:"whole,omitempty"`
	// Check says how a second path checked the verdict, and Changed that it overturned the first.
	Check   string `json:"check,omitempty"`
	Changed bool   `json:"changed,omitempty"`
	// Cached says that another run reached it. Called has the functions that ran for it, if they are known, and Basis
	// then sums up what chose its tests.
	Cached bool     `json:"cached,omitempty"`
	Called *big.Int `json:"-"`
	Basis  string   `json:"basis,omitempty"`

	AtLoad       bool     `json:"atLoad,omitempty"`
	CoveredBy    []string `json:"coveredBy,omitempty"`
	Covering     int      `json:"covering,omitempty"`
	TestsRun     int      `json:"testsRun,omitempty"`
	Milliseconds float64  `json:"ms,omitempty"`
}

// Detected reports whether the tests caught the mutant.
func (v Verdict) Detected() bool { return v.Status == reports.Killed || v.Status == reports.Timeout }

// Undetected reports whether the tests let the mutant through.
func (v Verdict) Undetected() bool {
	return v.Status == reports.Survived || v.Status == reports.NoCoverage
}
