package reports

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// contextLines is how many unchanged lines Show prints on each side of the diff.
const contextLines = 3

// maxOthersShown is how many further mutants of its gap it names.
const maxOthersShown = 10

// Show prints one mutant: its diff, its verdict and how that was reached, its tests, and its gap if that is not nil.
func (t Terminal) Show(r *Report, located Located, itsGap *Gap) {
	p := t.printer(r)
	m, details := &located.Mutant, located.details()
	source := p.source(located.File)
	first, last := min(m.Location.Start.Line, len(source.lines)), min(m.Location.End.Line, len(source.lines))

	p.print(heading(located.File, m), nil)
	p.context(source, first-contextLines, first-1)
	p.print(source.diff(m, fullDiff)...)
	p.context(source, last+1, last+contextLines)
	p.print(nil)

	p.field("function", details.Function)
	p.field("note", m.Description)
	if details.Pattern != "" {
		p.field("pattern", details.Pattern+" → "+details.MutatedPattern)
	}
	p.field("verdict", m.verdictText())
	p.field("reason", m.StatusReason)
	p.field("lost", details.Lost)
	if p.isAccepted(m) {
		p.field("accepted", cmp.Or(p.Accepted[m.ID], "with no reason given"))
	}
	p.field("how", m.story()...)
	p.field("killed by", p.testList(m.KilledBy, len(m.KilledBy))...)
	p.field("failure", details.Failure)
	p.field("run by", p.testList(m.CoveredBy, m.coveringTests())...)
	if itsGap != nil {
		p.print(nil, line{{fmt.Sprintf("%-11s", fmt.Sprint("gap ", itsGap.Rank)), dim}, {itsGap.Advice, bold}})
		others := p.otherMutants(*itsGap, m.ID, maxOthersShown)
		if itsGap.Mutants[0].ID == m.ID {
			others = append(exampleLines(itsGap.Example), others...)
		}
		for _, other := range others {
			p.print(append(line{{strings.Repeat(" ", 9), plain}}, other...))
		}
	}
}

func (p *printer) context(source *sourceIndex, from, to int) {
	for n := max(from, 1); n <= to; n++ {
		if start, _ := source.bounds(n); start == len(source.text) {
			return
		}
		p.print(line{{strings.TrimRight("    "+head(source.line(n), fullDiff.contextBytes), " "), dim}})
	}
}

func (p *printer) field(label string, values ...string) {
	for _, value := range values {
		for text := range strings.Lines(value) {
			p.print(line{{fmt.Sprintf("%-11s", label), dim}, {strings.TrimRight(text, "\r\n"), plain}})
			label = ""
		}
	}
}

func (p *printer) testList(ids []string, count int) []string {
	var names []string
	for _, id := range ids {
		names = append(names, p.testName(id))
	}
	switch {
	case count == len(ids):
	case len(ids) == 0:
		names = append(names, Plural(count, "test"))
	default:
		names = append(names, fmt.Sprintf("and %d more", count-len(ids)))
	}
	return names
}

func (m *Mutant) verdictText() string {
	text := m.Status.label()
	if m.TestsCompleted > 0 {
		text += " after " + Plural(m.TestsCompleted, "test")
	}
	if m.Duration > 0 {
		text += " in " + durationText(time.Duration(m.Duration*float64(time.Millisecond)))
	}
	if m.details().Outdated {
		text += " (outdated)"
	}
	return text
}
