package cache_test

import (
	"archive/tar"
	"fmt"
	"io"
	"maps"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"mutbox/internal/cache"
	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/internal/testkit"
	"mutbox/reports"
)

type files = map[string]string

// splitLines reads a toy language, in which each line of the form NAME=CODE is a function.
func splitLines(_ string, raw []byte) (rest []byte, units []lang.Unit) {
	for line := range strings.Lines(string(raw)) {
		if name, code, isFunction := strings.Cut(strings.TrimSpace(line), "="); isFunction {
			units = append(units, lang.Unit{Name: name, Code: code})
		} else {
			rest = append(rest, line...)
		}
	}
	return rest, units
}

func describe(t *testing.T, settings string, project files, split lang.Splitter) cache.State {
	t.Helper()
	state, err := cache.Describe(settings, func(visit func(*tar.Header, io.Reader) error) error {
		for _, name := range slices.Sorted(maps.Keys(project)) {
			testkit.Must(t, visit(&tar.Header{Name: name, Size: int64(len(project[name]))}, strings.NewReader(project[name])))
		}
		return nil
	}, split)
	testkit.Must(t, err)
	return state
}

func stateOf(t *testing.T, code string) cache.State {
	t.Helper()
	return describe(t, "", files{"a": code}, splitLines)
}

func TestOnlyAnEditInsideFunctionsKeepsTheFrame(t *testing.T) {
	const code = "import x\nf=1\n"
	before := stateOf(t, code)
	for name, test := range map[string]struct {
		now                  cache.State
		sameWhole, sameFrame bool
	}{
		"nothing":       {stateOf(t, code), true, true},
		"a function":    {stateOf(t, "import x\nf=2\n"), false, true},
		"the top level": {stateOf(t, "import y\nf=1\n"), false, false},
		"the settings":  {describe(t, "other", files{"a": code}, splitLines), false, false},
		"a file's name": {describe(t, "", files{"b": code}, splitLines), false, false},
		"the file list": {describe(t, "", files{"a": code, "b": ""}, splitLines), false, false},
	} {
		if whole, frame := test.now.Whole == before.Whole, test.now.Frame == before.Frame; whole != test.sameWhole || frame != test.sameFrame {
			t.Errorf("after a change of %s, the whole is the same: %v, and the frame: %v", name, whole, frame)
		}
	}
	if describe(t, "", files{"a": "f=1"}, nil).Frame == describe(t, "", files{"a": "f=2"}, nil).Frame {
		t.Error("an edit kept the frame, though the runner cannot tell functions apart")
	}
}

// killedAfter returns a verdict for which these functions ran.
func killedAfter(state cache.State, called ...string) model.Verdict {
	verdict := model.Verdict{Status: reports.Killed, Called: new(big.Int)}
	for _, name := range called {
		verdict.Called.SetBit(verdict.Called, state.Places()[name], 1)
	}
	return verdict
}

// entryWith returns a new entry that holds a verdict for the mutant "m".
func entryWith(t *testing.T, state cache.State, verdict model.Verdict) *cache.Entry {
	t.Helper()
	entry, _, err := cache.At("/no/project", "").Find(state)
	testkit.Must(t, err)
	baseline := model.Baseline{Tests: []model.Test{{Name: "Child::test_a"}}}
	entry.Update(baseline, []model.Record{{Mutant: "m", Verdict: verdict}})
	return entry
}

// offer returns the verdict that an entry gives the mutant "m", which lies in a function.
func offer(entry *cache.Entry, now cache.State, function string) (model.Verdict, bool) {
	mutant, offered := &model.Mutant{}, map[string]model.Verdict{}
	mutant.ID, mutant.Function = "m", function
	entry.Offer(now, []*model.Mutant{mutant}, offered)
	verdict, found := offered["m"]
	return verdict, found
}

func TestAVerdictIsReusedExactlyWhenNothingThatRanHasChanged(t *testing.T) {
	reused := 0
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		var before, after string
		var called []string
		stillHolds := true
		for number := range 12 {
			name, ran := fmt.Sprintf("f%02d", number), random.IntN(4) == 0
			before += name + "=old\n"
			switch random.IntN(10) {
			case 0: // deleted
				stillHolds = stillHolds && !ran
			case 1:
				after, stillHolds = after+name+"=edited\n", stillHolds && !ran
			case 2: // A new function moves the bits of all later ones.
				after += name + "=old\n" + name + "b=new\n"
			default:
				after += name + "=old\n"
			}
			if ran {
				called = append(called, name)
			}
		}
		then, now := stateOf(t, before), stateOf(t, after)
		got, found := offer(entryWith(t, then, killedAfter(then, called...)), now, "")
		if found != stillHolds || found && (!got.Cached || got.Called.Cmp(killedAfter(now, called...).Called) != 0) {
			t.Fatalf("seed %d: got %+v, %v, after %v ran and the code became:\n%s", seed, got, found, called, after)
		}
		if found {
			reused++
		}
	}
	if reused == 0 {
		t.Error("no seed reused a verdict")
	}
}

func TestWhatElseKeepsAVerdictFromBeingReused(t *testing.T) {
	then := stateOf(t, "f=1\ng=1\n")
	for name, test := range map[string]struct {
		verdict        model.Verdict
		function, code string
		want           bool
	}{
		"nothing":                          {killedAfter(then), "f", "f=1\ng=2\n", true},
		"its calls are unknown":            {model.Verdict{Status: reports.Killed}, "f", "f=1\ng=2\n", false},
		"its own function has changed":     {killedAfter(then), "g", "f=1\ng=2\n", false},
		"an outer function has changed":    {killedAfter(then), "g.inner", "f=1\ng=2\n", false},
		"a new method may override a test": {killedAfter(then), "f", "f=1\ng=1\nChild.test_a=1\n", false},
	} {
		now := stateOf(t, test.code)
		now.FunctionOfTest = func(name string) string { return strings.TrimPrefix(name, "Child::") }
		if _, found := offer(entryWith(t, then, test.verdict), now, test.function); found != test.want {
			t.Errorf("%s: reused is %v", name, found)
		}
	}
}
