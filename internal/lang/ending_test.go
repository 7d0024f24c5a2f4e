package lang

import (
	"strings"
	"testing"

	"mutbox/internal/fault"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

func TestOnlyTheTestsOwnEndIsAVerdict(t *testing.T) {
	for _, c := range []struct {
		result sandbox.Result
		kind   model.Kind
		reason string
	}{
		{sandbox.Result{Ending: sandbox.Exited}, model.Passed, ""},
		{sandbox.Result{Ending: sandbox.Exited, ExitCode: 3}, model.Failed, "status 3"},
		{sandbox.Result{Ending: sandbox.Signalled, ExitCode: 11}, model.Failed, "signal 11"},
		{sandbox.Result{Ending: sandbox.OutOfCPU}, model.TimedOut, "CPU"},
		{sandbox.Result{Ending: sandbox.OutOfTime}, model.TimedOut, "wall-time"},
		{sandbox.Result{Ending: sandbox.OutOfMemory}, model.Failed, "memory limit"},
		{sandbox.Result{Ending: sandbox.OutOfProcesses}, model.Failed, "process limit"},
		{sandbox.Result{Ending: sandbox.OutOfDisk}, model.Failed, "disk limit"},
		{sandbox.Result{Ending: sandbox.TooMuchOutput}, model.Failed, "output limit"},
		{sandbox.Result{Ending: sandbox.NotStarted}, model.Inconclusive, "could not be started"},
		{sandbox.Result{Ending: sandbox.ServerFailed}, model.Inconclusive, "warm"},
	} {
		if got := ByEnding(c.result); got.Kind != c.kind || !strings.Contains(got.Reason, c.reason) {
			t.Errorf("%s: got kind %d for %q, want %d for %q", c.result.Ending, got.Kind, got.Reason, c.kind, c.reason)
		}
	}
}

func TestOnlyAnExitHasAnExitCode(t *testing.T) {
	for ending, want := range map[sandbox.Ending]int{sandbox.Exited: 9, sandbox.Signalled: -1, sandbox.OutOfTime: -1} {
		if got := ByEnding(sandbox.Result{Ending: ending, ExitCode: 9}).ExitCode; got != want {
			t.Errorf("%s: got %d, want %d", ending, got, want)
		}
	}
}

func TestABaselineAtALimitIsRefusedWithAStepThatHelps(t *testing.T) {
	for ending, hint := range map[sandbox.Ending]string{sandbox.TooMuchOutput: "print less", sandbox.OutOfDisk: "--disk"} {
		if err := FailsUnmutated(ByEnding(sandbox.Result{Ending: ending})); !fault.IsRefusal(err) || !strings.Contains(fault.HintOf(err), hint) {
			t.Errorf("%s: got %v (%s)", ending, err, fault.HintOf(err))
		}
	}
}
