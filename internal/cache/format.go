package cache

import (
	"encoding/json"

	"mutbox/internal/model"
	"mutbox/internal/store"
)

// formatVersion is the version of an entry's file. One of an earlier version is passed over in silence.
const formatVersion = 3

// An entry has all that is known of one State. It is the file's format too, so its JSON keys must not change.
type entry struct {
	Version      int               `json:"version"`
	Surroundings map[string]string `json:"surroundings"`
	Files        map[string]file   `json:"files"`
	// Units names the members of every set in the entry.
	Units []string `json:"units"`
	// Common has the units that may matter to every test.
	Common      set                      `json:"common"`
	Runner      string                   `json:"runner"`
	Tests       []storedTest             `json:"tests"`
	Quarantined []store.QuarantineV1     `json:"asides"`
	Notices     []string                 `json:"notices,omitempty"`
	Verdicts    map[string]storedVerdict `json:"verdicts"`
	// Baseline is a storedBaseline. A run needs only one entry's, so it is not decoded with the rest.
	Baseline json.RawMessage `json:"baseline,omitempty"`
}

// A file is a file, a folder or a symlink of the snapshot.
type file struct {
	// Digest covers all of it. Frame leaves out the units, and is empty if nothing else is left.
	Digest string `json:"digest"`
	Frame  string `json:"frame,omitempty"`
	// Units has a digest for each of its units, by the names of entry.Units.
	Units map[string]string `json:"units,omitempty"`
	// Read says that some verdict may depend on what it holds.
	Read bool `json:"read,omitempty"`
}

type storedTest struct {
	ID       string       `json:"id"`
	Name     string       `json:"name"`
	File     string       `json:"file"`
	Function string       `json:"function,omitempty"`
	Status   model.Status `json:"status,omitempty"`
	// Calls has the units that it runs with no mutant. Ever adds those that it has run with any mutant that it let pass.
	Calls set `json:"calls,omitempty"`
	Ever  set `json:"ever,omitempty"`
}

type storedVerdict struct {
	store.VerdictV1
	// Uses has the units that the verdict rests on. For a survivor, storedTest.Ever has further ones.
	Uses set `json:"uses,omitempty"`
	// Exact says that what it rests on is unknown, so it holds only in the entry's own state.
	Exact bool `json:"exact,omitempty"`
}

// A storedBaseline is a model.KeptBaseline whose probes are named by their regions.
type storedBaseline struct {
	// Machine is a digest of the one that took the times.
	Machine string          `json:"machine"`
	Load    storedTime      `json:"load"`
	Built   storedTime      `json:"built,omitzero"`
	Scopes  []string        `json:"scopes"`
	Regions []region        `json:"regions"`
	Shared  packedProbes    `json:"shared,omitempty"`
	Reorder bool            `json:"reorder,omitempty"`
	Notes   json.RawMessage `json:"notes,omitempty"`
	// Tests has one for each of entry.Tests.
	Tests []storedTrace `json:"tests"`
}

// A region has the digest of its name, and the index of its scope.
type region struct {
	Name  string `json:"n"`
	Scope int    `json:"s"`
}

// A storedTime is CPU time and wall time.
type storedTime [2]model.Duration

type storedTrace struct {
	Message   string         `json:"message,omitempty"`
	Time      storedTime     `json:"time,omitzero"`
	Setup     storedTime     `json:"setup,omitzero"`
	Probes    packedProbes   `json:"probes,omitempty"`
	Teardown  packedProbes   `json:"teardown,omitempty"`
	State     []string       `json:"state,omitempty"`
	Written   []string       `json:"written,omitempty"`
	Undone    []string       `json:"undone,omitempty"`
	Assigned  []string       `json:"assigned,omitempty"`
	Left      []string       `json:"left,omitempty"`
	Passes    int            `json:"passes,omitempty"`
	Loads     int            `json:"loads,omitempty"`
	Failures  int            `json:"failures,omitempty"`
	Pinned    bool           `json:"pinned,omitempty"`
	Dependent bool           `json:"dependent,omitempty"`
	Stale     bool           `json:"stale,omitempty"`
	Program   *storedProgram `json:"program,omitempty"`
}

type storedProgram struct {
	Load  packedProbes `json:"load,omitempty"`
	Start storedTime   `json:"start"`
	Whole storedTime   `json:"whole"`
}
