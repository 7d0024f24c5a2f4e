package reports

import (
	"cmp"
	"fmt"
	"time"
)

// A Round is several mutants that were tested at once. The verdict is the round's, and each mutant repeats it.
type Round struct {
	Round        int     `json:"round"`
	Seed         int     `json:"seed"`
	Status       Status  `json:"status"`
	StatusReason string  `json:"statusReason,omitempty"`
	KillingTest  string  `json:"killingTest,omitempty"`
	Failure      string  `json:"failure,omitempty"`
	Duration     float64 `json:"duration,omitempty"` // milliseconds
	Probe
	// Replaces is the status in this round's previous record, if it had one.
	Replaces Status   `json:"replaces,omitempty"`
	Mutants  []Result `json:"mutants"`
}

// A Soak sums up the rounds of `mutbox rounds`. It has no score, as one mutant of a round can hide the rest.
type Soak struct {
	Seed       int
	Counts     Counts
	FlakyTests []FlakyTest
	Took       time.Duration
}

// Round prints a line for the round, and one for each of its mutants if the tests passed.
func (t Terminal) Round(r Round) {
	p := t.printer(&Report{})
	spans := []span{{fmt.Sprint("round ", r.Round), bold}, {statusLabels[r.Status], statusStyles[r.Status]}, {Plural(len(r.Mutants), "mutant"), plain}}
	if note := cmp.Or(ShortTestName(r.KillingTest), r.StatusReason); note != "" {
		spans = append(spans, span{head(note, maxMessageBytes), dim})
	}
	p.print(joined(spans, gap))
	if !r.Status.Undetected() {
		return
	}
	for _, m := range r.Mutants {
		p.print(append(line{gap}, listLine(m.File, &m.Mutant, m.Original)...))
	}
}

// Soak prints the summary at the end of `mutbox rounds`.
func (t Terminal) Soak(s *Soak) {
	p := t.printer(&Report{Mutbox: &Run{FlakyTests: s.FlakyTests}})
	p.print(nil)
	p.print(p.flakyLines()...)
	phrases := append(s.Counts.phrases(), span{durationText(s.Took), plain}, span{fmt.Sprint("seed ", s.Seed), plain})
	p.print(append(line{{Plural(s.Counts.total(), "round"), bold}, gap}, joined(phrases, dot)...))
}
