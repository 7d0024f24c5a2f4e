package lang

import (
	"fmt"
	"syscall"

	"mutbox/internal/model"
	"mutbox/sandbox"
)

// OutOfCPUReason is the reason for most timeouts.
const OutOfCPUReason = "it ran past its CPU budget"

const (
	outputLimitReason = "the tests reached the output limit"
	buildFailedReason = "the build failed"
)

// ByEnding returns the outcome that follows from how a job ended. A runner refines it with what the framework said.
func ByEnding(result sandbox.Result) model.Outcome {
	if result.Preparing || result.Building {
		return byBuild(result)
	}
	outcome := model.Outcome{Kind: model.Failed, Built: result.Built, ExitCode: -1, CPU: result.CPU, Wall: result.Wall, Output: result.Output}
	switch result.Ending {
	case sandbox.Exited:
		outcome.ExitCode = result.ExitCode
		outcome.Reason = fmt.Sprintf("the test command exited with status %d", result.ExitCode)
		if result.ExitCode == 0 {
			outcome.Kind, outcome.Reason = model.Passed, ""
		}
	case sandbox.Signalled:
		outcome.Reason = fmt.Sprintf("the test process died of signal %d (%v)", result.ExitCode, syscall.Signal(result.ExitCode))
	case sandbox.OutOfCPU:
		outcome.Kind, outcome.Reason = model.TimedOut, OutOfCPUReason
	case sandbox.OutOfTime:
		outcome.Kind, outcome.Reason = model.TimedOut, "it ran past its wall-time budget"
	case sandbox.OutOfMemory:
		outcome.Reason = "the tests reached the memory limit"
	case sandbox.OutOfProcesses:
		outcome.Reason = "the tests reached the process limit"
	case sandbox.OutOfDisk:
		outcome.Reason = "the tests reached the disk limit"
	case sandbox.TooMuchOutput:
		outcome.Reason = outputLimitReason
	case sandbox.NotStarted:
		outcome.Kind, outcome.Reason = model.Inconclusive, "the test command could not be started"
	default:
		outcome.Kind, outcome.Reason = model.Inconclusive, "the warm test process ended"
	}
	return outcome
}

// byBuild is for a job that ended in its build. The mutant is not to blame if the build was a warm-up, or ran out of room.
func byBuild(result sandbox.Result) model.Outcome {
	outcome := model.Outcome{Kind: model.Unviable, Reason: buildFailedReason, Message: Gist(result.Output), Output: result.Output, Built: result.Built, ExitCode: -1}
	switch result.Ending {
	case sandbox.Exited, sandbox.Signalled:
	case sandbox.OutOfCPU, sandbox.OutOfTime, sandbox.TooMuchOutput:
		outcome.Reason = fmt.Sprintf("the build was stopped: %s", result.Ending)
	case sandbox.NotStarted:
		outcome.Kind, outcome.Reason = model.Inconclusive, "the build could not be started"
	default:
		outcome.Kind, outcome.Reason = model.Inconclusive, fmt.Sprintf("the build was %s; --memory, --pids and --disk raise the limits", result.Ending)
	}
	if result.Preparing {
		outcome.Kind = model.Inconclusive
	}
	return outcome
}
