package cache_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mutbox/internal/cache"
	"mutbox/internal/testkit"
)

// save stores an entry with one verdict for some code, and returns its file.
func save(t *testing.T, folder cache.Folder, code string) string {
	t.Helper()
	state := stateOf(t, code)
	testkit.Must(t, folder.Save(state, entryWith(t, state, killedAfter(state, "f"))))
	return filepath.Join(folder.Path, state.Frame+"-"+state.Whole+".json.zst")
}

func newFolder(t *testing.T) cache.Folder { return cache.At(testkit.Plant(t, "", nil), "") }

func TestAStateFindsItsOwnEntryAndThoseWithItsFrame(t *testing.T) {
	folder := newFolder(t)
	for _, code := range []string{"f=1\n", "f=2\n", "import x\nf=1\n"} {
		save(t, folder, code)
	}
	own, related, err := folder.Find(stateOf(t, "f=1\n"))
	testkit.Must(t, err)
	if verdict, found := offer(own, stateOf(t, "f=1\n"), "f"); !found || verdict.Called.Bit(0) != 1 || len(related) != 1 {
		t.Errorf("got %+v and %d related entries", verdict, len(related))
	}
	if own, related, _ = folder.Find(stateOf(t, "f=3\n")); len(own.Verdicts) > 0 || len(related) != 2 {
		t.Errorf("a new state got %+v and %d related entries", own, len(related))
	}
}

func TestACacheThatLinksOutOfTheProjectIsNotRead(t *testing.T) {
	outside := newFolder(t)
	save(t, outside, "f=1\n")
	root := testkit.Plant(t, ".mutbox/cache->"+outside.Path, nil)
	if own, _, _ := cache.At(root, "").Find(stateOf(t, "f=1\n")); len(own.Verdicts) > 0 {
		t.Errorf("got %+v", own)
	}
}

func TestTrimmingRemovesTheEntriesUsedLongestAgo(t *testing.T) {
	folder := newFolder(t)
	used, newer, older := save(t, folder, "a\nf=1\n"), save(t, folder, "b\nf=1\n"), save(t, folder, "c\nf=1\n")
	foreign := filepath.Join(folder.Path, "notes.txt")
	testkit.Must(t, os.WriteFile(foreign, nil, 0o600))
	for name, age := range map[string]time.Duration{newer: time.Hour, older: 3 * time.Hour, used: 9 * time.Hour, foreign: 9 * time.Hour} {
		testkit.Must(t, os.Chtimes(name, time.Time{}, time.Now().Add(-age)))
	}
	_, _, err := folder.Find(stateOf(t, "a\nf=1\n"))
	testkit.Must(t, err)
	trim := func(maxSize int64, dryRun bool, want ...string) {
		t.Helper()
		count, _, err := folder.Trim(2*time.Hour, maxSize, dryRun)
		if err != nil || count != 1 {
			t.Errorf("trimmed %d entries (%v), want 1", count, err)
		}
		left, _ := filepath.Glob(filepath.Join(folder.Path, "[^.]*"))
		testkit.WantNames(t, left, strings.Join(want, " "))
	}
	trim(cache.DefaultMaxSize, true, used, newer, older, foreign)
	trim(cache.DefaultMaxSize, false, used, newer, foreign)
	info, err := os.Stat(used)
	testkit.Must(t, err)
	trim(info.Size(), false, used, foreign)
}
