package sandbox

import (
	"testing"

	"mutbox/internal/testkit"
	"mutbox/sandbox/internal/wire"
)

func TestAJobPastTheLimitIsNotSent(t *testing.T) {
	job := Job{Program: Program{Argv: []string{"true"}}, Files: map[string][]byte{"a": make([]byte, wire.MaxJob)}}
	_, err := new(Box).Run(t.Context(), job)
	testkit.WantWords(t, err, false, "the limit is 256", "fewer files")
}
