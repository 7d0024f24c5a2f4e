package reports

import (
	"fmt"
	"time"
)

// A Recheck is what came of judging some mutants again.
type Recheck struct {
	// Before and After are the standing results. Run has only the mutants that were to be judged.
	Before, Run, After *Report
	// Gone are the mutants of Before that were to be judged, but whose own code has changed.
	Gone []Located
	// Left, if a session sets it, are the undetected mutants of After that it watches.
	Left []Located
}

// ByID returns every mutant under its ID.
func (r *Report) ByID() map[string]Located {
	byID := map[string]Located{}
	for path, file := range r.Files {
		for _, m := range file.Mutants {
			byID[m.ID] = Located{path, m}
		}
	}
	return byID
}

// Answers prints a line for each mutant whose status has changed or that is gone. With all, it prints the others too.
// told has the IDs that Kill has printed, which get a line only if their kills were taken back.
func (t Terminal) Answers(c *Recheck, all bool, told map[string]bool) {
	before, p := c.Before.ByID(), t.printer(c.Run)
	for path, m := range c.Run.inOrder() {
		was := before[m.ID].Status
		if isNews := all || m.Status != was && m.Status != Pending; told[m.ID] && !m.Status.Detected() || !told[m.ID] && isNews {
			p.print(p.answer(path, m, was))
		}
	}
	t.gone(c)
}

func (t Terminal) gone(c *Recheck) {
	p := t.printer(c.Before)
	for _, m := range c.Gone {
		p.print(append(p.mention(m.File, &m.Mutant), gap, span{"gone: its code has changed", dim}))
	}
}

// mention names a mutant in one line.
func (p *printer) mention(path string, m *Mutant) line {
	return mention(path, m, p.source(path).change(m).removed)
}

func mention(path string, m *Mutant, original string) line {
	return line{
		{fmt.Sprintf("%s:%d", path, m.Location.Start.Line), bold}, gap, {m.ID, dim}, gap,
		{snippet(original), red}, {" → ", dim}, {snippet(m.Replacement), green},
	}
}

// answer says what has become of a mutant that had the status was.
func (p *printer) answer(path string, m *Mutant, was Status) line {
	text := m.Status.label()
	switch {
	case len(m.KilledBy) > 0:
		text += " by " + head(ShortTestName(p.testName(m.KilledBy[0])), maxMessageBytes)
	case m.Status == was && m.Status.Undetected():
		text += " again"
	case m.Status.Undetected() && was != "":
		text += ", and was " + was.label()
	case m.StatusReason != "":
		text += ": " + head(m.StatusReason, maxMessageBytes)
	}
	answer := append(p.mention(path, m), gap, span{text, statusStyles[m.Status]})
	if note := p.acceptedNote(m); note != "" {
		return append(answer, gap, span{head(note, maxMessageBytes), dim})
	}
	return answer
}

// Tally prints the tests that fail with no mutant, and one line that counts what has changed and what is left.
func (t Terminal) Tally(c *Recheck) {
	var detected, fresh, added, still int
	before := c.Before.ByID()
	for _, m := range c.Run.inOrder() {
		switch was := before[m.ID].Status; {
		case m.Status.Detected() && was == "":
			fresh++
		case m.Status.Detected() && !was.Detected():
			detected++
		case m.Status.Undetected() && was.Undetected():
			still++
		case m.Status.Undetected():
			added++
		}
	}
	var phrases []span
	say := func(holds bool, count int, what string, s style) {
		if holds {
			phrases = append(phrases, span{fmt.Sprintf("%d %s", count, what), s})
		}
	}
	left, open := c.After.Counts().undetected(), c.Run.Counts().Open()
	say(true, detected, "killed", green)
	say(fresh > 0, fresh, "new and detected", green)
	say(added > 0, added, "newly undetected", red)
	say(len(c.Gone) > 0, len(c.Gone), "gone", dim)
	say(open > 0, open, "without verdict", magenta)
	say(true, still, "still undetected", plain)
	say(left != still+added, left, "undetected in all", plain)
	if seconds := c.Run.run().Seconds; seconds > 0 {
		phrases = append(phrases, span{durationText(time.Duration(seconds * float64(time.Second))), plain})
	}
	p := t.printer(c.Run)
	p.print(p.flakyLines()...)
	p.print(joined(phrases, dot))
}

// Verified prints the score of the standing results, and how many verdicts the run has checked and overturned.
func (t Terminal) Verified(c *Recheck) {
	p := t.printer(c.Run)
	p.print(p.flakyLines()...)
	p.print(t.printer(c.After).scoreLine(c.After.Counts()))
	p.print(t.printer(c.After).scopeLines()...)
	p.print(p.verifiedLine())
}
