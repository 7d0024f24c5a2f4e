package reports

import (
	"fmt"
	"strings"
	"time"
)

const (
	// maxInSummary limits the gaps, and the other entries, also when there is no screen to fit, as in a CI log.
	maxInSummary = 20
	// maxFlakyOnScreen keeps flaky tests from pushing the mutants off a screen.
	maxFlakyOnScreen = 5
	// spareRows leaves room for the lines that say what was cut, and for the prompt.
	spareRows = 5
	// shortestPrefix is the least number of characters of an ID in a suggested command.
	shortestPrefix = 4
)

// Summary prints the end of a run: as many of the first gaps as fit a screen, flaky tests, the score and the next step.
// Mutants with no verdict and accepted ones get what room is left.
func (t Terminal) Summary(r *Report) {
	p := t.printer(r)
	counts, gaps := r.Counts(), p.openGaps()
	footer := append(p.flakyLines(), p.scoreLine(counts))
	footer = append(footer, p.checkLines(counts)...)
	footer = append(footer, p.nextLine(gaps))

	room, first := t.Height-spareRows-p.rows(footer), true
	fits := func(entry []line) bool {
		room -= p.rows(entry)
		fitting := t.Height == 0 || room >= 0 || first
		if first = false; fitting {
			p.print(entry...)
		}
		return fitting
	}
	others := maxOthersInGap
	if t.Height > 0 && len(gaps) > 1 {
		others = 0 // on a screen, a further gap says more than a further mutant
	}
	shown := 0
	for shown < min(len(gaps), maxInSummary) && fits(p.gapEntry(gaps[shown], others)) {
		shown++
	}
	if rest := len(gaps) - shown; rest > 0 {
		p.print(line{{"… and " + Plural(rest, "more gap") + ": ", dim}, {"mutbox gaps", bold}}, nil)
	}
	aside := p.mutantsInNoGap()
	for shown = 0; shown < min(len(aside), maxInSummary) && fits(p.entry(aside[shown].File, &aside[shown].Mutant)); {
		shown++
	}
	if rest := len(aside) - shown; rest > 0 {
		p.print(line{{fmt.Sprintf("… and %d accepted or without verdict: ", rest), dim}, {"mutbox results --all", bold}}, nil)
	}
	p.print(footer...)
}

// mutantsInNoGap returns the others that a summary may show: RuntimeError, and then the accepted ones.
func (p *printer) mutantsInNoGap() []Located {
	var failed, accepted []Located
	for path, m := range p.report.inOrder() {
		if m.Status == RuntimeError {
			failed = append(failed, Located{path, *m})
		} else if p.isAccepted(m) {
			accepted = append(accepted, Located{path, *m})
		}
	}
	return append(failed, accepted...)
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

func (p *printer) nextLine(gaps []Gap) line {
	var steps []span
	if len(gaps) > 0 {
		steps = append(steps, span{"mutbox show " + p.report.uniquePrefix(gaps[0].Mutants[0].ID), plain})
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
