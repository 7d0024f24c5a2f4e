// Package cargo runs cargo test, and reads what it prints.
package cargo

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

// Uninstalled matches what cargo says of a crate that it has not fetched.
var Uninstalled = regexp.MustCompile(`.*(no matching package named|failed to download|in the offline mode|failed to select a version).*`)

// A Command holds the arguments of cargo test, and those after "--" for the test programs.
type Command struct{ Args, TestArgs []string }

// Recognise takes apart a command that is plainly cargo test.
func Recognise(argv []string) (c Command, ok bool) {
	if len(argv) < 2 || path.Base(argv[0]) != "cargo" || argv[1] != "test" && argv[1] != "t" {
		return c, false
	}
	c.Args = argv[2:]
	if at := slices.Index(c.Args, "--"); at >= 0 {
		c.Args, c.TestArgs = c.Args[:at], c.Args[at:]
	}
	// A quiet run names no tests.
	c.Args = slices.DeleteFunc(slices.Clone(c.Args), func(arg string) bool { return arg == "-q" || arg == "--quiet" || arg == "--no-fail-fast" })
	return c, true
}

// Build compiles all but the examples in doc comments, which count as tests.
func (c Command) Build() []string {
	args := slices.Clone(c.Args)
	if at := slices.Index(args, "--doc"); at >= 0 {
		args[at] = "--lib"
	}
	return append([]string{"cargo", "test", "--no-run"}, args...)
}

// linkScratch moves CARGO_TARGET_TMPDIR out of the target folder, which stays between mutants.
const linkScratch = `mkdir -p "$CARGO_TARGET_DIR" && ln -sfn "$TMPDIR" "$CARGO_TARGET_DIR/tmp"; exec "$@"`

// Prepare is a box's first build.
func (c Command) Prepare() []string {
	return append([]string{"sh", "-c", linkScratch, "sh"}, c.Build()...)
}

// Test starts cargo test, which stops after the first test program that fails. name is the toolchain's.
func (c Command) Test(name string) func(lang.Box, lang.RunOptions) lang.Launch {
	return func(_ lang.Box, asked lang.RunOptions) lang.Launch {
		argv := []string{"cargo", "test"}
		if !asked.Stop {
			argv = append(argv, "--no-fail-fast")
		}
		reader := &reader{name: name + ", cargo test", failures: map[string]int{}, explaining: -1}
		return lang.Launch{Argv: slices.Concat(argv, c.Args, c.TestArgs), EachLine: reader.add, Read: func(sandbox.Result) lang.RunReport {
			reader.endProgram()
			reader.runReport.Output = reader.log.Bytes()
			return reader.runReport
		}}
	}
}

type reader struct {
	name      string
	runReport lang.RunReport
	log       lang.Log
	// program is the source of the test program that runs. open says that it has printed no summary yet, and failed that a test of it has failed.
	program      string
	open, failed bool
	// ended counts the tests of the programs before it.
	ended int
	// failures has the program's failed results by name, and explaining the one whose output is being printed.
	failures   map[string]int
	explaining int
	// explanation has that output, from the failure on.
	explanation []string
}

var (
	programLine = regexp.MustCompile(`^\s+(?:Running (?:unittests )?(\S+) \(.*?([^/]+?)(?:-[0-9a-f]+)?\)|Doc-tests (\S+))$`)
	startLine   = regexp.MustCompile(`^running \d+ tests?$`)
	// A mutant can move the line of an example.
	resultLine  = regexp.MustCompile(`^test (.+?)(?: \(line \d+\))?(?: - [a-z ]+)? \.\.\. (ok|FAILED|ignored)(?:, (.*))?$`)
	failureLine = regexp.MustCompile(`^---- (.+?)(?: \(line \d+\))? stdout ----$`)
	statuses    = map[string]model.Status{"ok": model.TestPassed, "FAILED": model.TestFailed, "ignored": model.TestSkipped}
)

func (r *reader) add(raw []byte) {
	r.log.Add(raw)
	line := strings.TrimRight(string(raw), "\r\n")
	if match := programLine.FindStringSubmatch(line); match != nil {
		r.endProgram()
		r.program = path.Join(match[2]+match[3], cmp.Or(match[1], "doc"))
	} else if match := resultLine.FindStringSubmatch(line); match != nil && r.open {
		r.runReport.Add(r.program, match[1], statuses[match[2]], match[3])
		r.failures[match[1]], r.failed = len(r.runReport.Results), r.failed || match[2] == "FAILED"
	} else if match := failureLine.FindStringSubmatch(line); match != nil {
		r.endExplanation()
		r.explaining = r.failures[match[1]] - 1
	} else {
		r.addOther(line)
	}
}

func (r *reader) addOther(line string) {
	switch {
	case startLine.MatchString(line):
		r.runReport.Runner, r.open = r.name, true
	case strings.HasPrefix(line, "test result: "):
		r.endExplanation()
		r.open = false
	case line == "failures:":
		r.endExplanation()
	case r.explaining >= 0:
		r.explain(line)
	case strings.HasPrefix(line, "error: test failed") && !r.failed:
		// A program with a harness of its own, or one that fails as it exits.
		r.runReport.Fault = cmp.Or(r.runReport.Fault, "the tests of "+r.program+" failed")
	case strings.HasPrefix(line, "error: could not compile") && r.program == "":
		r.runReport.Rejection = lang.Gist(r.log.Bytes())
	}
}

// maxExplanation bounds the lines that are kept of one failed test's output.
const maxExplanation = 50

var failureStart = regexp.MustCompile(`^thread '.* panicked at |^Error: |^error(\[\w+\])?: |^note: test did not panic`)

// explain takes a line of a failed test's output. What the test printed before it failed is dropped.
func (r *reader) explain(line string) {
	if failureStart.MatchString(line) && (len(r.explanation) == 0 || !failureStart.MatchString(r.explanation[0])) {
		r.explanation = nil
	}
	if len(r.explanation) < maxExplanation {
		r.explanation = append(r.explanation, line)
	}
}

func (r *reader) endExplanation() {
	if r.explaining >= 0 {
		r.runReport.Results[r.explaining].Message = lang.Gist([]byte(strings.Join(r.explanation, "\n")))
	}
	r.explaining, r.explanation = -1, nil
}

// endProgram records a fault if a test program died before its summary, as it does on a stack overflow.
func (r *reader) endProgram() {
	r.endExplanation()
	if r.open {
		r.runReport.Fault = cmp.Or(r.runReport.Fault, "the tests of "+r.program+" ended early")
	}
	// A program starts its tests by name, and they end in any order.
	tests, results := r.runReport.Tests[r.ended:], r.runReport.Results[r.ended:]
	slices.SortStableFunc(tests, func(a, b model.Test) int { return cmp.Compare(a.ID, b.ID) })
	slices.SortStableFunc(results, func(a, b model.Result) int { return cmp.Compare(a.Test, b.Test) })
	r.open, r.failed, r.ended = false, false, len(r.runReport.Tests)
	clear(r.failures)
}
