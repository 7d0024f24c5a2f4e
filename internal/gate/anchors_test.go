package gate

import (
	"bytes"
	"slices"
	"testing"

	"mutbox/internal/project"
	"mutbox/internal/testkit"
	"mutbox/mutators"
	"mutbox/reports"
)

// Once the first call is wrapped like the second, its `+` takes the ID that the second's had.
const (
	beforeFormatter = "def f(a):\n    g(a + 1)\n    h(\n        a + 1\n    )\n    return a * 2\n"
	afterFormatter  = "def f(a):\n    g(\n        a + 1\n    )\n    h(\n        a + 1\n    )\n    return (\n        a\n        * 2\n    )\n"
)

// survivorsIn returns a report in which the arithmetic mutants of a.py survive.
func survivorsIn(t *testing.T, text string) *reports.Report {
	t.Helper()
	source, _ := mutators.Decode("a.py", []byte(text))
	operators, _ := mutators.Select([]string{"arithmetic"}, nil)
	mutants, err := mutators.Mutate(source, mutators.Options{Operators: operators})
	if err != nil {
		t.Fatal(err)
	}
	report := project.Outline([]project.Target{{Source: source, Mutants: mutants}})
	report.Mutbox = &reports.Run{}
	for i := range mutants {
		report.Files["a.py"].Mutants[i].Status = reports.Survived
	}
	return report
}

// accepting returns the list of some mutants, as it reads after it was written.
func accepting(t *testing.T, list *List, report *reports.Report, mutants ...reports.Located) *List {
	t.Helper()
	var text bytes.Buffer
	read := &List{Root: list.Root}
	if _, _, err := list.Update(report, Change{Add: mutants}); err != nil || list.Write(&text) != nil || read.Parse(text.Bytes()) != nil {
		t.Fatalf("%v: %s", err, &text)
	}
	return read
}

func wantNewLines(t *testing.T, list *List, report *reports.Report, want ...int) {
	t.Helper()
	m, err := list.match(report)
	if err != nil {
		t.Fatal(err)
	}
	var lines []int
	for _, mutant := range m.unaccepted() {
		lines = append(lines, mutant.Location.Start.Line)
	}
	if stale := m.refuseStale(); stale != nil || !slices.Equal(lines, want) {
		t.Errorf("the new mutants are in the lines %v, want %v; stale: %v", lines, want, stale)
	}
}

func TestAnEntryFollowsItsMutantThroughAFormatter(t *testing.T) {
	before, after := survivorsIn(t, beforeFormatter), survivorsIn(t, afterFormatter)
	list := accepting(t, &List{Root: t.TempDir()}, before, before.All()[1:]...)
	wantNewLines(t, list, after, 3)

	// A run of the changed lines lacks the second call, whose entry must not cover the first.
	partial := survivorsIn(t, afterFormatter)
	partial.Mutbox.Scope.Diff = "main"
	partial.Files["a.py"].Mutants = slices.Delete(partial.Files["a.py"].Mutants, 1, 2)
	wantNewLines(t, list, partial, 3)
	wantNewLines(t, accepting(t, list, partial, partial.All()[0]), after)
}

func TestAnEntryWithoutAnAnchorFindsItInTheHistory(t *testing.T) {
	repo, before := testkit.NewRepository(t), survivorsIn(t, beforeFormatter)
	list := accepting(t, &List{Root: repo.Root}, before, before.All()[2])
	list.Entries[0].Anchor = ""
	for _, text := range []string{beforeFormatter, afterFormatter} {
		repo.Write("a.py", text)
		repo.Shell("git add .; git commit -qm edit; git commit -q --allow-empty -m other")
	}
	wantNewLines(t, list, survivorsIn(t, afterFormatter), 3, 6)
}

func TestAnEntryForNoiseIsNotStale(t *testing.T) {
	run := func(text string, noise ...string) *reports.Report {
		source, _ := mutators.Decode("a.py", []byte(text))
		kinds, _ := mutators.SelectNoise(noise)
		mutants, err := mutators.Mutate(source, mutators.Options{Noise: kinds})
		testkit.Must(t, err)
		report := project.Outline([]project.Target{{Source: source, Mutants: mutants}})
		report.Mutbox = &reports.Run{}
		for i, m := range mutants {
			if m.Ignored == "" {
				report.Files["a.py"].Mutants[i].Status = reports.Survived
			}
		}
		return report
	}
	const guard = "if a: raise ValueError('too long')\n"
	const text = guard + "x = len(a)\n"
	before := run(text, "all")
	for name, forget := range map[string]func(*Entry){
		"an anchor":       func(*Entry) {},
		"only an ID":      func(e *Entry) { e.Anchor = "" },
		"only a location": func(e *Entry) { e.Anchor, e.ID = "", "" },
	} {
		t.Run(name, func(t *testing.T) {
			list := accepting(t, &List{Root: t.TempDir()}, before, before.All()...)
			for i := range list.Entries {
				forget(&list.Entries[i])
			}
			wantNewLines(t, list, run(text))
			if _, dropped, err := list.Update(run(guard), Change{Prune: true}); err != nil || dropped != 3 {
				t.Errorf("%d entries go with their code, want 3: %v", dropped, err)
			}
		})
	}
}

func TestTwoEntriesForOneMutantBecomeOne(t *testing.T) {
	before, after := survivorsIn(t, beforeFormatter), survivorsIn(t, afterFormatter)
	list := accepting(t, &List{Root: t.TempDir()}, before, before.All()[2])
	list.Entries = append(list.Entries, accepting(t, &List{Root: list.Root}, after, after.All()[2]).Entries...)
	wantNewLines(t, list, after, 3, 6)
	if entries := accepting(t, list, after).Entries; len(entries) != 1 {
		t.Errorf("got %v", entries)
	}
}
