package pytest

import (
	"strings"
	"testing"

	"mutbox/internal/runner"
	"mutbox/sandbox"
)

func TestRecognise(t *testing.T) {
	// A bar stands between what starts pytest and its arguments.
	for command, want := range map[string]string{
		"pytest":                       "pytest|",
		".venv/bin/py.test -x tests":   ".venv/bin/py.test|-x tests",
		"/bin/python3.12 -m pytest -q": "/bin/python3.12 -m pytest|-q",
		"python":                       "",
		"python -m":                    "",
		"python -m unittest":           "",
		"python run.py -m pytest":      "",
		"coverage run -m pytest":       "",
		"pytest-watch":                 "",
		"sh -c pytest":                 "",
	} {
		got := ""
		if argv, args, ok := Recognise(strings.Fields(command)); ok {
			got = strings.Join(argv, " ") + "|" + strings.Join(args, " ")
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestOutcome(t *testing.T) {
	const (
		passes    = "start a\nend a passed\ndone 0\n"
		fails     = "start a\n" + `fail {"test":"a","message":"no"}` + "\nend a failed\n"
		loadFails = `fail {"test":"","message":"no"}` + "\ndone 2\n"
	)
	warm, plain := runner.Trial{Mode: runner.Warm}, runner.Trial{Mode: runner.Plain}
	chosen := runner.Trial{Mode: runner.Fresh, Tests: []runner.Test{{ID: "a"}}}
	for name, c := range map[string]struct {
		trial  runner.Trial
		ending sandbox.Ending
		status int
		report string
		kind   runner.Kind
		test   string
	}{
		"a pass":                         {warm, sandbox.Exited, 0, passes, runner.Passed, ""},
		"a failure":                      {warm, sandbox.Exited, 1, fails, runner.Failed, "a"},
		"a failed import":                {chosen, sandbox.Exited, 2, loadFails, runner.Failed, ""},
		"a silent exit is no pass":       {warm, sandbox.Exited, 0, "start a\n", runner.Inconclusive, "a"},
		"a switched crash is no kill":    {warm, sandbox.Signalled, 11, "start a\n", runner.Inconclusive, "a"},
		"a plain crash is":               {plain, sandbox.Signalled, 11, "start a\n", runner.Failed, "a"},
		"a timeout names its test":       {warm, sandbox.OutOfCPU, 0, "start a\n", runner.TimedOut, "a"},
		"the memory limit kills":         {warm, sandbox.OutOfMemory, 0, "start a\n", runner.Failed, "a"},
		"a dead server is no kill":       {warm, sandbox.ServerFailed, 0, fails, runner.Inconclusive, ""},
		"nor is a switch that failed":    {warm, sandbox.Exited, 1, fails + "unswitchable \"why\"\n", runner.Inconclusive, ""},
		"nor a damaged report":           {warm, sandbox.Exited, 1, "damaged\n", runner.Inconclusive, ""},
		"plainly, the status decides":    {plain, sandbox.Exited, 1, "damaged\n", runner.Failed, ""},
		"even against a failed test":     {plain, sandbox.Exited, 0, fails + "done 0\n", runner.Passed, ""},
		"chosen tests may be gone":       {chosen, sandbox.Exited, 5, "done 5\n", runner.Passed, ""},
		"but not all tests of the suite": {plain, sandbox.Exited, 5, "done 5\n", runner.Failed, ""},
	} {
		got := new(Runner).outcome(c.trial, sandbox.Result{Ending: c.ending, ExitCode: c.status, Report: []byte(c.report)})
		if got.Kind != c.kind || got.Test != c.test || got.LoadFailed != (c.report == loadFails) {
			t.Errorf("%s: got %+v, want kind %d and test %q", name, got, c.kind, c.test)
		}
	}
}
