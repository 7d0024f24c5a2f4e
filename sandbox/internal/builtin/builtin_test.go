package builtin

import (
	"errors"
	"runtime"
	"testing"

	"mutbox/internal/testkit"
)

func TestTheBuiltInSandboxTakesTheFirstWayThatWorks(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it needs Linux")
	}
	denied := Confinement{Name: "walls", try: func(string) error { return errors.New("denied") }}
	allowed := Confinement{Name: "hedges", try: func(string) error { return nil }}
	found, err := Connect(t.Context(), denied, allowed)
	if testkit.Must(t, err); found.Info().ID != "builtinhedges" {
		t.Errorf("got %+v", found.Info())
	}
	_, err = Connect(t.Context(), denied)
	testkit.WantWords(t, err, true, "cannot confine", "no walls (denied)", "--sandbox process")
}
