package images

import (
	"slices"
	"testing"
)

func TestAnImageNamesItsOwnSetup(t *testing.T) {
	recipe := Recipe{Env: []string{"A=1"}, Setup: []string{"sh", SetupPath, "it's a folder", "$HOME"}}
	if env, setup := CutSetup(recipe.WithSetupInImage().Env); !slices.Equal(env, recipe.Env) || !slices.Equal(setup, recipe.Setup) {
		t.Errorf("got %q and %q", env, setup)
	}
	if _, setup := CutSetup(Recipe{}.WithSetupInImage().Env); setup != nil {
		t.Errorf("with no setup: %q", setup)
	}
}
