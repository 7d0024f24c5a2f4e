package command

import (
	"bytes"
	"cmp"
	"encoding/json"
	"time"

	"mutbox/internal/runner"
)

// StopVariable, when set, asks a reporter to end the tests at the first failure.
const StopVariable = "MUTBOX_STOP"

// An event is a line that one of our reporters wrote to the job's shared file.
type event struct {
	// Event is runner, start, passed, failed, skipped or fault.
	Event, File, Name, Message string
	Ms                         float64
	// Again marks a repeat of a test, which has been counted under this name.
	Again bool
}

// ReporterEnv returns what a reporter needs to know of a wish.
func ReporterEnv(box runner.Box, wish Wish) []string {
	env := []string{"MUTBOX_ROOT=" + box.Paths().Root}
	if wish.Stop {
		env = append(env, StopVariable+"=1")
	}
	return env
}

// ReadEvents passes over what it cannot read: the tests could have written it, and the exit status still decides.
func ReadEvents(report []byte) (account Account) {
	var repeats []runner.Result
	for line := range bytes.Lines(report) {
		var e event
		if json.Unmarshal(line, &e) != nil {
			continue
		}
		switch status := runner.Status(e.Event); status {
		case runner.TestPassed, runner.TestFailed, runner.TestSkipped:
			account.Running = ""
			if e.Again {
				repeats = append(repeats, runner.Result{Test: e.File + "::" + e.Name, Status: status, Message: runner.FirstLine(e.Message)})
				continue
			}
			account.Add(e.File, e.Name, status, e.Message)
			account.Results[len(account.Results)-1].Time.Wall = time.Duration(e.Ms * float64(time.Millisecond))
		case "start":
			if account.Running = account.NextID(e.File, e.Name); e.Again {
				account.Running = e.File + "::" + e.Name
			}
		case "runner":
			account.Runner = cmp.Or(account.Runner, runner.FirstLine(e.Name))
		case "fault":
			account.Fault = cmp.Or(account.Fault, e.Message, "no message")
		}
	}
	account.Results = append(account.Results, repeats...)
	return account
}
