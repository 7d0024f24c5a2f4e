package sandbox

import (
	"testing"

	"mutbox/internal/testkit"
	"mutbox/sandbox/internal/wire"
)

func TestAJobPastTheLimitIsNotSent(t *testing.T) {
	// Files travel in base64.
	job := Job{Program: Program{Argv: []string{"true"}}, Files: map[string][]byte{"a": make([]byte, wire.MaxJob/4*3)}}
	_, err := new(Box).Run(t.Context(), job)
	testkit.WantWords(t, err, false, "the limit is 256", "fewer files")
}
