package gotest

import (
	"reflect"
	"testing"

	"mutbox/internal/model"
)

func TestAProbeCountsForAllTestsUnlessOnlyTheLinesOfSomeHaveIt(t *testing.T) {
	var got hits
	// The program has hit 3 again since its last line, and a child process has cut off the line that had 4.
	got.add(&testProgram{importPath: "shop"}, []byte("\x02\x02\x02\x01\x02\x00 0\nTestA 1 3\n\nTestB 2 99 x\nTestA 2\n"), 6)
	want := hits{shared: []model.Probe{0, 3, 4}, byTest: map[string]model.Trace{
		"shop::TestA": {Probes: []model.Probe{1, 3, 2}}, "shop::TestB": {Probes: []model.Probe{2}},
	}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
