package store

import (
	"encoding/json"

	"mutbox/internal/model"
	"mutbox/reports"
)

// A Record is what one line of the journal says: a finding, and the suite that it belongs to.
type Record struct {
	Suite string
	model.Record
}

// These types are version 1 of the journal's format, so their JSON keys must not change. They convert directly to
// and from the model's types. A change there stops this file from compiling until the format has been considered.
type (
	recordV1 struct {
		Suite       string        `json:"stack"`
		Mutant      string        `json:"mutant,omitempty"`
		Verdict     VerdictV1     `json:"verdict,omitzero"`
		Quarantined *QuarantineV1 `json:"aside,omitempty"`
	}
	// VerdictV1 and QuarantineV1 are part of the cache's format too.
	VerdictV1 struct {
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
		Basis        string         `json:"basis,omitempty"`
		AtLoad       bool           `json:"atLoad,omitempty"`
		CoveredBy    []string       `json:"coveredBy,omitempty"`
		Covering     int            `json:"covering,omitempty"`
		TestsRun     int            `json:"testsRun,omitempty"`
		Milliseconds float64        `json:"ms,omitempty"`
	}
	QuarantineV1 struct {
		Test     string `json:"test"`
		Name     string `json:"name"`
		Failures int    `json:"failures"`
		Runs     int    `json:"runs"`
		Message  string `json:"message,omitempty"`
	}
)

// MarshalJSON writes the record in the journal's format.
func (r Record) MarshalJSON() ([]byte, error) {
	return json.Marshal(recordV1{r.Suite, r.Mutant, VerdictV1(r.Verdict), (*QuarantineV1)(r.Quarantined)})
}

// UnmarshalJSON reads a record in the journal's format.
func (r *Record) UnmarshalJSON(text []byte) error {
	var line recordV1
	err := json.Unmarshal(text, &line)
	*r = Record{line.Suite, model.Record{Mutant: line.Mutant, Verdict: model.Verdict(line.Verdict), Quarantined: (*model.Quarantine)(line.Quarantined)}}
	return err
}
