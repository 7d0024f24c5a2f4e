package lang

import (
	"cmp"
	"strings"

	"mutbox/internal/fault"
	"mutbox/internal/model"
)

// BaselineLog is the file in .mutbox/ that holds the output of a baseline that failed.
const BaselineLog = "baseline.log"

// FailsUnmutated returns the error for a failed baseline whose cause the runner does not recognise.
func FailsUnmutated(baseline model.Outcome) error {
	switch {
	case baseline.Reason == buildFailedReason || baseline.Kind == model.Unviable:
		return fault.Refuse("%s before any mutation: %s", baseline.Reason, baseline.Message).WithHint("its output is in .mutbox/%s", BaselineLog)
	case baseline.Kind == model.Inconclusive:
		return fault.Refuse("%s: %s", baseline.Reason, Gist(baseline.Output)).
			WithHint("mutbox doctor shows what the sandbox has; --mount adds a folder and --image gives another environment")
	case baseline.Kind == model.TimedOut:
		return fault.Refuse("the tests do not finish in time before any mutation").
			WithHint("raise --baseline-timeout; their output is in .mutbox/%s", BaselineLog)
	case baseline.Reason == outputLimitReason:
		return fault.Refuse("%s before any mutation", baseline.Reason).
			WithHint("make them print less; the start and end of their output are in .mutbox/%s", BaselineLog)
	case strings.HasSuffix(baseline.Reason, " limit"):
		return fault.Refuse("%s before any mutation", baseline.Reason).
			WithHint("--memory, --pids and --disk raise the limits; the output is in .mutbox/%s", BaselineLog)
	}
	detail := cmp.Or(baseline.Message, Gist(baseline.Output), baseline.Reason)
	return fault.Refuse("the test command fails before any mutation: %s", detail).
		WithHint("its output is in .mutbox/%s", BaselineLog)
}

// Uninstalled is the refusal of a baseline that lacks a dependency. Its hint is for the host's toolchain.
type Uninstalled struct{ Refusal *fault.Error }

func (u Uninstalled) Error() string { return u.Refusal.Error() }

func (u Uninstalled) Unwrap() error { return u.Refusal }
