package shim

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"mutbox/internal/model"
	"mutbox/internal/testkit"
	"mutbox/sandbox"
)

var sampleReport = fmt.Sprintf(`runner "pytest 9"
test {"id":"a","name":"t.py::one","file":"t.py","function":"t.py::one"}
load [%d,%d,%d,%d]
start a
fail {"test":"a","message":"assert é"}
end a failed 1 2 3 4
start b
`, HitAt(1, 7), HitAt(2, runPastTheHook), HitAt(3, readAsText), switchLost)

func TestParseReadsARunThatWasCutShort(t *testing.T) {
	report, err := Parse([]byte(sampleReport))
	testkit.Must(t, err)
	const µs = time.Microsecond
	want := &Report{
		Runner: "pytest 9", Tests: []model.Test{{ID: "a", Name: "t.py::one", File: "t.py", Function: "t.py::one"}},
		Results:  []model.Result{{Test: "a", Status: "failed", Time: sandbox.Budget{CPU: µs, Wall: 2 * µs}, Setup: sandbox.Budget{CPU: 3 * µs, Wall: 4 * µs}}},
		Failures: []Note{{Test: "a", Message: "assert é"}}, Running: "b", Processes: 1, listing: true, Reached: map[string][]int{},
		Load: []Hit{HitAt(1, 7)}, Unhooked: map[int]bool{2: true}, Read: map[int]bool{3: true}, SwitchLost: true,
		exposures: map[Hit][]string{HitAt(3, readAsText): {""}, switchLost: {""}},
	}
	if !reflect.DeepEqual(report, want) {
		t.Errorf("got %+v, want %+v", report, want)
	}
}

func TestParseRefusesADamagedLine(t *testing.T) {
	for _, line := range []string{"", "finished 0", "done", "done x", "end a", "end a passed 1", "end a passed 1 2 3 -4", `fail {"test":`, "load [1.5]"} {
		if report, err := Parse([]byte(line + "\ndone 0\n")); err == nil {
			t.Errorf("%q gave %+v", line, report)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sampleReport)
	f.Add("end a passed\ntrace {\"test\":\"a\",\"lines\":[0,5,-1]}\nsurvey {\"files\":{\"0\":{}}}\nunswitchable \"why\"\ndone 0\n")
	f.Fuzz(func(t *testing.T, data string) {
		report, err := Parse([]byte(data))
		if err != nil {
			if report != nil {
				t.Errorf("a report came with %v", err)
			}
			return
		}
		if report.Done != strings.Contains("\n"+data, "\ndone ") {
			t.Errorf("done is %v", report.Done)
		}
		for _, result := range report.Results {
			if min(result.Time.CPU, result.Time.Wall, result.Setup.CPU, result.Setup.Wall) < 0 {
				t.Errorf("a time is negative in %+v", result)
			}
		}
		if slices.Contains(report.Load, switchLost) {
			t.Errorf("a marker is left among the lines %v", report.Load)
		}
	})
}
