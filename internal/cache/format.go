package cache

import "mutbox/internal/store"

// formatVersion is the version of an Entry's file. A release reads every earlier one.
const formatVersion = 1

// An Entry has all that is known of one State. It is the file's format too, so its JSON keys must not change.
type Entry struct {
	Version     int                  `json:"version"`
	Runner      string               `json:"runner"`
	Tests       []testV1             `json:"tests"`
	Quarantined []store.QuarantineV1 `json:"asides"`
	Notices     []string             `json:"notices,omitempty"`
	Functions   []Function           `json:"functions"`
	Verdicts    map[string]storedV1  `json:"verdicts"`
}

// storedV1 adds to a verdict the functions that ran for it, if they are known.
type storedV1 struct {
	store.VerdictV1
	// Calls is the byte 1, and then a bit for each of the entry's Functions.
	Calls []byte `json:"calls,omitempty"`
}

// testV1 converts directly to and from the model's type. A change there stops the cache from compiling until its
// format has been considered.
type testV1 struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	File     string `json:"file"`
	Function string `json:"-"`
}
