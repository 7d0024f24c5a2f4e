package docker

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"mutbox/images"
	"mutbox/internal/fault"
)

func TestTheEngineSaysWhichPathsItLacks(t *testing.T) {
	e, folder := realEngine(t), t.TempDir()
	if e.isPodman {
		t.Skip("Podman looks for the image first")
	}
	if e.lacks(t.Context(), folder) || !e.lacks(t.Context(), filepath.Join(folder, "absent")) {
		t.Error("the engine's answers do not tell a folder from a missing one")
	}
}

func TestAPathThatOnlyWeHaveIsTheEnginesOwnFiles(t *testing.T) {
	e, ours := &engine{endpoint: &endpoint{}}, t.TempDir()
	for source, isUnseen := range map[string]bool{ours: true, filepath.Join(ours, "gone"): false} {
		err := e.explainUnseen(errors.New("bind source path does not exist: "+source), []images.Mount{{Source: source}})
		if strings.Contains(fault.HintOf(err), "--env build") != isUnseen {
			t.Errorf("%s: got %v (%s)", source, err, fault.HintOf(err))
		}
	}
}
