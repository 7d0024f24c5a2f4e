package layout

import (
	"maps"
	"os"
	"slices"
	"testing"

	"mutbox/images"
	"mutbox/internal/testkit"
)

func TestMountsBelowABindAreHiddenUnlessTheyAreBoundThemselves(t *testing.T) {
	usr, other := t.TempDir(), t.TempDir()
	testkit.PlantFiles(t, usr, map[string]string{"lib/wsl/drivers/inner/a": "", "sbin/init": "", "local/a": "", "share/deep/tool/a": ""})
	l := &Layout{Root: "/app", Tmpfs: map[string]string{}, Binds: map[string]images.Mount{
		"/usr": {Source: usr}, "/usr/local": {Source: usr + "/local"}, "/usr/share/deep/tool": {Source: usr + "/share/deep/tool"}, "/other": {Source: other},
	}}
	points := []string{"/", usr, other, usr + "/lib/wsl/drivers/inner", usr + "/lib/wsl/drivers", usr + "/sbin/init", usr + "/local", usr + "/share", usr + "/gone"}
	if recursive := l.coverPoints(points, 1); !slices.Equal(recursive, []string{"/usr"}) {
		t.Errorf("the recursive binds are %q", recursive)
	}
	if covers := slices.Sorted(maps.Keys(l.Tmpfs)); !slices.Equal(covers, []string{"/usr/lib/wsl/drivers", "/usr/share"}) {
		t.Errorf("the covers are %q", covers)
	}
	if l.Binds["/usr/sbin/init"].Source != os.DevNull || l.Binds["/usr/local"].Source != usr+"/local" {
		t.Errorf("the binds are %v", l.Binds)
	}
}
