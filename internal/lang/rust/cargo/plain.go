package cargo

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/lang"
	"mutbox/sandbox"
)

// Test starts cargo test, which stops after the first test program that fails. name is the toolchain's.
func (c Command) Test(name string) func(lang.Box, lang.RunOptions) lang.Launch {
	return func(_ lang.Box, asked lang.RunOptions) lang.Launch {
		argv := []string{"cargo", "test"}
		if !asked.Stop {
			argv = append(argv, "--no-fail-fast")
		}
		reader := &reader{name: name + ", cargo test"}
		return lang.Launch{Argv: slices.Concat(argv, c.Args, c.TestArgs), EachLine: reader.add, Read: func(sandbox.Result) lang.RunReport {
			reader.endProgram()
			// An empty harness beside one that names no tests, as a library's beside cucumber, does not mean that none ran.
			if reader.sawOwnHarness && len(reader.runReport.Tests) == 0 {
				reader.runReport.Runner = ""
			}
			reader.runReport.Output = reader.log.Bytes()
			return reader.runReport
		}}
	}
}

// A reader takes what cargo test prints.
type reader struct {
	name      string
	runReport lang.RunReport
	log       lang.Log
	// program is the name of the test program that runs, and tests reads its output.
	program string
	tests   libtest
	// sawOwnHarness says that some program has printed nothing that libtest would.
	sawOwnHarness bool
}

var programLine = regexp.MustCompile(`^\s+(?:Running (?:unittests )?(\S+) \(.*?([^/]+?)(?:-[0-9a-f]+)?\)|Doc-tests (\S+))$`)

// programIn returns the name of the test program that a line announces, or "". It is the target's name and then its source.
func programIn(line string) (name string, hasExamples bool) {
	match := programLine.FindStringSubmatch(line)
	if match == nil {
		return "", false
	}
	return path.Join(match[2]+match[3], cmp.Or(match[1], "doc")), match[3] != ""
}

func trimmed(line []byte) string { return strings.TrimRight(string(line), "\r\n") }

func (r *reader) add(raw []byte) {
	r.log.Add(raw)
	line := trimmed(raw)
	switch program, _ := programIn(line); {
	case program != "":
		r.endProgram()
		r.program = program
	case strings.HasPrefix(line, "error: test failed") && !r.tests.hasFailure() && !r.tests.open:
		// A program with a harness of its own, or one that fails as it exits.
		r.runReport.Fault = cmp.Or(r.runReport.Fault, "the tests of "+r.program+" failed")
	case strings.HasPrefix(line, "error: could not compile") && r.program == "":
		r.runReport.Rejection = lang.Gist(r.log.Bytes())
	default:
		r.tests.add(line)
	}
}

// endProgram records a fault if a test program died before its summary, as it does on a stack overflow.
func (r *reader) endProgram() {
	if r.tests.finish(); r.tests.began {
		r.runReport.Runner = r.name
	} else if r.program != "" {
		r.sawOwnHarness = true
	}
	if r.tests.open {
		r.runReport.Fault = cmp.Or(r.runReport.Fault, "the tests of "+r.program+" ended early")
	}
	for _, ended := range r.tests.endings {
		r.runReport.Add(r.program, ended.name, ended.status, ended.message)
	}
	r.tests = libtest{}
}
