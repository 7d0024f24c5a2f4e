package cache

import (
	"math/big"

	"mutbox/reports"
)

// formatVersion is the version of an Entry's file. A release reads every earlier one.
const formatVersion = 1

// An Entry has all that is known of one State. It is the file's format too, so its JSON keys must not change.
type Entry struct {
	Version     int                 `json:"version"`
	Runner      string              `json:"runner"`
	Tests       []testV1            `json:"tests"`
	Quarantined []quarantineV1      `json:"asides"`
	Notices     []string            `json:"notices,omitempty"`
	Functions   []Function          `json:"functions"`
	Verdicts    map[string]storedV1 `json:"verdicts"`
}

// storedV1 adds to a verdict the functions that ran for it, if they are known.
type storedV1 struct {
	verdictV1
	// Calls is the byte 1, and then a bit for each of the entry's Functions.
	Calls []byte `json:"calls,omitempty"`
}

// These types convert directly to and from the model's. A change there stops the cache from compiling until its
// format has been considered.
type (
	verdictV1 struct {
		Status       reports.Status `json:"status"`
		Reason       string         `json:"reason,omitempty"`
		Path         string         `json:"path,omitempty"`
		Killer       string         `json:"killer,omitempty"`
		Failure      string         `json:"failure,omitempty"`
		ExitCode     int            `json:"exit,omitempty"`
		Repeated     bool           `json:"repeated,omitempty"`
		Whole        bool           `json:"whole,omitempty"`
		Check        string         `json:"check,omitempty"`
		Changed      bool           `json:"changed,omitempty"`
		Cached       bool           `json:"cached,omitempty"`
		Called       *big.Int       `json:"-"`
		Basis        string         `json:"basis,omitempty"`
		AtLoad       bool           `json:"atLoad,omitempty"`
		CoveredBy    []string       `json:"coveredBy,omitempty"`
		Covering     int            `json:"covering,omitempty"`
		TestsRun     int            `json:"testsRun,omitempty"`
		Milliseconds float64        `json:"ms,omitempty"`
	}
	quarantineV1 struct {
		Test     string `json:"test"`
		Name     string `json:"name"`
		Failures int    `json:"failures"`
		Runs     int    `json:"runs"`
		Message  string `json:"message,omitempty"`
	}
	testV1 struct {
		ID       string `json:"id"`
		Name     string `json:"name"`
		File     string `json:"file"`
		Function string `json:"-"`
	}
)
