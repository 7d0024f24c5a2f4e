//go:build linux

package main

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"mutbox/reports"
)

func timed(wall float64, tested int) sample {
	return sample{cost: cost{Wall: wall}, Tested: tested}
}

func TestALeadNeedsAPeerThatGaveVerdictsOrRanForLonger(t *testing.T) {
	for name, test := range map[string]struct {
		peer        samples
		each, whole string
	}{
		"it runs":          {samples{timed(40, 50)}, "8.0×", "4.0×"},
		"it fails":         {samples{timed(1, 0)}, "no peer", "no peer"},
		"it was left out":  {nil, "no peer", "no peer"},
		"it stopped early": {samples{{cost: cost{Wall: 5, Stopped: true}}}, "no peer", "no peer"},
		"it stopped late":  {samples{{cost: cost{Wall: 15, Stopped: true}}}, "no peer", "1.5×"},
	} {
		c := comparison{samples: map[string]samples{inDocker: {timed(30, 100), timed(10, 100), timed(9, 100)}, mutmut: test.peer}}
		if each, whole := times(c.lead(mutmut, perMutant, true)), times(c.lead(mutmut, wall, false)); each != test.each || whole != test.whole {
			t.Errorf("%s: the leads are %v and %v, want %v and %v", name, each, whole, test.each, test.whole)
		}
	}
	if mean := geometricMean([]float64{2, math.NaN(), 8}); math.Abs(mean-4) > 1e-9 {
		t.Errorf("the geometric mean is %v, want 4", mean)
	}
}

func TestOnlyMutantsThatRanTestsAreCounted(t *testing.T) {
	var theirs sample
	results := `{"exit_code_by_key": {"a": 1, "b": 0, "c": 33, "d": null}}`
	err := theirs.readMutmut(fstest.MapFS{"mutants/src/a.py.meta": {Data: []byte(results)}})
	if err != nil || theirs.Tested != 2 {
		t.Errorf("mutmut: %+v, %v", theirs, err)
	}

	report := reports.New()
	report.Mutbox = &reports.Run{Phases: map[string]float64{"mutants": 8}}
	report.Files["a.py"] = &reports.File{Mutants: []reports.Mutant{
		{ID: "a", Status: reports.Killed, Duration: 10},
		{ID: "b", Status: reports.Survived, Duration: 30},
		{ID: "c", Status: reports.NoCoverage},
	}}
	var ours sample
	if ours.readMutbox(report); ours.Tested != 2 || ours.Verdicts["c"] != reports.NoCoverage {
		t.Errorf("mutbox: %+v", ours)
	}
}

func TestVerdictsDifferIfTheyCountDifferentlyInAnyRound(t *testing.T) {
	type verdicts = map[string]reports.Status
	ours := sample{Verdicts: verdicts{"a": reports.Killed, "b": reports.Survived, "c": reports.Killed, "d": reports.RuntimeError, "new": reports.Killed}}
	first := sample{Verdicts: verdicts{"a": reports.Timeout, "b": reports.NoCoverage, "c": reports.Killed, "d": reports.Survived, "old": reports.Killed}}
	second := sample{Verdicts: verdicts{"a": reports.Killed, "b": reports.Survived, "c": reports.Survived, "d": reports.Survived, "old": reports.Killed}}
	differing, unshared := comparison{samples: map[string]samples{inDocker: {ours, ours}, earlier: {first, second}}}.differences(earlier)
	want := []string{"c is Killed for mutbox, and Survived for earlier", "d is RuntimeError for mutbox, and Survived for earlier"}
	if !slices.Equal(differing, want) || unshared != 2 {
		t.Errorf("got %q and %d unshared mutants, want %q and 2", differing, unshared, want)
	}
}

func TestTheFirstVerdictIsTheFirstThatTookTests(t *testing.T) {
	watch := verdictWatch{started: time.Now().Add(-time.Minute)}
	_, _ = io.WriteString(&watch, `{"status": "NoCoverage"}`+"\n"+`{"status": "Ignored"}`+"\n"+`{"status": "Kil`)
	if watch.first != 0 {
		t.Errorf("a verdict came after %v, with no test run", watch.first)
	}
	_, _ = io.WriteString(&watch, `led"}`+"\n")
	first := watch.first
	_, _ = io.WriteString(&watch, `{"status": "Survived"}`+"\n")
	if first < time.Minute || watch.first != first {
		t.Errorf("the first verdict came after %v, and then after %v", first, watch.first)
	}
}

func TestOwnCPULeavesOutChildren(t *testing.T) {
	b := bench{dir: t.TempDir()}
	if err := os.Mkdir(filepath.Join(b.dir, "logs"), 0o700); err != nil {
		t.Fatal(err)
	}
	const work = "i=0; while [ $i -lt 200000 ]; do i=$((i+1)); done"
	itself, err := b.measure(t.Context(), checkout{root: b.dir}, launch{}, "sh", "-c", work)
	child, childErr := b.measure(t.Context(), checkout{root: b.dir}, launch{}, "sh", "-c", "("+work+"); true")
	if err != nil || childErr != nil || child.OwnCPU >= itself.OwnCPU/2 {
		t.Errorf("a shell that works took %v s (%v), and one whose child works %v s (%v)", itself.OwnCPU, err, child.OwnCPU, childErr)
	}
}

func TestASampleIsScaledButForItsStart(t *testing.T) {
	s := timed(10, 100)
	if s.estimateWhole([]byte("  Sampled 250 of 1000 mutants (25.0%)"), 5); s.Wall != 25 || s.Tested != 400 {
		t.Errorf("got %+v", s)
	}
}

func TestTablesAndChartSayWhereAPeerDoesNotRun(t *testing.T) {
	docker, process := timed(10, 100), timed(9, 100)
	docker.FirstVerdict, docker.CPU, docker.OwnCPU = 2.5, 20, 0.8
	docker.Verdicts, process.Verdicts = map[string]reports.Status{"a": reports.Killed}, map[string]reports.Status{"a": reports.Survived}
	all := []comparison{{"shop", pythonPeers, map[string]samples{
		inDocker: {docker}, inProcess: {process}, mutmut: {timed(1, 0)}, irradiate: {timed(40, 100)}, testsAlone: {timed(1, 0)},
	}}}
	var printed strings.Builder
	printComparisons(&printed, all)
	path := filepath.Join(t.TempDir(), "chart.svg")
	if err := writeChart(path, all); err != nil {
		t.Fatal(err)
	}
	chart, _ := os.ReadFile(path)
	for _, want := range []string{
		"| shop | mutmut | 1 | does not run |", "| shop | 4.0× | 4.0× |", "| shop | process | 9.0 | 1 | 0 |",
		"| shop | 2.5 | 0.0 | 1.0 | 4.0 |", `width="110"`, ">does not run<",
	} {
		if text := printed.String() + string(chart); !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}

func TestAContestHasOneRowForEachProject(t *testing.T) {
	plain, switched := timed(10, 100), timed(10, 100)
	switched.Switched, switched.Viable, switched.SwitchedTested, switched.SwitchedWall = 90, 120, 80, 4
	against := func(name string, ours sample) comparison {
		return comparison{name, []string{"peer"}, map[string]samples{inDocker: {ours}, "peer": {timed(20, 50)}}}
	}
	var printed strings.Builder
	printContest(&printed, []comparison{against("a", switched), against("b", plain)})
	want := "| a | peer | 50 | 400.0 | 100 | 100.0 | 4.0× | 75.0% | 50.0 | 8.0× |\n| b | peer | 50 | 400.0 | 100 | 100.0 | 4.0× | none | |  |\n"
	if !strings.Contains(printed.String(), want) {
		t.Errorf("got:\n%s\nwant:\n%s", &printed, want)
	}
}
