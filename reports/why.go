package reports

import "fmt"

// A Why says what the tests lack for an undetected mutant. It is empty if that is not known.
type Why struct {
	Needs  Need   `json:"needs"`
	Reason string `json:"reason"`
}

// A Need is one of the three things that can be missing.
type Need string

// The needs.
const (
	NeedsReach     Need = "reach"
	NeedsInput     Need = "input"
	NeedsAssertion Need = "assertion"
)

var needPhrases = map[Need]string{NeedsReach: "a test that reaches it", NeedsInput: "a new input", NeedsAssertion: "an assertion"}

// Unreached is the reason for each mutant that is not covered.
var Unreached = Why{NeedsReach, "no test runs this code"}

// Why prints the reason, as the last field of Show.
func (t Terminal) Why(why Why) {
	p := &printer{Terminal: t}
	p.print(line{{fmt.Sprintf("%-11s", "needs"), dim}, {needPhrases[why.Needs], bold}, {": " + head(why.Reason, 3*maxMessageBytes), plain}})
}

// Suggested says for each mutant which new test kills it, or why none was found.
func (t Terminal) Suggested(r *Report, mutants []Located, killers, misses map[string]string) {
	p := t.printer(r)
	for _, m := range mutants {
		answer := span{"no test: " + misses[m.ID], dim}
		if killer := killers[m.ID]; killer != "" {
			answer = span{"killed by " + killer, green}
		}
		p.print(append(p.mention(m.File, &m.Mutant), gap, answer))
	}
	tally := fmt.Sprintf("found a test for %d of %s", len(killers), Plural(len(mutants), "mutant"))
	if len(killers) > 0 {
		tally += "; each pins what the code does today, so check that this is right"
	}
	p.print(line{{tally, bold}}, nil)
}
