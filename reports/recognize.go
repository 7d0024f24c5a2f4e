package reports

import (
	"io"
	"regexp"
)

// headBytes is how much of a file is searched for the mark of a format.
const headBytes = 16 << 10

// formatMarks match the start of a report in each format but JSON, even after a formatter has rewritten it.
var formatMarks = regexp.MustCompile(`(?is)\A\s*(` +
	`# Mutation report\s+\*\*` +
	`|<!doctype html>.*<title>\s*Mutation report\s*</title>` +
	`|<\?xml[^>]*>\s*<testsuites name="mutbox"` +
	`|\{\s*"\$schema":\s*"[^"]*sarif[^"]*",\s*"runs"` +
	`)`)

// IsReport reports whether a file holds a report in one of the Formats, packed or not. JSON may be any tool's.
func IsReport(file io.ReadSeeker) bool {
	if _, err := Read(file); err == nil {
		return true
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return false
	}
	text, release, err := unpack(file)
	if err != nil {
		return false
	}
	defer release()
	head, _ := io.ReadAll(io.LimitReader(text, headBytes))
	return formatMarks.Match(head)
}
