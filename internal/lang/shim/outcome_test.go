package shim

import (
	"testing"

	"mutbox/internal/model"
	"mutbox/sandbox"
)

func TestOutcome(t *testing.T) {
	const (
		passes    = "start a\nend a passed\ndone 0\n"
		fails     = "start a\n" + `fail {"test":"a","message":"no"}` + "\nend a failed\n"
		loadFails = `fail {"test":"","message":"no"}` + "\ndone 2\n"
	)
	warm, plain := model.Plan{Mode: model.Warm}, model.Plan{Mode: model.Plain}
	chosen := model.Plan{Mode: model.Fresh, Tests: []model.Test{{ID: "a"}}}
	for name, c := range map[string]struct {
		plan   model.Plan
		ending sandbox.Ending
		status int
		report string
		kind   model.Kind
		test   string
	}{
		"a pass":                         {warm, sandbox.Exited, 0, passes, model.Passed, ""},
		"a failure":                      {warm, sandbox.Exited, 1, fails, model.Failed, "a"},
		"a failed import":                {chosen, sandbox.Exited, 2, loadFails, model.Failed, ""},
		"a silent exit is no pass":       {warm, sandbox.Exited, 0, "start a\n", model.Inconclusive, "a"},
		"a switched crash is no kill":    {warm, sandbox.Signalled, 11, "start a\n", model.Inconclusive, "a"},
		"a plain crash is":               {plain, sandbox.Signalled, 11, "start a\n", model.Failed, "a"},
		"a timeout names its test":       {warm, sandbox.OutOfCPU, 0, "start a\n", model.TimedOut, "a"},
		"the memory limit kills":         {warm, sandbox.OutOfMemory, 0, "start a\n", model.Failed, "a"},
		"a dead server is no kill":       {warm, sandbox.ServerFailed, 0, fails, model.Inconclusive, ""},
		"nor is a switch that failed":    {warm, sandbox.Exited, 1, fails + "unswitchable \"why\"\n", model.Inconclusive, ""},
		"nor a damaged report":           {warm, sandbox.Exited, 1, "damaged\n", model.Inconclusive, ""},
		"plainly, the status decides":    {plain, sandbox.Exited, 1, "damaged\n", model.Failed, ""},
		"even against a failed test":     {plain, sandbox.Exited, 0, fails + "done 0\n", model.Passed, ""},
		"chosen tests may be gone":       {chosen, sandbox.Exited, 5, "done 5\n", model.Passed, ""},
		"but not all tests of the suite": {plain, sandbox.Exited, 5, "done 5\n", model.Failed, ""},
	} {
		got, _ := Outcome(c.plan, sandbox.Result{Ending: c.ending, ExitCode: c.status, Report: []byte(c.report)})
		if got.Kind != c.kind || got.Test != c.test || got.LoadFailed != (c.report == loadFails) {
			t.Errorf("%s: got %+v, want kind %d and test %q", name, got, c.kind, c.test)
		}
	}
}

func TestAKillThatTheShimMissedHasTheErrorAsItsReason(t *testing.T) {
	result := sandbox.Result{Ending: sandbox.Exited, ExitCode: 1, Output: []byte("Traceback (most recent call last):\nTypeError: no hooks\n")}
	if got, _ := Outcome(model.Plan{Mode: model.Plain, Mutant: &model.Mutant{}}, result); got.Message != "TypeError: no hooks" {
		t.Errorf("got %+v", got)
	}
}
