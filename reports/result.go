package reports

import (
	"cmp"
	"fmt"
	"strings"
)

// NoExitCode is the exit code of a result whose verdict did not come from a test command's exit status.
const NoExitCode = -1

// A Result is a mutant as --jsonl and --tool give it: the report's fields, and those that
// scripts written for the mutation tester muti expect.
type Result struct {
	Located
	Operator string `json:"operator"`
	Summary  string `json:"description"`
	Line     int    `json:"line"`
	// Column counts bytes from 0, unlike that of Location.
	Column   int    `json:"column"`
	Original string `json:"original"`
	Mutated  string `json:"mutated"`
	Diff     string `json:"diff"`
	Probe
	KillingTest string `json:"killingTest,omitempty"`
	// Replaces is the status in this mutant's previous result, if it had one.
	Replaces Status `json:"replaces,omitempty"`
	// Resumed says that an earlier run, which was cut short, reached the verdict.
	Resumed bool `json:"resumed,omitempty"`
}

// A Probe is a verdict in the two fields that muti uses for it.
type Probe struct {
	ProbeResult   string `json:"probe_result"`
	ProbeExitCode int    `json:"probe_exit_code"`
}

var probeResults = map[Status]string{
	Killed: "killed", Timeout: "killed", Survived: "survived", NoCoverage: "survived",
	CompileError: "compile_error", Ignored: "ignored", RuntimeError: "error", Pending: "pending",
}

// ProbeOf converts a verdict. The exit code is 0 exactly when the mutant is undetected.
func ProbeOf(status Status, exitCode int) Probe {
	if status.Undetected() {
		exitCode = 0
	} else if exitCode == 0 {
		exitCode = NoExitCode
	}
	return Probe{probeResults[status], exitCode}
}

// A Describer says what a report's mutants change. It indexes each source file on first use,
// so only one goroutine may use it at a time.
type Describer struct {
	report  *Report
	sources map[string]*sourceIndex
}

// NewDescriber returns a Describer that reads only the report's sources, and not its verdicts.
func NewDescriber(r *Report) *Describer { return &Describer{r, map[string]*sourceIndex{}} }

func (d *Describer) source(path string) *sourceIndex {
	if d.sources[path] == nil {
		d.sources[path] = indexSource(cmp.Or(d.report.Files[path], &File{}).Source)
	}
	return d.sources[path]
}

// Result describes a mutant for --jsonl and --tool. It makes a copy, which a later verdict does not change.
func (d *Describer) Result(path string, m Mutant, exitCode int) Result {
	source, details := d.source(path), m.details()
	m.Mutbox = &details
	c := source.change(&m)
	return Result{
		Located: Located{path, m}, Operator: m.MutatorName, Summary: c.summary(),
		Line: m.Location.Start.Line, Column: len(c.before), Original: c.removed, Mutated: c.added,
		Diff: source.unifiedDiff(path, &m), Probe: ProbeOf(m.Status, exitCode),
	}
}

// unifiedDiff gives the mutant as a patch of one hunk.
func (s *sourceIndex) unifiedDiff(path string, m *Mutant) string {
	lineStart := func(line int) int {
		start, _ := s.bounds(line)
		return start
	}
	first, after := m.Location.Start.Line, m.Location.End.Line+1
	top, from, to := max(first-contextLines, 1), lineStart(first), lineStart(after)
	mutated := s.text[from:s.offset(m.Location.Start)] + m.Replacement + s.text[s.offset(m.Location.End):to]

	var hunk strings.Builder
	write := func(sign, text string) (lines int) {
		for line := range strings.Lines(text) {
			hunk.WriteString(sign + line)
			if lines++; !strings.HasSuffix(line, "\n") {
				hunk.WriteString("\n\\ No newline at end of file\n")
			}
		}
		return lines
	}
	above, removed, added := write(" ", s.text[lineStart(top):from]), write("-", s.text[from:to]), write("+", mutated)
	kept := above + write(" ", s.text[to:lineStart(after+contextLines)])
	lineRange := func(lines int) string { return fmt.Sprintf("%d,%d", top*min(lines, 1), lines) }
	return fmt.Sprintf("--- %s\n+++ %s\n@@ -%s +%s @@\n%s",
		patchName("a/"+path), patchName("b/"+path), lineRange(kept+removed), lineRange(kept+added), hunk.String())
}

// patchName quotes a name as git does, so that a file's name cannot pass for lines of the patch.
func patchName(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r == '"' || r == '\\' }) {
		return name
	}
	var quoted strings.Builder
	for _, b := range []byte(name) {
		if b < ' ' || b == '"' || b == '\\' {
			fmt.Fprintf(&quoted, `\%03o`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	return `"` + quoted.String() + `"`
}
