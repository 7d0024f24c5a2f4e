package ruby

import (
	"slices"
	"testing"

	"mutbox/internal/lang"
	"mutbox/internal/testkit"
)

func TestGemCredentialsStayOut(t *testing.T) {
	root := testkit.Plant(t, "credentials gems/a/a.rb", nil)
	found := &lang.Toolchain{}
	if mountGems(found, root); !slices.Equal(found.Mounts, []string{root + "/gems"}) {
		t.Errorf("mounts %q", found.Mounts)
	}
}
