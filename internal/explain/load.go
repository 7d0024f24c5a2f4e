package explain

import (
	"fmt"

	"mutbox/reports"
)

// Code outside functions has no calls to compare. If it sets a name, the value that this has after loading stands for them.
// A pattern is judged by its uses, since its text always differs and no test should check that.

// CompareLoads takes logs in the order of Compare, each with one record of a name's value. It gives no reason if it
// sees no difference, since no input could show one that it has missed.
func CompareLoads(before, mutated, after Log) reports.Why {
	var loads []Call
	for _, log := range []Log{before, mutated, after} {
		load, found := log.calls[callKey{}]
		if !found {
			return reports.Why{}
		}
		loads = append(loads, load)
	}
	found := differenceOf(loads[0], loads[1], loads[2])
	if found.text == "" {
		return reports.Why{}
	}
	if found.plainness == inPrivate {
		return reports.Why{Needs: reports.NeedsInput, Reason: fmt.Sprintf("loading the file %s, %s", found.text, isPrivateValue)}
	}
	return reports.Why{Needs: reports.NeedsAssertion, Reason: fmt.Sprintf("loading the file %s, and nothing checked it", found.text)}
}

// CompareUses takes the same logs, and compares the uses of those patterns in a name's value that the mutant changes.
func CompareUses(name string, before, mutated, after Log) reports.Why {
	changed := map[string]bool{}
	copied, cut := false, before.cut[""]
	for subject, text := range before.patterns {
		if other := mutated.patterns[subject]; other != "" && other != text && after.patterns[subject] == text {
			changed[subject], copied, cut = true, copied || before.copied[subject], cut || before.cut[subject]
		}
	}
	uses := tallyOf(before, mutated, after, noisesIn(before, after), func(subject string) bool { return changed[subject] })
	text := fmt.Sprintf("none of %d uses of the pattern in `%s` gives a different result", uses.compared, name)
	switch {
	case uses.differing > 0:
		return uses.whyUnnoticed("uses")
	case len(changed) == 0, copied, uses.compared == 0 && uses.logged > 0:
		return reports.Why{}
	case uses.compared == 0:
		return reports.Why{Needs: reports.NeedsReach, Reason: fmt.Sprintf("no test uses the pattern in `%s`", name)}
	case cut:
		text += moreThanCompared
	case uses.compared == 1:
		text = fmt.Sprintf("the one use of the pattern in `%s` gives the same result", name)
	}
	if uses.varying > 0 || uses.compared < uses.logged {
		text += variesByItself
	}
	return reports.Why{Needs: reports.NeedsInput, Reason: text}
}
