package cache

import (
	"mutbox/internal/model"
	"mutbox/internal/store"
)

// formatVersion is the version of an entry's file. One of an earlier version is passed over in silence.
const formatVersion = 2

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
	ID     string       `json:"id"`
	Name   string       `json:"name"`
	File   string       `json:"file"`
	Status model.Status `json:"status,omitempty"`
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
