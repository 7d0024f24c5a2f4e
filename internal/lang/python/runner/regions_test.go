package runner

import (
	"slices"
	"strings"
	"testing"

	"mutbox/internal/lang/shim"
	"mutbox/internal/model"
	"mutbox/internal/project"
	"mutbox/internal/testkit"
	"mutbox/mutators"
	"mutbox/pyshim"
)

func TestALineKeepsItsRegionUnlessItsOwnDefinitionIsEdited(t *testing.T) {
	const code = "import os\n\nclass A:\n    @property\n    def f(self):\n        return 1\n\nclass B:\n    def f(self):\n        return 1\n"
	regionAt := func(text string, hit shim.Hit) (name string, offset model.Probe) {
		source, err := mutators.Decode("shop.py", []byte(text))
		testkit.Must(t, err)
		regions := regionsOf([]project.Target{{Source: source}})
		at := slices.IndexFunc(regions, func(r model.Region) bool { return r.First <= hit && hit <= r.Last })
		if at < 0 {
			t.Fatalf("%x is in no region of %q", hit, text)
		}
		return regions[at].Name, hit - regions[at].First
	}
	for _, ending := range []string{"\n", "\r\n"} {
		before := strings.ReplaceAll(code, "\n", ending)
		after := strings.Replace(before, "return 1", "# why"+ending+"        return 1", 1)
		for _, hitAt := range []func(file, line int) shim.Hit{shim.HitAt, pyshim.DefaultsHit, pyshim.LambdaHit} {
			inA, _ := regionAt(before, hitAt(0, 6))
			inB, offset := regionAt(before, hitAt(0, 10))
			edited, _ := regionAt(after, hitAt(0, 7))
			if moved, movedOffset := regionAt(after, hitAt(0, 11)); moved != inB || movedOffset != offset || inA == inB || inA == edited {
				t.Errorf("A.f was %q and is %q; B.f was %q and is %q", inA, edited, inB, moved)
			}
		}
	}
}
