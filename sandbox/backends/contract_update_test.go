package backends

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mutbox/internal/testkit"
	"mutbox/sandbox"
)

func TestAnUpdatedBoxHoldsWhatANewOneWould(t *testing.T) {
	onEachTarget(t, 0, func(t *testing.T, on target) {
		var cfg sandbox.Config
		r := on.rig(t, func(c *sandbox.Config) { c.Derived = []string{"built"}; cfg = *c })
		cache := r.Paths().Cache
		r.prints(shellJob(fmt.Sprintf("mkdir '%s/built' '%[1]s/kept'; echo made", cache)), "made")
		random, box := rand.New(rand.NewPCG(1, 2)), r.Box
		for range 8 {
			// A name is a file in some snapshots, a folder in others, and missing in the rest.
			root, files := t.TempDir(), map[string]string{"always": "1"}
			for _, top := range []string{"a.txt", "pkg", "other"} {
				if name := []string{"", top, top + "/b.txt", top + "/deep/c.txt"}[random.IntN(4)]; name != "" {
					files[name] = fmt.Sprint(random.IntN(2))
				}
			}
			want := ""
			for _, name := range slices.Sorted(maps.Keys(files)) {
				testkit.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
				testkit.Must(t, os.WriteFile(filepath.Join(root, name), []byte(files[name]), 0o644))
				want += "./" + name + ":" + files[name] + "\n"
			}
			var err error
			cfg.Snapshot, err = sandbox.TakeSnapshot(root, slices.Collect(maps.Keys(files)), nil, nil)
			testkit.Must(t, err)
			defer cfg.Snapshot.Close()
			if r.from.Keep(box); !r.from.Update(cfg) || r.from.Reuse(t.Context()) != box {
				t.Fatal("the box is not reused")
			}
			list := shellJob(`find . -type d -empty; find . -type f | LC_ALL=C sort | xargs grep -H .`)
			r.prints(list, strings.TrimSpace(want))
			if random.IntN(4) == 0 {
				late := r
				late.Box, err = r.from.Start(t.Context())
				testkit.Must(t, err)
				late.prints(list, strings.TrimSpace(want))
				testkit.Must(t, late.Close())
			}
		}
		left := string(r.ends(shellJob("ls '"+cache+"'"), sandbox.Exited).Output)
		if strings.Contains(left, "built") || !strings.Contains(left, "kept") {
			t.Errorf("the cache holds %q", left)
		}
		if cfg.Network = "host"; r.from.Update(cfg) {
			t.Error("the sandbox takes an update that changes its network")
		}
	})
}
