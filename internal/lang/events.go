package lang

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"io/fs"
	"time"

	"mutbox/internal/model"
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
func ReporterEnv(box Box, asked RunOptions) []string {
	env := []string{"MUTBOX_ROOT=" + box.Paths().Root}
	if asked.Stop {
		env = append(env, StopVariable+"=1")
	}
	return env
}

// ReadEvents passes over what it cannot read: the tests could have written it, and the exit status still decides.
func ReadEvents(report []byte) (runReport RunReport) {
	var repeats []model.Result
	for line := range bytes.Lines(report) {
		var e event
		if json.Unmarshal(line, &e) != nil {
			continue
		}
		switch status := model.Status(e.Event); status {
		case model.TestPassed, model.TestFailed, model.TestSkipped:
			runReport.Running = ""
			if e.Again {
				repeats = append(repeats, model.Result{Test: e.File + "::" + e.Name, Status: status, Message: FirstLine(e.Message)})
				continue
			}
			runReport.Add(e.File, e.Name, status, e.Message)
			runReport.Results[len(runReport.Results)-1].Time.Wall = time.Duration(e.Ms * float64(time.Millisecond))
		case "start":
			if runReport.Running = runReport.NextID(e.File, e.Name); e.Again {
				runReport.Running = e.File + "::" + e.Name
			}
		case "runner":
			runReport.Runner = cmp.Or(runReport.Runner, FirstLine(e.Name))
		case "fault":
			runReport.Fault = cmp.Or(runReport.Fault, e.Message, "no message")
		}
	}
	runReport.Results = append(runReport.Results, repeats...)
	return runReport
}

// Embedded returns the files of an embedded folder by their paths, as a suite's overlay holds them.
func Embedded(folder embed.FS) map[string][]byte {
	files := map[string][]byte{}
	// What is compiled into the program can always be read.
	_ = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name], err = folder.ReadFile(name)
		}
		return err
	})
	return files
}
