package reports

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func gapsOf(r *Report) []Gap { return NewDescriber(r).Gaps(r.Undetected()) }

func leadsOf(r *Report) (ids string) {
	for _, gap := range gapsOf(r) {
		ids += gap.Mutants[0].ID
	}
	return ids
}

func twoSums() *Report {
	return judged("def f(a):\n    return a + 1\ndef g(a):\n    return a < 7\n",
		"f :: Survived :: arithmetic :: + :: -", "g :: Survived :: boundary :: < :: <=", "g :: Survived :: number :: 7 :: 8")
}

func TestAGapWithAnExampleComesFirstAndIsLedByThatMutant(t *testing.T) {
	r := twoSums()
	if got := leadsOf(r); got != "01" {
		t.Fatalf("with no example, the leads are %s", got)
	}
	r.AddExamples(map[string]string{"0": "", "1": "", "2": "assert g(7) is False"}, nil)
	first := gapsOf(r)[0]
	if leadsOf(r) != "20" || first.Example != "assert g(7) is False" || first.Kind != valueGap {
		t.Errorf("the leads are %s, and the first gap is %+v", leadsOf(r), first)
	}
}

func TestAnExampleHidesNoMutantThatAChangeHasLost(t *testing.T) {
	r := twoSums()
	r.Files["shop"].Mutants[1].Mutbox.Lost = "test_g has changed"
	r.AddExamples(map[string]string{"0": "assert f(1) == 2", "2": "assert g(7) is False"}, nil)
	if got := leadsOf(r); got != "10" {
		t.Errorf("the leads are %s", got)
	}
}

func TestExamplesHoldOnlyForTheirSources(t *testing.T) {
	r := twoSums()
	r.AddExamples(map[string]string{"0": "", "2": "assert g(7) is False"}, nil)
	r.Files["shop"].Source += "LIMIT = 2\n"
	if gaps := gapsOf(r); leadsOf(r) != "01" || len(ToTry(gaps)) != 2 {
		t.Errorf("the leads are %s, and %d gaps are to be tried", leadsOf(r), len(ToTry(gaps)))
	}
}

func TestExamplesOutlastAnEditOfATestFileAlone(t *testing.T) {
	for edited, want := range map[string]string{"test_shop.py": "20", "config.py": "01"} {
		r := twoSums()
		r.Mutbox.Inputs, r.TestFiles["test_shop.py"] = &Inputs{Code: map[string]string{"test_shop.py": "1", "config.py": "1"}}, &TestFile{}
		r.AddExamples(map[string]string{"2": "assert g(7) is False"}, nil)
		if r.Mutbox.Inputs.Code[edited] = "2"; leadsOf(r) != want {
			t.Errorf("after an edit of %s, the leads are %s", edited, leadsOf(r))
		}
	}
}

func TestOneExampleLiftsOnlyOneGap(t *testing.T) {
	r := judged("def f(a):\n    return a + 1\ndef g(a):\n    return a * 2\ndef h(a):\n    return a < 7\n",
		"f :: Survived :: arithmetic :: + :: -", "g :: Survived :: arithmetic :: * :: /", "h :: Survived :: boundary :: < :: <=")
	r.AddExamples(map[string]string{"0": "assert all_of(1)", "1": "assert all_of(1)", "2": "assert h(7) is False"}, nil)
	if got := leadsOf(r); got != "021" {
		t.Errorf("the leads are %s", got)
	}
}

func TestAPublicFunctionThatNoTestCallsKeepsUpWithExamples(t *testing.T) {
	for name, want := range map[string]string{"refund": "1", "_refund": "0"} {
		r := judged("def f(a):\n    return a < 7\ndef "+name+"(a):\n    return a * 2 - 3\n", "f :: Survived :: number :: 7 :: 8",
			name+" :: NoCoverage :: arithmetic :: * :: /", name+" :: NoCoverage :: number :: 2 :: 4", name+" :: NoCoverage :: number :: 3 :: 4")
		r.AddExamples(map[string]string{"0": "assert f(7) is False", "1": ""}, nil)
		if got := leadsOf(r); got[:1] != want {
			t.Errorf("with %s, the leads are %s", name, got)
		}
	}
}

func TestASurvivorThatManyCallsCannotTellApartComesLater(t *testing.T) {
	for _, c := range []struct {
		status string
		calls  int
		want   string
	}{{"Survived", manyCalls, "21"}, {"Survived", manyCalls - 1, "12"}, {"NoCoverage", manyCalls, "12"}} {
		r := judged("def f(a):\n    if a > 5:\n        return a + 1\ndef g(a):\n    return a * 2\n",
			"f :: Killed :: number :: 5 :: 6", "f :: "+c.status+" :: arithmetic :: + :: -", "g :: Survived :: arithmetic :: * :: /")
		r.AddExamples(map[string]string{"1": ""}, map[string]int{"1": c.calls})
		// A later search keeps what the first has counted.
		r.AddExamples(map[string]string{"2": ""}, nil)
		if got := leadsOf(r); got != c.want {
			t.Errorf("after %d calls of a mutant that is %s, the leads are %s", c.calls, c.status, got)
		}
	}
}

func TestOneSearchIsEnoughWhateverItFinds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var source strings.Builder
		var rows []string
		for i := range rapid.IntRange(1, 3*triedGaps).Draw(t, "functions") {
			fmt.Fprintf(&source, "def f%d(a):\n    return a + %d.5\n", i, 100+i)
			rows = append(rows, fmt.Sprintf("f%d :: Survived :: %s :: %d.5 :: 0", i, rapid.SampledFrom([]string{"number", "assignment"}).Draw(t, "operator"), 100+i))
		}
		r, found := judged(source.String(), rows...), map[string]string{}
		allShare := rapid.Bool().Draw(t, "all share one")
		for _, m := range slices.Concat(ToTry(gapsOf(r))...) {
			found[m.ID] = rapid.SampledFrom([]string{"", "assert shared()", "assert own(" + m.ID + ")"}).Draw(t, "example")
			if allShare {
				found[m.ID] = "assert shared()"
			}
		}
		if r.AddExamples(found, nil); len(found) != min(len(rows), triedGaps) || len(ToTry(gapsOf(r))) > 0 {
			t.Fatalf("%d were tried, and %d are still to be", len(found), len(ToTry(gapsOf(r))))
		}
	})
}

func TestAnExampleStaysText(t *testing.T) {
	r := twoSums()
	r.AddExamples(map[string]string{"0": "with pytest.raises(E):\n    f('\x1b[2J')"}, nil)
	lines := strings.Split(printed(Terminal{}, func(t Terminal) { t.Gaps(r, gapsOf(r)) }), "\n")
	at := slices.Index(lines, "  for example: with pytest.raises(E):")
	if at < 0 || !strings.HasPrefix(lines[at+1], strings.Repeat(" ", 19)+"f('") || strings.Contains(lines[at+1], "\x1b") {
		t.Errorf("%q", lines)
	}
}
