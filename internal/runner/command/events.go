package command

import (
	"bytes"
	"cmp"
	"encoding/json"

	"mutbox/internal/runner"
)

// StopVariable, when set, asks a reporter to end the tests at the first failure.
const StopVariable = "MUTBOX_STOP"

// An event is a line that one of our reporters wrote to the job's shared file.
type event struct {
	// Event is runner, start, passed, failed, skipped or fault.
	Event, File, Name, Message string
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
	for line := range bytes.Lines(report) {
		var e event
		if json.Unmarshal(line, &e) != nil {
			continue
		}
		switch status := runner.Status(e.Event); status {
		case runner.TestPassed, runner.TestFailed, runner.TestSkipped:
			account.Running = ""
			account.Add(e.File, e.Name, status, e.Message)
		case "start":
			account.Running = account.NextID(e.File, e.Name)
		case "runner":
			account.Runner = cmp.Or(account.Runner, runner.FirstLine(e.Name))
		case "fault":
			account.Fault = cmp.Or(account.Fault, e.Message, "no message")
		}
	}
	return account
}
