package kernel

import (
	"os"
	"testing"
	"testing/fstest"
)

func TestHeldMemoryLeavesOutCachedFiles(t *testing.T) {
	for membership, files := range map[string]fstest.MapFS{
		"0::/\n": {
			"memory.current": {Data: []byte("9000\n")},
			"memory.stat":    {Data: []byte("anon 300\nfile 8700\nshmem 200\nanon_thp 100\n")},
		},
		"4:memory:/kubepods/a\n": {
			"memory/memory.usage_in_bytes": {Data: []byte("9000\n")},
			"memory/memory.stat":           {Data: []byte("cache 8700\nrss 300\nrss_huge 100\nshmem 200\ntotal_rss 300\n")},
		},
	} {
		mount := t.TempDir()
		if err := os.CopyFS(mount, files); err != nil {
			t.Fatal(err)
		}
		if held := openHeldMemory(mount, membership); !held.Exceeds(499) || held.Exceeds(500) {
			t.Errorf("%q does not hold 500 bytes", membership)
		}
	}
}
