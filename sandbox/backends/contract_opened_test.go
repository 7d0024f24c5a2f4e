package backends

import (
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"mutbox/sandbox"
)

func (r rig) hasOpened(want string) {
	r.t.Helper()
	opened := r.from.Opened()
	if opened.Incomplete && runtime.GOOS == "darwin" {
		return
	}
	if got := strings.Join(slices.Sorted(maps.Keys(opened.Names)), " "); got != want || opened.Incomplete {
		r.t.Errorf("the jobs have opened %q (incomplete: %v), want %q", got, opened.Incomplete, want)
	}
}

func TestASandboxKnowsWhatItsJobsHaveOpened(t *testing.T) {
	inEachRig(t, func(t *testing.T, r rig) {
		// Putting the copy back opens files too, which must not count.
		r.ends(shellJob("test -f a.txt && echo new > pkg/new.txt && chmod 700 pkg"), sandbox.Exited)
		r.hasOpened("pkg")
		r.ends(r.warm("open('pkg/b.txt').close()", "pass"), sandbox.Exited)
		r.hasOpened("pkg pkg/b.txt")
		r.ends(shellJob("ls pkg/deep; mv a.txt $HOME"), sandbox.Exited)
		r.hasOpened("a.txt pkg pkg/b.txt pkg/deep")
	})
}
