package lang

import (
	"regexp"
	"slices"
	"strings"
)

const (
	maxLine = 300
	// maxContinuations is how many further lines may complete a message.
	maxContinuations = 4
)

var colour = regexp.MustCompile(`\x1b\[[0-9;]*m`)

// FirstLine returns the start of a message, without colours.
func FirstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(colour.ReplaceAllString(text, "")), "\n")
	return strings.ToValidUTF8(strings.TrimSpace(line[:min(len(line), maxLine)]), "")
}

// LastLine returns the last line of output that says something.
func LastLine(output []byte) string {
	text := strings.TrimSpace(string(output))
	return FirstLine(text[strings.LastIndexByte(text, '\n')+1:])
}

var (
	// leadIn matches a line that only announces the values below it, as Rust's assert_eq and jest's matchers do.
	leadIn = regexp.MustCompile("(:|^assertion `.*` failed.*|" + `^(Error: )?expect\(\S*\)\.[\w.]+\(\S*\)( // .*)?)$`)
	// trailer matches the first line after a message: a stack frame, a note or the next part of a report.
	trailer = regexp.MustCompile(`^(at |# |note: |stack backtrace:|Diff:|- Expected - \d|Test: |\{$|\}$|-{3,}|={3,}|FAIL\b)`)
)

// Brief returns a failure's message as one line. That is its first, with those that it leads into, as "not equal:" does.
func Brief(message string) string {
	first, rest, _ := strings.Cut(strings.TrimSpace(colour.ReplaceAllString(message, "")), "\n")
	parts := []string{strings.TrimSpace(first)}
	if !leadIn.MatchString(parts[0]) {
		return FirstLine(first)
	}
	for line := range strings.Lines(rest) {
		line = strings.Join(strings.Fields(line), " ")
		if trailer.MatchString(line) || line == "" && len(parts) > 1 || len(parts) > maxContinuations {
			break
		}
		if line != "" {
			parts = append(parts, line)
		}
	}
	return FirstLine(strings.Join(parts, " "))
}

// errorForms match where an error starts, as their first group if they have one. An earlier form wins wherever it
// stands in the output, because tests that pass print errors too.
var errorForms = []*regexp.Regexp{
	// What test frameworks print for a failure: pytest, Rust, go test, Minitest, RSpec, and assertions in general.
	regexp.MustCompile(`(?m)^E {3,}(\S)|^\s*thread '.*panicked at .*:\n(.)|^\s*--- FAIL: .*\n\s+(\S+\.go:\d+: )|` +
		`^(?:\s*\d+\) )?(?:Failure|Error):\n\S+#.*:\n(.)|^\s+Failure/Error: .*\n+\s+(\S)|^\s*(AssertionError\b)`),
	// Cargo gives a chain of causes, and the last that names a file or a crate says the most.
	regexp.MustCompile("(?m)^Caused by:\n  (.*`.*)\n+(?:Caused by:\n  [^`\n]*\n*)?\\z"),
	// Compilers and exceptions.
	regexp.MustCompile(`(?m)^.*(?:\berror(?:\[\w+\]| TS\d+)?: |(?:Error|Exception)(?: \[\w+\])?: |\(\w*Error\)$|\.go:\d+:\d+: |^panic: )`),
	// Shells, scripts and TAP.
	regexp.MustCompile(`(?m)^.*(?:\bfatal: |\bFAIL(?:ED)?:? +\S|^\s*not ok\b|\bERROR: |: (?:command )?not found$|No such file or directory|Permission denied)`),
}

var (
	// wrapperLine matches what make, a package manager or a runtime adds after the real error.
	wrapperLine = regexp.MustCompile(`(?m)^(?:g?make(?:\[\d+\])?: (?:\*\*\* \[|Leaving ).*|npm (?:ERR!|error)(?: (?:code|path|workspace|location|command|Lifecycle|A complete log)\b.*)?|` +
		`.*\bELIFECYCLE\b.*|error Command failed with .*|info Visit https://yarnpkg.*|error: (?:Recipe|script) .* (?:failed|exited) .*|` +
		`error: test failed, to rerun .*|Node\.js v[\d.]+|exit status \d+|rake aborted!|\(See full trace .*)$\n?`)
	// handledError matches a Python exception that only led to the next.
	handledError = regexp.MustCompile(`(?m)^.*\n\n(?:During handling of the above exception|The above exception was the direct cause).*`)
	// raisingLine matches the source that a traceback quotes.
	raisingLine = regexp.MustCompile(`(?m)^\s+(?:raise|throw) .*\n`)
)

// Gist returns the line of output that says what went wrong, or else the last line.
func Gist(output []byte) string {
	text := colour.ReplaceAll(output, nil)
	for _, noise := range []*regexp.Regexp{wrapperLine, handledError, raisingLine} {
		text = noise.ReplaceAll(text, nil)
	}
	for _, form := range errorForms {
		if at := form.FindSubmatchIndex(text); at != nil {
			start := at[0]
			if group := slices.IndexFunc(at[2:], func(offset int) bool { return offset >= 0 }); group >= 0 {
				start = at[2+group]
			}
			return Brief(string(text[start:]))
		}
	}
	if last := LastLine(text); last != "" {
		return last
	}
	return LastLine(output)
}
