package standing

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"

	"mutbox/reports"
)

var unchangedProject = Project{Exists: func(string) bool { return true }, Outline: func(string) *reports.File { return nil }}

// runOf makes a narrowed run on the sources with this digest. Each mutant is named "FILE/ID".
func runOf(digest string, scope reports.Scope, verdicts map[string]reports.Status) *reports.Report {
	report := reports.New()
	scope.Narrowed = true
	report.Mutbox.Scope, report.Mutbox.Inputs = scope, &reports.Inputs{Code: map[string]string{"test.py": digest}}
	report.TestFiles["test.py"] = &reports.TestFile{Tests: []reports.Test{{ID: "t", Name: "test_it"}}}
	for id, status := range verdicts {
		if report.Files[id[:1]] == nil {
			report.Files[id[:1]] = &reports.File{}
		}
		mutant := reports.Mutant{ID: id, Status: status}
		if status == reports.Killed {
			mutant.KilledBy = []string{"t"}
		}
		report.Files[id[:1]].Mutants = append(report.Files[id[:1]].Mutants, mutant)
	}
	report.Finish()
	return report
}

func named(name string) reports.Scope { return reports.Scope{Functions: []string{name}} }

func TestEachMutantKeepsItsLatestVerdict(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	statuses := []reports.Status{reports.Killed, reports.Survived, reports.Timeout, reports.Pending}
	for range 200 {
		latest, digestOf := map[string]reports.Status{}, map[string]string{}
		last, digest := reports.New(), "0"
		for step := range 6 {
			if random.IntN(3) == 0 {
				digest = fmt.Sprint(step + 1)
			}
			verdicts := map[string]reports.Status{}
			for range 1 + random.IntN(6) {
				verdicts[fmt.Sprintf("%c/%d", 'a'+random.IntN(3), random.IntN(4))] = statuses[random.IntN(len(statuses))]
			}
			for id, status := range verdicts {
				if status != reports.Pending || latest[id] == "" || latest[id] == reports.Pending {
					latest[id], digestOf[id] = status, digest
				}
			}
			run := runOf(digest, named(fmt.Sprint(step)), verdicts)
			before, _ := json.Marshal([]*reports.Report{last, run})
			next := Update(last, run, unchangedProject)
			if after, _ := json.Marshal([]*reports.Report{last, run}); string(before) != string(after) {
				t.Fatal("Update changed a report that it was given")
			}
			last = next
			if len(last.All()) != len(latest) {
				t.Fatalf("%d mutants stand, want %d", len(last.All()), len(latest))
			}
			for _, m := range last.All() {
				outdated := m.Mutbox != nil && m.Mutbox.Outdated
				if m.Status != latest[m.ID] || outdated != (digestOf[m.ID] != digest) || outdated && last.Mutbox.Outdated == "" {
					t.Fatalf("%s is %s, outdated %v; want %s from the sources %s, now %s", m.ID, m.Status, outdated, latest[m.ID], digestOf[m.ID], digest)
				}
			}
		}
	}
}

func TestWhatIsCarried(t *testing.T) {
	one, two := map[string]reports.Status{"a/1": reports.Killed}, map[string]reports.Status{"b/1": reports.Survived}
	for name, c := range map[string]struct {
		last, run reports.Scope
		mutants   int
		mixed     bool
	}{
		"another scope":       {named("f"), named("g"), 2, true},
		"the same scope":      {named("f"), named("f"), 1, false},
		"a later diff":        {reports.Scope{Diff: "abc"}, reports.Scope{Diff: "def"}, 1, false},
		"one shard, then two": {reports.Scope{Shard: "1/2"}, reports.Scope{Shard: "2/2"}, 1, false},
		"a shard after a run": {named("f"), reports.Scope{Shard: "2/2"}, 2, true},
	} {
		got := Update(runOf("0", c.last, one), runOf("0", c.run, two), unchangedProject)
		if scope := got.Mutbox.Scope; len(got.All()) != c.mutants || scope.Mixed != c.mixed || scope.Shard != c.run.Shard {
			t.Errorf("%s: %d mutants in the scope %+v", name, len(got.All()), scope)
		}
	}
}

func TestATestThatIsSetAsideLosesItsEarlierKills(t *testing.T) {
	run := runOf("0", named("g"), map[string]reports.Status{"b/1": reports.Survived})
	run.Mutbox.FlakyTests = []reports.FlakyTest{{Name: "test_it"}}
	got := Update(runOf("0", named("f"), map[string]reports.Status{"a/1": reports.Killed}), run, unchangedProject)
	if status := got.Files["a"].Mutants[0].Status; status != reports.Pending || got.Mutbox.Complete {
		t.Errorf("the kill is %s", status)
	}
}

func TestCodeThatWasNotJudgedStaysListedUntilARunJudgesIt(t *testing.T) {
	last := runOf("0", named("f"), map[string]reports.Status{"a/1": reports.Killed})
	last.Mutbox.Unjudged = []reports.Unjudged{{File: "b"}, {File: "c"}}
	got := Update(last, runOf("1", named("g"), map[string]reports.Status{"b/1": reports.Killed}), unchangedProject)
	if unjudged := got.Mutbox.Unjudged; len(unjudged) != 1 || unjudged[0].File != "c" {
		t.Errorf("not judged: %v", unjudged)
	}
}

func TestCodeThatWasNotJudgedOutlastsARunOfAllOtherCode(t *testing.T) {
	verdicts := map[string]reports.Status{"a/1": reports.Killed}
	last := runOf("0", reports.Scope{}, verdicts)
	last.Mutbox.Unjudged = []reports.Unjudged{{File: "b"}}
	if got := Update(last, runOf("0", reports.Scope{Paths: []string{"a"}}, verdicts), unchangedProject); len(got.Mutbox.Unjudged) != 1 {
		t.Error("a run of one file has cleared the record of another")
	}
	if got := Update(last, runOf("0", reports.Scope{Filters: []string{"--ignore b"}}, verdicts), unchangedProject); len(got.Mutbox.Unjudged) != 0 {
		t.Error("--ignore has not left the file out")
	}
}

func TestRenewingEveryVerdictLeavesChangedSourcesOutdated(t *testing.T) {
	last := runOf("old", named("f"), map[string]reports.Status{"a1": reports.Survived})
	for digest, want := range map[string]string{"old": "", "new": "test.py"} {
		renewed := Renew(last, runOf(digest, named("g"), map[string]reports.Status{"a1": reports.Killed}), unchangedProject)
		if run := renewed.Mutbox; run.Outdated != want || run.Scope.Functions[0] != "f" || renewed.Counts()[reports.Killed] != 1 {
			t.Errorf("on the %s sources: got %+v", digest, run)
		}
	}
}
