package paths

import (
	"slices"
	"strings"
	"testing"
)

func TestUpwardsEndsAtTheTop(t *testing.T) {
	for dir, want := range map[string]string{"a/b": "a/b a .", ".": ".", "/a/b": "/a/b /a /", "/": "/"} {
		if got := strings.Join(slices.Collect(Upwards(dir)), " "); got != want {
			t.Errorf("%q gives %q, want %q", dir, got, want)
		}
	}
}

func TestBelowLeavesOutFoldersWithALongerName(t *testing.T) {
	const files = "a a-b/x a.py a/b/x a/y a0 ab/x"
	for dir, want := range map[string]string{"a": "a/b/x a/y", "a/b": "a/b/x", "b": "", ".": files} {
		if got := strings.Join(Below(strings.Fields(files), dir), " "); got != want {
			t.Errorf("%q gives %q, want %q", dir, got, want)
		}
	}
}
