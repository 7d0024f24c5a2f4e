package lang

import (
	"bytes"
	"cmp"
	"encoding/json"
	"time"

	"mutbox/internal/model"
)

// stopVariable, when set, asks a reporter to end the tests at the first failure.
const stopVariable = "MUTBOX_STOP"

// An event is a line that one of our reporters wrote to the job's shared file.
type event struct {
	// Event is runner, start, passed, failed, skipped or fault.
	Event, File, Name, Message string
	Ms                         float64
	// Again marks a repeat of a test, which has been counted under this name.
	Again bool
}

// ReporterEnv returns the variables that tell one of our reporters how to run.
func ReporterEnv(box Box, asked RunOptions) []string {
	env := []string{"MUTBOX_ROOT=" + box.Paths().Root}
	if asked.Stop {
		env = append(env, stopVariable+"=1")
	}
	return env
}

// ReadEvents reads what a reporter wrote. It skips a line that it cannot parse, because the tests could have written that.
func ReadEvents(report []byte) (runReport RunReport) {
	var repeats []model.Result
	var lastStart []byte
	for line := range bytes.Lines(report) {
		// Only the start of a test that has not ended matters.
		if bytes.HasPrefix(line, []byte(`{"event":"start"`)) {
			lastStart = line
			continue
		}
		var e event
		if json.Unmarshal(line, &e) != nil {
			continue
		}
		switch status := model.Status(e.Event); status {
		case model.TestPassed, model.TestFailed, model.TestSkipped:
			lastStart = nil
			if e.Again {
				repeats = append(repeats, model.Result{Test: e.File + "::" + e.Name, Status: status, Message: Brief(e.Message)})
				continue
			}
			runReport.Add(e.File, e.Name, status, e.Message)
			runReport.Results[len(runReport.Results)-1].Time.Wall = time.Duration(e.Ms * float64(time.Millisecond))
		case "start":
			lastStart = line
		case "runner":
			runReport.Runner = cmp.Or(runReport.Runner, FirstLine(e.Name))
		case "fault":
			runReport.Fault = cmp.Or(runReport.Fault, e.Message, "no message")
		}
	}
	if e := (event{}); json.Unmarshal(lastStart, &e) == nil {
		if runReport.Running = runReport.NextID(e.File, e.Name); e.Again {
			runReport.Running = e.File + "::" + e.Name
		}
	}
	runReport.Results = append(runReport.Results, repeats...)
	return runReport
}
