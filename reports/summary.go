package reports

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	// maxLoggedMutants limits the summary when there is no screen to fit, as in a CI log.
	maxLoggedMutants = 100
	// maxFlakyOnScreen keeps flaky tests from pushing the mutants off a screen.
	maxFlakyOnScreen = 5
	// spareRows leaves room for the line that says what was cut, and for the prompt.
	spareRows = 4
	// shortestPrefix is the least number of characters of an ID in a suggested command.
	shortestPrefix = 4
)

// Summary prints the end of a run: as many undetected mutants as fit a screen, flaky tests, the score and the next step.
func (t Terminal) Summary(r *Report) {
	p := t.printer(r)
	counts := r.Counts()
	notable := p.notableMutants()
	footer := append(p.flakyLines(), p.scoreLine(counts))
	footer = append(footer, p.checkLines(counts)...)
	footer = append(footer, p.nextLine(notable))

	room := t.Height - spareRows - p.rows(footer)
	shown := 0
	for _, m := range notable {
		entry := p.entry(m.File, &m.Mutant)
		room -= p.rows(entry)
		if t.Height > 0 && room < 0 && shown > 0 {
			break
		}
		p.print(entry...)
		shown++
	}
	if rest := counts.undetected() + counts[RuntimeError] - shown; rest > 0 {
		command := "mutbox results"
		if counts[RuntimeError] > 0 {
			command += " --all"
		}
		p.print(line{{fmt.Sprintf("… and %d more: ", rest), dim}, {command, bold}}, nil)
	}
	p.print(footer...)
}

// notableMutants returns the mutants that a summary may show: Survived, NoCoverage, RuntimeError, and last the accepted ones.
func (p *printer) notableMutants() []Located {
	const accepted Status = "accepted"
	byStatus := map[Status][]Located{}
	for path, m := range p.report.inOrder() {
		status := m.Status
		if p.isAccepted(m) {
			status = accepted
		}
		if len(byStatus[status]) < maxLoggedMutants {
			byStatus[status] = append(byStatus[status], Located{path, *m})
		}
	}
	notable := slices.Concat(byStatus[Survived], byStatus[NoCoverage], byStatus[RuntimeError], byStatus[accepted])
	return notable[:min(len(notable), maxLoggedMutants)]
}

// rows returns how many rows of the screen the lines take once they wrap.
func (p *printer) rows(lines []line) int {
	rows := len(lines)
	if p.Width > 0 {
		for _, l := range lines {
			rows += max(l.width()-1, 0) / p.Width
		}
	}
	return rows
}

func (p *printer) flakyLines() []line {
	flaky := p.report.run().FlakyTests
	if len(flaky) == 0 {
		return nil
	}
	lines := []line{{{"flaky or failing tests, which kill nothing:", yellow}}}
	for i, test := range flaky {
		if p.Height > 0 && i == maxFlakyOnScreen {
			lines = append(lines, line{gap, {fmt.Sprintf("… and %d more in the report", len(flaky)-i), dim}})
			break
		}
		test.Name, test.Reason = head(test.Name, maxMessageBytes), head(test.Reason, maxMessageBytes)
		lines = append(lines, line{gap, {test.phrase(), plain}})
	}
	return append(lines, nil)
}

func (p *printer) scoreLine(counts Counts) line {
	emphasis := bold
	switch score, ok := counts.Score(); {
	case !ok:
	case score >= float64(p.report.Thresholds.High):
		emphasis += ";" + green
	case score >= float64(p.report.Thresholds.Low):
		emphasis += ";" + yellow
	default:
		emphasis += ";" + red
	}
	phrases := counts.phrases()
	if len(phrases) == 0 {
		phrases = []span{{"no mutants", plain}}
	}
	if seconds := p.report.run().Seconds; seconds > 0 {
		phrases = append(phrases, span{durationText(time.Duration(seconds * float64(time.Second))), plain})
	}
	return append(line{{counts.scoreText(), emphasis}, gap}, joined(phrases, dot)...)
}

func (p *printer) checkLines(counts Counts) []line {
	lines := append(p.scopeLines(), p.unjudgedLines()...)
	if run := p.report.run(); run.Verified > 0 || run.Changed > 0 {
		lines = append(lines, p.verifiedLine())
	}
	switch cached, loss := p.report.cached(), p.report.run().CacheLoss; {
	case cached > 0 && loss != "":
		lines = append(lines, line{{fmt.Sprintf("%d from the cache, and no more because %s changed", cached, loss), dim}})
	case cached > 0:
		lines = append(lines, line{{fmt.Sprintf("%d from the cache", cached), dim}})
	case loss != "":
		lines = append(lines, line{{"the cache kept nothing, because " + loss + " changed", dim}})
	}
	if open := counts.Open(); open > 0 {
		lines = append(lines, line{{"incomplete: no verdict for " + Plural(open, "mutant"), magenta}})
	}
	return lines
}

func (p *printer) verifiedLine() line {
	run := p.report.run()
	return line{{fmt.Sprintf("%d verified · %d changed", run.Verified, run.Changed), dim}}
}

func (p *printer) nextLine(notable []Located) line {
	var steps []span
	if len(notable) > 0 {
		steps = append(steps, span{"mutbox show " + p.report.uniquePrefix(notable[0].ID), plain})
	}
	steps = append(steps, span{"mutbox report --open", plain})
	return append(line{{"next: ", dim}}, joined(steps, dot)...)
}

func (r *Report) uniquePrefix(id string) string {
	length := min(shortestPrefix, len(id))
	for _, file := range r.Files {
		for i := range file.Mutants {
			other := file.Mutants[i].ID
			for length < len(id) && other != id && strings.HasPrefix(other, id[:length]) {
				length++
			}
		}
	}
	return id[:length]
}
