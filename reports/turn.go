package reports

import (
	"fmt"
)

// maxInTurn limits each list that a turn of mutbox watch prints, so that its kills stay on the screen.
const maxInTurn = 8

// Saved heads a turn with the time and the files that have changed.
func (t Terminal) Saved(clock, files string) {
	t.printer(New()).print(nil, line{{clock, dim}, gap, {files, bold}})
}

// Waiting ends a turn.
func (t Terminal) Waiting() {
	t.printer(New()).print(line{{"waiting for a save · Ctrl-C ends", dim}})
}

// Kill prints one line for a mutant that has just been detected.
func (t Terminal) Kill(result Result) {
	text := result.Status.label()
	if result.KillingTest != "" {
		text += " by " + head(ShortTestName(result.KillingTest), maxMessageBytes)
	}
	t.printer(New()).print(append(mention(result.File, &result.Mutant, result.Original), gap, span{text, green}))
}

// Turn prints what has become of the undetected mutants, the new ones with their diffs, those that are left, and the
// tally. told has the IDs that Kill has printed.
func (t Terminal) Turn(c *Recheck, told map[string]bool) {
	before, p := c.Before.ByID(), t.printer(c.Run)
	for path, m := range c.Run.inOrder() {
		was := before[m.ID].Status
		if told[m.ID] != m.Status.Detected() && was.Undetected() || m.Status == RuntimeError {
			p.print(p.answer(path, m, was))
		}
	}
	t.gone(c)

	p = t.printer(c.After)
	var added, left []Located
	for _, m := range c.Left {
		if !before[m.ID].Status.Undetected() {
			added = append(added, m)
		} else if !p.isAccepted(&m.Mutant) {
			left = append(left, m)
		}
	}
	for _, m := range added[:min(len(added), maxInTurn)] {
		entry := p.entry(m.File, &m.Mutant)
		entry[0] = append(entry[0], gap, span{"new", bold})
		p.print(entry...)
	}
	for _, m := range left[:min(len(left), maxInTurn)] {
		p.print(append(p.mention(m.File, &m.Mutant), gap, span{m.Status.label(), statusStyles[m.Status]}))
	}
	if rest := len(c.Left) - min(len(added), maxInTurn) - min(len(left), maxInTurn); rest > 0 {
		p.print(line{{fmt.Sprintf("… and %d more: ", rest), dim}, {"mutbox results", bold}})
	}
	t.Tally(c)
}
