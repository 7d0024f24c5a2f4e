package reports

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// Gaps that plainly need the same test are merged. Those that may need the same test are spread over the ranks.

var (
	returnsVariable = regexp.MustCompile(`^return (\w+);?$`)
	fillsVariable   = regexp.MustCompile(`^(\w+)(\.\w+\(|\[.*\] = | \+= | << )`)
)

// mergeRepeats gives one key to the survivors in a block that tests ignore, and to those that build a result which no test looks at.
func (f *gapFinder) mergeRepeats(keys []gapKey) {
	type variable struct{ function, name string }
	unread := map[variable]int{}
	for i, m := range f.judged {
		if m.Status == Survived && m.MutatorName == "return_value" {
			if returned := returnsVariable.FindStringSubmatch(f.code(f.lineOf(m))); returned != nil {
				unread[variable{keys[i].function, returned[1]}] = keys[i].line
			}
		}
	}
	for i, m := range f.judged {
		key := &keys[i]
		if m.Status != Survived || key.line == 0 {
			continue
		}
		if filled := fillsVariable.FindStringSubmatch(f.code(key.line)); filled != nil && unread[variable{key.function, filled[1]}] > 0 {
			key.line = unread[variable{key.function, filled[1]}]
			continue
		}
		for depth := 0; depth < maxNesting && f.isIgnored(f.parent[key.line]); depth++ {
			key.line = f.parent[key.line]
		}
	}
}

// A topic is something that gaps can have in common. Each gap lowers the later ones of its topics.
type topic struct {
	name string
	// next is the factor for each earlier gap, and floor the least that all of them together come to.
	next, floor float64
}

var (
	changesField = regexp.MustCompile(`^(?:self|this)\.(\w+)`)
	quotedText   = regexp.MustCompile(`"[^"]*"|'[^']*'`)
	onlyCalls    = regexp.MustCompile(`^(return )?(await )?[\w.]+\(.*\);?$`)
)

func (f *gapFinder) topicsOf(gap *Gap) []topic {
	lead := gap.Mutants[0]
	line := cmp.Or(gap.line, f.lineOf(lead))
	topics := []topic{
		{"file " + f.path, 0.98, 0.9},
		// The same code in two places has the same reason to survive, and mostly one test with two rows serves both.
		{"code " + cmp.Or(f.conditionOf(line), f.code(f.lineOf(lead))), 0.55, 0.3},
		// So does code that differs only in its texts.
		{"shape " + lead.MutatorName + quotedText.ReplaceAllString(f.code(f.lineOf(lead)), ""), 0.75, 0.45},
	}
	// One test of an option tends to cover its default, and each function that hands it on.
	if s := f.siteOf(lead, line); s.isDefault() {
		topics = append(topics, optionTopic(s.parameter()))
	} else if lead.MutatorName == "argument_removal" {
		topics = append(topics, optionTopic(s.removed))
	}
	if lead.MutatorName == "operand_removal" {
		topics = append(topics, topic{"operand " + f.droppedOperand(lead), 0.7, 0.45})
	}
	if field := changesField.FindStringSubmatch(f.code(f.lineOf(lead))); field != nil {
		topics = append(topics, topic{"field " + field[1], 0.65, 0.5})
	}
	if outer := outerName(gap.Function); gap.Kind == uncalledFunction && outer != "" {
		topics = append(topics, topic{"uncalled " + f.path + " " + outer, 0.8, 0.5})
	}
	// Functions that only hand their arguments on mostly come in families, and one test with a row for each serves them all.
	if gap.Kind == uncalledFunction && gap.FirstLine == gap.LastLine && onlyCalls.MatchString(f.code(gap.LastLine)) {
		topics = append(topics, topic{"forwarder", 0.8, 0.5})
	}
	function := f.functionAround(line)
	if function == nil {
		return append(topics, topic{fmt.Sprint("function ", f.path, " ", gap.Function), 0.8, 0.6})
	}
	// An input that enters a block tends to run all of it.
	block := line
	for depth := 0; depth < maxNesting && f.parent[block] > function.line; depth++ {
		block = f.parent[block]
	}
	return append(topics, topic{fmt.Sprint("function ", f.path, " ", function.line), 0.82, 0.62}, topic{fmt.Sprint("block ", f.path, " ", block), 0.8, 0.65})
}

func optionTopic(argument string) topic {
	name, _, _ := strings.Cut(strings.Trim(argument, ", \t\r\n"), "=")
	return topic{"option " + name, 0.7, 0.45}
}

func rankGaps(gaps []Gap) []Gap {
	byHarm := func(a, b Gap) int { return cmp.Compare(b.harm, a.harm) }
	slices.SortStableFunc(gaps, byHarm)
	earlier := map[string]float64{}
	for i := range gaps {
		topics := gaps[i].topics
		if example := gaps[i].Example; example != "" {
			topics = append(slices.Clip(topics), topic{"example " + example, 0.2, 0.2})
		}
		for _, t := range topics {
			gaps[i].harm *= max(math.Pow(t.next, earlier[t.name]), t.floor)
			earlier[t.name]++
		}
	}
	// The change under review has opened a gap whose mutant was detected before, so that comes first.
	slices.SortStableFunc(gaps, func(a, b Gap) int { return cmp.Or(cmp.Compare(b.isNew(), a.isNew()), byHarm(a, b)) })
	for i := range gaps {
		gaps[i].Rank = i + 1
	}
	return gaps
}

// isNew returns 1 if the base of --diff detects the gap's lead, and otherwise 0.
func (g Gap) isNew() int { return min(len(g.Mutants[0].details().Lost), 1) }
