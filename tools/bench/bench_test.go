//go:build linux

package main

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"mutbox/reports"
)

func timed(wall float64, tested int) sample {
	return sample{cost: cost{Wall: wall}, Tested: tested, InFunctions: tested, InFunctionsWall: wall / 2}
}

func TestTheLeadIsOverTheFasterPeerThatGaveVerdicts(t *testing.T) {
	stopped := sample{cost: cost{Wall: 15, Stopped: true}}
	for name, test := range map[string]struct {
		mutmut, irradiate samples
		each, whole       float64
	}{
		"both run":        {samples{timed(40, 50)}, samples{timed(60, 100)}, 6, 4},
		"stopped early":   {samples{timed(40, 50)}, samples{{cost: cost{Wall: 5, Stopped: true}}}, 8, 4},
		"one fails":       {samples{timed(40, 50)}, samples{timed(1, 0)}, 8, 4},
		"one was stopped": {samples{timed(40, 50)}, samples{stopped}, 8, 1.5},
	} {
		c := comparison{peers: pythonPeers, samples: map[string]samples{
			inDocker: {timed(30, 100), timed(10, 100), timed(9, 100)}, mutmut: test.mutmut, irradiate: test.irradiate,
		}}
		if each, whole := c.lead(perMutant, true), c.lead(wall, false); each != test.each || whole != test.whole {
			t.Errorf("%s: the leads are %v and %v, want %v and %v", name, each, whole, test.each, test.whole)
		}
	}
	if mean := geometricMean([]float64{2, math.NaN(), 8}); math.Abs(mean-4) > 1e-9 {
		t.Errorf("the geometric mean is %v, want 4", mean)
	}
}

func TestOnlyMutantsThatRanTestsAreCounted(t *testing.T) {
	var theirs sample
	results := `{"exit_code_by_key": {"a": 1, "b": 0, "c": 33, "d": null}, "durations_by_key": {"a": 1, "b": 3, "c": 9}}`
	err := theirs.readMutmut(fstest.MapFS{"mutants/src/a.py.meta": {Data: []byte(results)}}, 2)
	if err != nil || theirs.Tested != 2 || theirs.InFunctionsWall != 2 {
		t.Errorf("mutmut: %+v, %v", theirs, err)
	}
	untimed := sample{InFunctions: 30}
	if untimed.timeByRate([]byte("30/30\n7.50 mutations/second\n")); untimed.InFunctionsWall != 4 {
		t.Errorf("mutmut's fork server: %+v", untimed)
	}

	report := reports.New()
	report.Mutbox = &reports.Run{Phases: map[string]float64{"baseline": 2, "mutants": 8, "verification": 5}}
	report.Files["a.py"] = &reports.File{Mutants: []reports.Mutant{
		{ID: "a", Status: reports.Killed, Duration: 10},
		{ID: "b", Status: reports.Survived, Duration: 30, Static: true},
		{ID: "c", Status: reports.NoCoverage},
	}}
	var ours sample
	if ours.readMutbox(report); ours.Tested != 2 || ours.InFunctions != 1 || ours.InFunctionsWall != 2 || ours.Start != 2 {
		t.Errorf("mutbox: %+v", ours)
	}
}

func TestASampleIsScaledButForItsStart(t *testing.T) {
	s := timed(10, 100)
	if s.estimateWhole([]byte("  Sampled 250 of 1000 mutants (25.0%)")); s.Wall != 25 || s.Tested != 400 || perFunctionMutant(s) != 50 {
		t.Errorf("got %+v", s)
	}
}

func TestTablesAndChartSayWhereAPeerDoesNotRun(t *testing.T) {
	docker, process := timed(10, 100), timed(9, 100)
	docker.Detected, process.Detected = map[string]bool{"a": true, "b": true}, map[string]bool{"a": true}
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
	for _, want := range []string{"| shop | mutmut | 1 | does not run |", "| shop | 4.0× | 4.0× | 4.0× |", "| shop | 10.0 | 9.0 | 1 |", `width="110"`, ">does not run<"} {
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
