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

// Annotations returns the workflow commands that mark the first gaps among these mutants, as errors or warnings.
func Annotations(r *Report, mutants []Located, level string) string {
	var out strings.Builder
	describer := NewDescriber(r)
	gaps := describer.Gaps(mutants)
	for _, gap := range gaps[:min(len(gaps), MaxAnnotations)] {
		m, text := gap.Lead(), Printable(gap.Advice)+".\n"+describer.finding(gap.Lead())
		if rest := len(gap.Mutants) - 1; rest > 0 {
			text += ".\nThis gap has " + Plural(rest, "more mutant")
		}
		start, end := m.Location.Start, m.Location.End
		fmt.Fprintf(&out, "::%s file=%s,line=%d,endLine=%d", level, commandProperty.Replace(Printable(r.inRepository(m.File))), start.Line, end.Line)
		if start.Line == end.Line {
			fmt.Fprintf(&out, ",col=%d,endColumn=%d", start.Column, end.Column)
		}
		fmt.Fprintf(&out, ",title=Mutant %s::%s\n", m.Status.label(), commandData.Replace(text))
	}
	if rest := len(gaps) - MaxAnnotations; rest > 0 {
		fmt.Fprintf(&out, "::notice title=mutbox::GitHub shows %d annotations. The step's summary has the mutants of %s.\n", MaxAnnotations, Plural(rest, "more gap"))
	}
	return out.String()
}

// StepSummary returns the Markdown report with these mutants in ranked order, cut to GitHub's limit.
func StepSummary(r *Report, mutants []Located) []byte {
	gaps := NewDescriber(r).Gaps(mutants)
	return r.markdown(gaps, ranked(gaps), summaryRoom)
}
