package cache

import (
	"archive/tar"
	"encoding/json"
	"io"
	"maps"
	"math/big"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"mutbox/internal/model"
	"mutbox/mutators"
	"mutbox/reports"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func mutantsWith(ids ...string) (mutants []*model.Mutant) {
	for _, id := range ids {
		mutants = append(mutants, &model.Mutant{Mutant: mutators.Mutant{ID: id}})
	}
	return mutants
}

// decoded returns a file's JSON without the help of the format's types.
func decoded(t *testing.T, path string) (document any) {
	t.Helper()
	packed, err := os.ReadFile(path)
	must(t, err)
	text, err := zstd.DecodeTo(nil, packed)
	must(t, err)
	must(t, json.Unmarshal(text, &document))
	return document
}

// The fixture is the entry of a real run by an earlier release.
func TestAnEntryOfVersion1OpensWhole(t *testing.T) {
	state := State{Frame: "1978dc2779713490c9d5b9ba69382eaa", Whole: "a0ef28725f1d03c0bed21dd18d4d8b57"}
	folder := At(t.TempDir(), "")
	must(t, os.CopyFS(folder.Path, os.DirFS("testdata")))
	old, _, err := folder.Find(state)
	must(t, err)
	records, complete := old.Records(mutantsWith(slices.Sorted(maps.Keys(old.Verdicts))...))
	if !complete || len(records) != 9 || records[8].Quarantined.Name != "tests/test_calc.py::test_broken" {
		t.Fatalf("got %+v", records)
	}
	if kill, _ := old.verdict("8bf1878c7da9"); kill.Status != reports.Killed || kill.Killer != "41b874e03c57" || !kill.Cached || kill.Called == nil {
		t.Errorf("got %+v", kill)
	}

	rebuilt := newEntry(State{Functions: old.Functions})
	rebuilt.Notices = old.Notices
	rebuilt.Update(old.Baseline(), records)
	must(t, folder.Save(state, rebuilt))
	got, want := decoded(t, filepath.Join(folder.Path, state.fileName())), decoded(t, filepath.Join("testdata", state.fileName()))
	if !reflect.DeepEqual(got, want) {
		t.Errorf("by way of the model it became\n%v\nfrom\n%v", got, want)
	}
}

func TestAnEntryDropsOpenVerdictsAndTheKillsOfAQuarantinedTest(t *testing.T) {
	entry := newEntry(State{})
	entry.Update(model.Baseline{}, []model.Record{
		{Mutant: "a", Verdict: model.Verdict{Status: reports.Killed, Killer: "flaky"}},
		{Mutant: "b", Verdict: model.Verdict{Status: reports.Killed, Killer: "steady"}},
		{Mutant: "c", Verdict: model.Verdict{Status: reports.Survived}},
	})
	entry.Update(model.Baseline{}, []model.Record{
		{Quarantined: &model.Quarantine{Test: "flaky"}}, {Mutant: "c", Verdict: model.Verdict{Status: reports.Pending}},
	})
	if got := slices.Sorted(maps.Keys(entry.Verdicts)); !slices.Equal(got, []string{"b"}) {
		t.Errorf("it keeps %v", got)
	}
}

func TestAVerdictIsOfferedWhileTheFunctionsThatRanStay(t *testing.T) {
	f, g := Function{Name: "f", Digest: "1"}, Function{Name: "g", Digest: "1"}
	ran := func(id string, called *big.Int) model.Record {
		return model.Record{Mutant: id, Verdict: model.Verdict{Status: reports.Killed, Called: called}}
	}
	entry := newEntry(State{Functions: []Function{f, g}})
	entry.Update(model.Baseline{}, []model.Record{ran("f", big.NewInt(0b01)), ran("both", big.NewInt(0b11)), ran("unknown", nil)})
	g.Digest = "2"
	offered := map[string]model.Verdict{}
	entry.Offer(State{Functions: []Function{{Name: "added"}, f, g}}, mutantsWith("f", "both", "unknown"), offered)
	if len(offered) != 1 || offered["f"].Called.Int64() != 0b10 {
		t.Errorf("got %+v", offered)
	}
}

func TestAStateFollowsItsFilesAndSurroundings(t *testing.T) {
	describe := func(surroundings, text string) string {
		state, err := Describe(surroundings, func(visit func(*tar.Header, io.Reader) error) error {
			return visit(&tar.Header{Name: "a", Size: int64(len(text))}, strings.NewReader(text))
		}, nil)
		must(t, err)
		return state.fileName()
	}
	if first := describe("s", "x"); first != describe("s", "x") || first == describe("s", "y") || first == describe("t", "x") {
		t.Error("the name should follow the files and the surroundings, and nothing else")
	}
}

func TestUnusableEntriesAreNamedAndOldOnesTrimmed(t *testing.T) {
	folder := At(t.TempDir(), "")
	state := State{Frame: strings.Repeat("a", 32), Whole: strings.Repeat("b", 32)}
	path := filepath.Join(folder.Path, state.fileName())
	refuses := func(want string) {
		t.Helper()
		if entry, _, err := folder.Find(state); entry.Version != formatVersion || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %+v, %v", entry, err)
		}
	}
	must(t, folder.Save(state, &Entry{Version: formatVersion + 1}))
	refuses("from a later mutbox")
	must(t, os.WriteFile(path, []byte("junk"), 0o600))
	refuses("damaged")

	trims := func(want int) {
		t.Helper()
		if count, _, err := folder.Trim(time.Hour, DefaultMaxSize, false); count != want || err != nil {
			t.Errorf("it removed %d, %v", count, err)
		}
	}
	trims(0)
	must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-2*time.Hour)))
	trims(1)
	if left, _ := os.ReadDir(folder.Path); len(left) != 1 || left[0].Name() != ".gitignore" {
		t.Errorf("it left %v", left)
	}
}
