package reports

import (
	"fmt"
	"strings"
)

const (
	// MaxAnnotations is how many annotations of one level GitHub keeps for a step.
	MaxAnnotations = 10
	// MaxStepSummary is the size past which GitHub drops a step's summary.
	// We stop adding rows at summaryRoom, which leaves ample room for the last one.
	MaxStepSummary = 1 << 20
	summaryRoom    = 900 << 10
)

var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotations returns the workflow commands that mark the highest-ranked of these mutants, as errors or warnings.
func Annotations(r *Report, mutants []Located, level string) string {
	var out strings.Builder
	describer := NewDescriber(r)
	for _, m := range ranked(mutants)[:min(len(mutants), MaxAnnotations)] {
		start, end := m.Location.Start, m.Location.End
		fmt.Fprintf(&out, "::%s file=%s,line=%d,endLine=%d", level, commandProperty.Replace(Printable(r.inRepository(m.File))), start.Line, end.Line)
		if start.Line == end.Line {
			fmt.Fprintf(&out, ",col=%d,endColumn=%d", start.Column, end.Column)
		}
		fmt.Fprintf(&out, ",title=Mutant %s::%s\n", m.Status.label(), commandData.Replace(describer.finding(m)))
	}
	if rest := len(mutants) - MaxAnnotations; rest > 0 {
		fmt.Fprintf(&out, "::notice title=mutbox::GitHub shows %d annotations. The step's summary has %d more.\n", MaxAnnotations, rest)
	}
	return out.String()
}

// StepSummary returns the Markdown report with these mutants in ranked order, cut to GitHub's limit.
func StepSummary(r *Report, mutants []Located) []byte {
	return r.markdown(ranked(mutants), summaryRoom)
}
