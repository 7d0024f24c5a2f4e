package gotest

import "strings"

// A test program marks its output for go test -json. Only frame is older than Go 1.27.
const (
	// frame starts a line that is the program's own, and not a test's.
	frame = "\x16"
	// errorStart and errorEnd enclose the message of a failure.
	errorStart, errorEnd = "\x0f", "\x0e"
	// escape stands before any of the four that a test has printed.
	escape = "\x1b"
)

// cutFrame splits a line into what a test printed and what the program added.
func cutFrame(line string) (output, framed string) {
	for i := 0; i < len(line); i++ {
		switch line[i : i+1] {
		case escape:
			i++
		case frame:
			return line[:i], line[i+1:]
		}
	}
	return line, ""
}

var withoutMarks = strings.NewReplacer(
	escape+escape, escape, escape+frame, "", escape+errorStart, "", escape+errorEnd, "", frame, "", errorStart, "", errorEnd, "",
).Replace
