package gate

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mutbox/internal/testkit"
	"mutbox/reports"
)

// sums has eight mutants, each on a line of its own.
const sums = "def f(a):\n" +
	"    g(a + 1)\n    g(a + 2)\n    g(a + 3)\n    g(a + 4)\n    g(a + 5)\n    g(a + 6)\n    g(a + 7)\n    g(a + 8)\n"

// judged returns a report on the first mutants of sums, one for each status.
func judged(t *testing.T, statuses ...reports.Status) *reports.Report {
	t.Helper()
	report := survivorsIn(t, sums)
	file := report.Files["a.py"]
	file.Mutants = file.Mutants[:len(statuses)]
	for i, status := range statuses {
		file.Mutants[i].Status = status
	}
	return report
}

func randomlyJudged(t *testing.T, random *rand.Rand) *reports.Report {
	t.Helper()
	choices := []reports.Status{reports.Killed, reports.Timeout, reports.Survived, reports.NoCoverage, reports.CompileError, reports.Ignored}
	statuses := []reports.Status{reports.Killed} // so that there is a score
	for range 7 {
		statuses = append(statuses, choices[random.IntN(len(choices))])
	}
	return judged(t, statuses...)
}

func TestFailUnderComparesTheExactScore(t *testing.T) {
	report := judged(t, reports.Killed, reports.Timeout, reports.NoCoverage, reports.CompileError, reports.Ignored)
	for least, want := range map[float64]string{66.66: "66.66% reaches 66.66%", 66.67: "66.66% is below 66.67%"} {
		got, err := Judge(Rules{FailUnder: &least}, nil, Evidence{Report: report})
		testkit.Must(t, err)
		if !strings.HasSuffix(got[0].Message, want) || got[0].Breached != strings.Contains(want, "below") {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}

func TestStoredResultsPassOnlyWhileTheSourceIsTheSame(t *testing.T) {
	for source, stands := range map[string]bool{sums: true, strings.ReplaceAll(sums, "\n", "\r\n"): true, sums + "x = 1\n": false} {
		evidence := Evidence{Report: judged(t, reports.Killed), Origin: Standing, Root: testkit.Plant(t, "", map[string]string{"a.py": source})}
		if _, err := Judge(Rules{FailOnUndetected: true}, nil, evidence); (err == nil) != stands {
			t.Errorf("with the source %q: %v", source, err)
		}
	}
}

func TestAChangeWithNoMutantsPasses(t *testing.T) {
	report := judged(t)
	report.Mutbox.Scope.Diff = "main"
	got, err := Judge(Rules{FailUnder: new(100.0), FailOnUndetected: true}, nil, Evidence{Report: report})
	if err != nil || len(got) != 2 || !(Answer{Judgement: got}).Passed() {
		t.Errorf("got %+v, %v", got, err)
	}
}

func idsOf(mutants []reports.Located) (ids []string) {
	for _, mutant := range mutants {
		ids = append(ids, mutant.ID)
	}
	return ids
}

// A list is made from one run and judges another, in which any mutant may have a new status.
func TestAListExcusesOnlyItsOwnMutantsAndPruningMendsIt(t *testing.T) {
	root := t.TempDir()
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 1))
		first, second := randomlyJudged(t, random), randomlyJudged(t, random)
		list := accepting(t, &List{Root: root}, first, first.Undetected()...)
		accepted, undetected := idsOf(first.Undetected()), idsOf(second.Undetected())
		without := func(ids, others []string) []string {
			return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return slices.Contains(others, id) })
		}
		wantNew, wantStale := without(undetected, accepted), len(without(accepted, undetected))

		got, err := Judge(Rules{}, list, Evidence{Report: second})
		if !slices.Equal(idsOf(got[0].Mutants), wantNew) || got[0].Breached != (len(wantNew) > 0) || (err != nil) != (wantStale > 0) {
			t.Fatalf("seed %d: got %+v and %v, want %v as new and %d stale entries", seed, got, err, wantNew, wantStale)
		}
		added, dropped, err := list.Update(second, Change{Add: second.Undetected(), Prune: true})
		if err != nil || added != len(wantNew) || dropped != wantStale {
			t.Fatalf("seed %d: added %d and dropped %d (%v), want %d and %d", seed, added, dropped, err, len(wantNew), wantStale)
		}
		if got, err = Judge(Rules{}, list, Evidence{Report: second}); err != nil || got[0].Breached {
			t.Fatalf("seed %d: the updated list gave %+v, %v", seed, got, err)
		}
	}
}

func TestAMissingMutantIsStaleOnlyIfTheRunWouldHaveShownIt(t *testing.T) {
	before := judged(t, reports.Killed, reports.Survived)
	list := accepting(t, &List{Root: t.TempDir()}, before, before.Undetected()...)
	for _, test := range []struct {
		scope reports.Scope
		stale bool
	}{
		{reports.Scope{}, true},
		{reports.Scope{Operators: []string{"arithmetic"}}, true},
		{reports.Scope{Operators: []string{"boundary"}}, false},
		{reports.Scope{Diff: "main"}, false},
		{reports.Scope{Functions: []string{"other"}}, false},
	} {
		now := survivorsIn(t, "def other(b):\n    return b * 9\n")
		now.Mutbox.Scope = test.scope
		if _, err := Judge(Rules{}, list, Evidence{Report: now}); (err != nil) != test.stale {
			t.Errorf("with the scope %+v: %v", test.scope, err)
		}
	}
}

func TestAListIsWrittenTheSameInAnyOrder(t *testing.T) {
	report := survivorsIn(t, sums)
	list := accepting(t, &List{Root: t.TempDir()}, report, report.All()...)
	var want bytes.Buffer
	testkit.Must(t, list.Write(&want))
	for seed := range uint64(10) {
		rand.New(rand.NewPCG(seed, 2)).Shuffle(len(list.Entries), func(i, j int) { list.Entries[i], list.Entries[j] = list.Entries[j], list.Entries[i] })
		var got bytes.Buffer
		if err := list.Write(&got); err != nil || got.String() != want.String() {
			t.Fatalf("seed %d: got %s (%v), want %s", seed, &got, err, &want)
		}
	}
}
