package reports

import (
	"cmp"
	"fmt"
	"io"
	"strings"
)

// A Terminal prints reports for people. Width and Height are 0 when Out is not a terminal.
type Terminal struct {
	Out           io.Writer
	Color         bool
	Width, Height int
	// Accepted has the IDs of the mutants on the accepted list, each with its reason or "".
	Accepted map[string]string
}

// maxMessageBytes is where a list cuts a name, a reason or a failure. Show prints them whole.
const maxMessageBytes = 300

// Results prints some of a report's mutants, and the score of the whole.
func (t Terminal) Results(r *Report, mutants []Located) {
	p := t.printer(r)
	for _, m := range mutants {
		p.print(p.entry(m.File, &m.Mutant)...)
	}
	p.print(p.scoreLine(r.Counts()))
	p.print(p.scopeLines()...)
}

// List prints a line for each mutant, with no verdict.
func (t Terminal) List(r *Report) {
	p := t.printer(r)
	for path, m := range r.inOrder() {
		l := listLine(path, m, p.source(path).change(m).removed)
		if m.Status == Ignored {
			l = append(l, gap, span{"ignored: " + head(m.StatusReason, maxMessageBytes), dim})
		}
		p.print(l)
	}
	counts := r.Counts()
	total := []span{{Plural(counts.total(), "mutant") + " in " + Plural(len(r.Files), "file"), plain}}
	p.print(joined(append(total, Counts{Ignored: counts[Ignored]}.phrases()...), dot))
}

func listLine(path string, m *Mutant, original string) line {
	return line{
		{fmt.Sprintf("%s:%d:%d", path, m.Location.Start.Line, m.Location.Start.Column), bold}, gap,
		{m.MutatorName, cyan}, gap, {m.ID, dim}, gap,
		{snippet(original), red}, {" → ", dim}, {snippet(m.Replacement), green},
	}
}

// A printer prints one report on a terminal. It keeps the look-up tables, so that they are built only once.
type printer struct {
	Terminal
	*Describer
	testNames map[string]string
}

func (t Terminal) printer(r *Report) *printer {
	return &printer{Terminal: t, Describer: NewDescriber(r), testNames: r.TestNames()}
}

// print ignores a failed write: a closed pipe leaves nobody to tell.
func (p *printer) print(lines ...line) {
	for _, l := range lines {
		fmt.Fprintln(p.Out, l.render(p.Color))
	}
}

func (p *printer) testName(id string) string { return cmp.Or(p.testNames[id], id) }

func heading(path string, m *Mutant) line {
	return joined([]span{
		{fmt.Sprintf("%s:%d", path, m.Location.Start.Line), bold},
		{m.Status.label(), statusStyles[m.Status]},
		{m.MutatorName, cyan},
		{m.ID, dim},
	}, gap)
}

// entry returns a mutant's heading, diff and notes, and the empty line that follows them.
func (p *printer) entry(path string, m *Mutant) []line {
	lines := append([]line{heading(path, m)}, p.source(path).diff(m, briefDiff)...)
	for _, note := range []string{m.Description, m.StatusReason, m.details().Lost, p.testsNote(m), p.acceptedNote(m)} {
		if note != "" {
			first, _, _ := strings.Cut(note, "\n")
			lines = append(lines, line{gap, {head(strings.TrimSuffix(first, "\r"), maxMessageBytes), dim}})
		}
	}
	return append(lines, nil)
}

func (p *printer) isAccepted(m *Mutant) bool {
	_, accepted := p.Accepted[m.ID]
	return accepted && m.Status.Undetected()
}

func (p *printer) acceptedNote(m *Mutant) string {
	if !p.isAccepted(m) {
		return ""
	}
	return strings.TrimSuffix("accepted: "+p.Accepted[m.ID], ": ")
}

func (p *printer) testsNote(m *Mutant) string {
	verb, ids, count := "run by", m.CoveredBy, m.coveringTests()
	if len(m.KilledBy) > 0 {
		verb, ids, count = "killed by", m.KilledBy, len(m.KilledBy)
	}
	if len(ids) == 0 {
		if m.Static && m.Status == Survived {
			return stories["static"]
		}
		return ""
	}
	note := verb + " " + head(ShortTestName(p.testName(ids[0])), maxMessageBytes/2)
	if count > 1 {
		note += fmt.Sprintf(" and %d more", count-1)
	}
	return note
}

func (m *Mutant) coveringTests() int { return max(len(m.CoveredBy), m.details().CoveringTests) }
