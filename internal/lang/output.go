package lang

import (
	"cmp"
	"regexp"
	"strings"

	"mutbox/internal/fault"
	"mutbox/internal/model"
)

// BaselineLog is the file in .mutbox/ that holds the output of a baseline that failed.
const BaselineLog = "baseline.log"

const maxLine = 300

// LastLine returns the last line of output that says something.
func LastLine(output []byte) string {
	text := strings.TrimSpace(string(output))
	return FirstLine(text[strings.LastIndexByte(text, '\n')+1:])
}

var (
	colour    = regexp.MustCompile(`\x1b\[[0-9;]*m`)
	errorLine = regexp.MustCompile(`(?m)^.*(\berror(\[\w+\]| TS\d+)?: |Error( \[\w+\])?: |\(\w*Error\)$|\.go:\d+:\d+: |^panic: ).*`)
)

// FirstLine returns the start of a message, without colours.
func FirstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(colour.ReplaceAllString(text, "")), "\n")
	return strings.ToValidUTF8(strings.TrimSpace(line[:min(len(line), maxLine)]), "")
}

// Gist returns the first line of output that names an error, or else the last line.
func Gist(output []byte) string {
	if line := errorLine.Find(colour.ReplaceAll(output, nil)); line != nil {
		return FirstLine(string(line))
	}
	return LastLine(output)
}

// FailsUnmutated returns the error for a failed baseline whose cause the runner does not recognise.
func FailsUnmutated(baseline model.Outcome) error {
	switch {
	case baseline.Reason == buildFailedReason || baseline.Kind == model.Unviable:
		return fault.Refuse("%s before any mutation: %s", baseline.Reason, baseline.Message).WithHint("its output is in .mutbox/%s", BaselineLog)
	case baseline.Kind == model.Inconclusive:
		return fault.Refuse("%s: %s", baseline.Reason, LastLine(baseline.Output)).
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
	detail := cmp.Or(baseline.Message, LastLine(baseline.Output), baseline.Reason)
	return fault.Refuse("the test command fails before any mutation: %s", detail).
		WithHint("its output is in .mutbox/%s", BaselineLog)
}

// Uninstalled is the refusal of a baseline that lacks a dependency. Its hint is for the host's toolchain.
type Uninstalled struct{ Refusal *fault.Error }

func (u Uninstalled) Error() string { return u.Refusal.Error() }

func (u Uninstalled) Unwrap() error { return u.Refusal }
