package reports

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxOthersInGap is how many of a gap's further mutants a list names.
const maxOthersInGap = 3

// OpenGaps returns the gaps among the undetected mutants that are not accepted.
func (t Terminal) OpenGaps(r *Report) []Gap { return t.printer(r).openGaps() }

func (p *printer) openGaps() []Gap {
	return p.Describer.Gaps(slices.DeleteFunc(p.report.Undetected(), func(m Located) bool { return p.isAccepted(&m.Mutant) }))
}

// Gaps prints each gap, and then the score.
func (t Terminal) Gaps(r *Report, gaps []Gap) {
	p := t.printer(r)
	for _, gap := range gaps {
		p.print(p.gapEntry(gap, maxOthersInGap)...)
	}
	p.print(p.scoreLine(r.Counts()))
	p.print(p.scopeLines()...)
}

// gapEntry returns a gap's advice, the entry of its lead, and a line for each of some other mutants.
func (p *printer) gapEntry(g Gap, others int) []line {
	entry := p.entry(g.File, g.Mutants[0])
	lines := append([]line{{{strconv.Itoa(g.Rank) + ". ", bold}, {g.Advice, bold}}}, entry[:len(entry)-1]...)
	lines = append(lines, exampleLines(g.Example)...)
	return append(append(lines, p.otherMutants(g, g.Mutants[0].ID, others)...), nil)
}

func exampleLines(example string) (lines []line) {
	label := "for example: "
	for statement := range strings.Lines(head(example, MaxExampleBytes)) {
		lines = append(lines, line{gap, {label, dim}, {strings.TrimSuffix(statement, "\n"), cyan}})
		label = strings.Repeat(" ", len(label))
	}
	return lines
}

// otherMutants names at most so many of a gap's mutants, but for one, and counts the rest.
func (p *printer) otherMutants(g Gap, except string, most int) (lines []line) {
	for _, m := range g.Mutants {
		if len(lines) == most {
			break
		}
		if m.ID != except {
			lines = append(lines, line{
				gap, {fmt.Sprintf("also line %d: ", m.Location.Start.Line), dim}, {p.Change(Located{g.File, *m}), plain}, gap, {m.ID, dim},
			})
		}
	}
	if rest := len(g.Mutants) - 1 - len(lines); rest > 0 {
		lines = append(lines, line{gap, {"and " + Plural(rest, "more mutant") + " in this gap", dim}})
	}
	return lines
}

// Located prints a mutant on one line that editors can jump to, after the advice for its gap. name is its file's path for the editor.
func (t Terminal) Located(d *Describer, name string, m Located, advice string) {
	text := fmt.Sprintf("%s:%d:%d: %s: ", name, m.Location.Start.Line, m.Location.Start.Column, m.Status.label())
	if advice != "" {
		text += advice + ": "
	}
	(&printer{Terminal: t}).print(line{{fmt.Sprintf("%s%s (%s, %s)", text, d.Change(m), head(m.MutatorName, maxMessageBytes), head(m.ID, maxMessageBytes)), plain}})
}

// GapsByMutant returns the gap of each mutant that is in one.
func GapsByMutant(gaps []Gap) func(Located) *Gap {
	found := map[[2]string]*Gap{}
	for i, gap := range gaps {
		for _, m := range gap.Mutants {
			found[[2]string{gap.File, m.ID}] = &gaps[i]
		}
	}
	return func(m Located) *Gap { return found[[2]string{m.File, m.ID}] }
}
