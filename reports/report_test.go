package reports

import (
	"flag"
	"os"
	"strings"
	"testing"

	"mutbox/internal/fault"
)

// TestMain fixes the seed of the property tests; -rapid.seed on the command line still wins.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestFinish(t *testing.T) {
	for _, c := range []struct {
		statuses []Status
		score    float64 // negative for none
		complete bool
	}{
		{nil, -1, true},
		{[]Status{Ignored, CompileError}, -1, true},
		{[]Status{Killed, Timeout, Survived, NoCoverage, Ignored, CompileError}, 50, true},
		{[]Status{Survived, RuntimeError}, 0, false},
		{[]Status{Killed, Pending}, 100, false},
	} {
		r := New()
		r.Files["a"] = &File{}
		for _, status := range c.statuses {
			r.Files["a"].Mutants = append(r.Files["a"].Mutants, Mutant{Status: status})
		}
		r.Finish()
		score := -1.0
		if r.Mutbox.Score != nil {
			score = *r.Mutbox.Score
		}
		if score != c.score || r.Mutbox.Complete != c.complete {
			t.Errorf("%v: score %v, complete %v", c.statuses, score, r.Mutbox.Complete)
		}
	}
}

func TestScoreRoundsDown(t *testing.T) {
	expectText(t, Counts{Killed: 9999, Survived: 1}.scoreText(), "score 99.9%")
	expectText(t, Counts{Killed: 29, Survived: 71}.scoreText(), "score 29.0%")
}

func TestFind(t *testing.T) {
	for prefix, want := range map[string]string{"3fa9c": "3fa9c1d2", "3FA9D777": "3fa9d777", "f": "f6000001"} {
		if m, err := shopReport().Find(prefix); err != nil || m.ID != want {
			t.Errorf("%s: found %q, %v", prefix, m.ID, err)
		}
	}
	for prefix, want := range map[string]string{"3fa9": "2 mutants", "zz": "no mutant", "": "no mutant"} {
		if _, err := shopReport().Find(prefix); !fault.IsRefusal(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", prefix, err)
		}
	}
	if m, err := foreignReport(t).Find("1"); err != nil || m.ID != "1" {
		t.Errorf("a whole id must beat a longer one: %q, %v", m.ID, err)
	}
}
