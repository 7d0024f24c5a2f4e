package cache_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"mutbox/internal/cache"
	"mutbox/internal/model"
	"mutbox/internal/testkit"
)

func newFolder(t *testing.T) cache.Folder { return cache.At(testkit.Plant(t, "", nil), "") }

func entriesIn(folder cache.Folder) []string {
	names, _ := filepath.Glob(filepath.Join(folder.Path, "[^.]*"))
	return names
}

// save stores an entry with one verdict under an option, and returns its file.
func save(t *testing.T, folder cache.Folder, option string) string {
	t.Helper()
	before, r := entriesIn(folder), withOption(option).open(t, folder)
	r.judge("f", model.Killed, "ta", "f")
	r.save()
	return slices.DeleteFunc(entriesIn(folder), func(name string) bool { return slices.Contains(before, name) })[0]
}

func withOption(option string) *project {
	p := newProject()
	p.option = option
	return p
}

func (r *run) knows(function string) bool { return r.Known([]*model.Mutant{mutant(function)}).Complete }

func TestACacheThatLinksOutOfTheProjectIsNotRead(t *testing.T) {
	outside := newFolder(t)
	save(t, outside, "")
	root := testkit.Plant(t, ".mutbox/cache->"+outside.Path, nil)
	if !newProject().open(t, outside).knows("f") || newProject().open(t, cache.At(root, "")).knows("f") {
		t.Error("only the folder itself should have the verdict")
	}
}

// The fixture is the entry of a real run by an earlier release.
func TestAnEntryOfVersion1IsPassedOverAndOthersThatAreUnusableAreNamed(t *testing.T) {
	folder := newFolder(t)
	path := save(t, folder, "")
	fixtures, _ := filepath.Glob("testdata/*.zst")
	old, err := os.ReadFile(fixtures[0])
	testkit.Must(t, err)
	for content, want := range map[string]string{
		string(old): "<nil>", "junk": "damaged", string(zstd.EncodeTo(nil, []byte(`{"version": 99}`))): "from a later mutbox",
	} {
		testkit.Must(t, os.WriteFile(path, []byte(content), 0o600))
		if r := newProject().open(t, folder); r.knows("f") || !strings.Contains(fmt.Sprint(r.Unusable), want) {
			t.Errorf("got %v, want %s", r.Unusable, want)
		}
	}
}

func TestAnEntryDropsOpenVerdictsAndTheKillsOfAQuarantinedTest(t *testing.T) {
	folder := newFolder(t)
	r := newProject().open(t, folder)
	r.judge("f", model.Killed, "ta")
	r.judge("g", model.Killed, "tb")
	r.judge("h", model.Survived, "tb")
	r.save()
	r = newProject().open(t, folder)
	r.records = []model.Record{{Quarantined: &model.Quarantine{Test: "ta"}}, {Mutant: "h", Verdict: model.Verdict{Status: model.Pending}}}
	r.save()
	if r = newProject().open(t, folder); r.knows("f") || !r.knows("g") || r.knows("h") {
		t.Error("only the steady test's kill should be left")
	}
}

func TestAWholeRunIsFoundBehindManyNarrowOnes(t *testing.T) {
	p, folder := newProject(), newFolder(t)
	r := p.open(t, folder)
	for number := range 300 {
		r.judge(fmt.Sprint("f", number*number), model.Killed, "ta")
	}
	r.save()
	testkit.Must(t, os.Chtimes(entriesIn(folder)[0], time.Time{}, time.Now().Add(-time.Hour)))
	for round := range 5 {
		p.files["test_c.py"] = fmt.Sprintf("tc=%d\n", round)
		p.open(t, folder).save()
	}
	if kept := p.open(t, folder).keep("f4"); kept != "f4|tc" {
		t.Errorf("got %q", kept)
	}
}

func TestTrimmingRemovesTheEntriesUsedLongestAgo(t *testing.T) {
	folder := newFolder(t)
	used, newer, older := save(t, folder, "a"), save(t, folder, "b"), save(t, folder, "c")
	foreign := filepath.Join(folder.Path, "notes.txt")
	testkit.Must(t, os.WriteFile(foreign, nil, 0o600))
	for name, age := range map[string]time.Duration{newer: time.Hour, older: 3 * time.Hour, used: 9 * time.Hour, foreign: 9 * time.Hour} {
		testkit.Must(t, os.Chtimes(name, time.Time{}, time.Now().Add(-age)))
	}
	withOption("a").open(t, folder)
	trim := func(maxSize int64, dryRun bool, want ...string) {
		t.Helper()
		count, _, err := folder.Trim(2*time.Hour, maxSize, dryRun)
		if err != nil || count != 1 {
			t.Errorf("trimmed %d entries (%v), want 1", count, err)
		}
		testkit.WantNames(t, entriesIn(folder), strings.Join(want, " "))
	}
	trim(cache.DefaultMaxSize, true, used, newer, older, foreign)
	trim(cache.DefaultMaxSize, false, used, newer, foreign)
	info, err := os.Stat(used)
	testkit.Must(t, err)
	trim(info.Size(), false, used, foreign)
}
