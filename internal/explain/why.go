// Package explain says why a mutant survived. It compares what one function did, call by call, with the mutant off and on.
// Each language's observer writes the logs that it reads.
package explain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mutbox/reports"
)

const (
	moreThanCompared = ", though there were more than could be compared"
	variesByItself   = "; what varies from run to run is not compared"
)

// privateValue matches a difference in a field that a test should not read.
var privateValue = regexp.MustCompile("^(made|did not make|removed) `[\\w.\\[\\]]*\\.(#|_[a-zA-Z])")

// Compare takes the log of the mutant, and those of the original from before and after it. What differs between those
// two, such as the time, is not the mutant's doing.
func Compare(function string, before, mutated, after Log) reports.Why {
	noises := noisesIn(before, after)
	calls := tallyOf(before, mutated, after, noises, func(subject string) bool { return subject == "" })
	closures := tallyOf(before, mutated, after, noises, func(subject string) bool { return subject == closureSubject })
	definitions := tallyOf(before, mutated, after, noises, func(subject string) bool { return subject == definitionSubject })
	switch {
	case closures.plainest.plainness > calls.plainest.plainness:
		return closures.needsAssertion("calls of the closures of `" + function + "`")
	case calls.differing > 0:
		return calls.needsAssertion("calls")
	case definitions.differing > 0:
		return definitions.needsAssertion("definitions")
	case calls.compared == 0, calls.varying == calls.compared && !hasSteadyPart(before.calls[calls.first], after.calls[calls.first]):
		return reports.Why{}
	}
	text := fmt.Sprintf("none of %d calls of `%s` behaves differently", calls.compared, function)
	if calls.compared == 1 {
		text = fmt.Sprintf("the one call of `%s` behaves the same", function)
	}
	switch {
	case calls.inOwnClosure != "" && closures.logged == 0:
		text = calls.inOwnClosure + ", but no test calls that closure afterwards"
	case calls.inOwnClosure != "":
		text = fmt.Sprintf("%s, but no call of its closures shows that (%d compared)", calls.inOwnClosure, closures.compared)
	case closures.compared > 0:
		text += fmt.Sprintf(", and no call of its closures differs (%d compared)", closures.compared)
	}
	if len(before.cut) > 0 {
		text += moreThanCompared
	}
	if calls.unseen && closures.compared == 0 && calls.inOwnClosure == "" || closures.unseen {
		text += "; what is lazy or very large in its result is not compared"
	}
	if calls.varying+closures.varying > 0 {
		text += variesByItself
	}
	return reports.Why{Needs: reports.NeedsInput, Reason: text}
}

// A tally sums up the comparison of some subjects' calls.
type tally struct {
	logged, compared, differing, varying int
	// isCut says that there were more calls than the log takes.
	isCut, unseen bool
	plainest      difference
	example       Call
	// first is the first call that was compared.
	first callKey
	// inOwnClosure describes the first call that leaves another value in a closure whose calls are logged.
	inOwnClosure string
}

func tallyOf(before, mutated, after Log, noises map[callKey]noise, takes func(subject string) bool) (t tally) {
	for _, key := range before.keys {
		if !takes(key.subject) {
			continue
		}
		t.logged, t.isCut = t.logged+1, t.isCut || before.cut[key.subject]
		original := before.calls[key]
		other, isThere := mutated.calls[key]
		again, isSteady := after.calls[key]
		// One result that differs can change which uses follow, and those are no longer pairs.
		if !isThere || !isSteady || key.subject != "" && original.Call != other.Call {
			continue
		}
		if !slices.Equal(original.Facts, again.Facts) || !slices.Equal(original.Passed, again.Passed) || original.outcome() != again.outcome() {
			t.varying++
		}
		again = noises[callKey{key.subject, key.test, 0}].blur(again)
		if t.compared++; t.compared == 1 {
			t.first = key
		}
		t.unseen = t.unseen || slices.ContainsFunc(original.Facts, func(fact [2]string) bool { return fact[1] == opaque })
		if found := differenceOf(original, other, again); found.text != "" {
			if t.differing++; found.plainness > t.plainest.plainness {
				t.plainest, t.example = found, original
			}
		} else if found := differenceInHeld(original.HeldByOwn, other.HeldByOwn, again.HeldByOwn); found.text != "" && t.inOwnClosure == "" {
			t.inOwnClosure = "`" + original.Call + "` " + found.text
		}
	}
	return t
}

func (t tally) needsAssertion(counted string) reports.Why {
	text := fmt.Sprintf("in %s, `%s` %s, and nothing checked it", reports.ShortTestName(t.example.Test), t.example.Call, t.plainest.text)
	if t.differing > 1 {
		if t.isCut {
			counted = "sampled " + counted
		}
		text += fmt.Sprintf(" (%d of %d %s differ)", t.differing, t.compared, counted)
	}
	if privateValue.MatchString(t.plainest.text) {
		text += "; that value is private, so check a public call that depends on it"
	}
	return reports.Why{Needs: reports.NeedsAssertion, Reason: text}
}

// hasSteadyPart reports whether two runs of a call agree on anything.
func hasSteadyPart(call, again Call) bool {
	return slices.ContainsFunc(call.Facts, func(fact [2]string) bool { return slices.Contains(again.Facts, fact) })
}

// A difference continues a sentence about a call. The plainest one makes the best example.
type difference struct {
	text      string
	plainness int
}

const (
	inClosure = 1 + iota
	inEffect
	inFact
	inOutcome
)

func differenceOf(original, mutated, again Call) difference {
	switch was, is := original.outcome(), mutated.outcome(); {
	case was != again.outcome() || was == is:
	case original.Raised == "" && mutated.Raised == "":
		return difference{is + " in place of " + original.Gave, inOutcome}
	default:
		return difference{is + ", where the original " + was, inOutcome}
	}
	if found := differenceInFacts(original.Facts, mutated.Facts, again.Facts); found.text != "" {
		return found
	}
	if slices.Equal(original.Effects, again.Effects) && !slices.Equal(original.Effects, mutated.Effects) ||
		len(original.Effects) == len(again.Effects) && len(original.Effects) != len(mutated.Effects) {
		return difference{effectsDiffer(original.Effects, mutated.Effects), inEffect}
	}
	return cmp.Or(differenceInPassed(original, mutated, again), differenceInHeld(original.Held, mutated.Held, again.Held))
}

func differenceInFacts(original, mutated, again [][2]string) difference {
	was, is, steady := byName(original), byName(mutated), byName(again)
	// A value that the mutant has put there says more than the parts of the old one that are missing.
	var missing difference
	for _, fact := range slices.Concat(original, mutated) {
		switch name := fact[0]; {
		case was[name] != steady[name] || was[name] == is[name]:
		case was[name] == "" && hasVaryingKey(name, was, steady):
		case is[name] == "" && was[name] == "undefined":
			missing = cmp.Or(missing, difference{fmt.Sprintf("left out the key `%s`, which the original sets to undefined", name), inFact})
		case is[name] == "", is[name] == gone && was[name] != "":
			missing = cmp.Or(missing, difference{fmt.Sprintf("did not make `%s` %s", name, was[name]), inFact})
		case is[name] == gone:
			missing = cmp.Or(missing, difference{fmt.Sprintf("removed `%s`, which the original does not", name), inFact})
		case was[name] == "":
			return difference{fmt.Sprintf("made `%s` %s, which the original does not", name, is[name]), inFact}
		default:
			return difference{fmt.Sprintf("made `%s` %s in place of %s", name, is[name], was[name]), inFact}
		}
	}
	return missing
}

func differenceInHeld(original, mutated, again [][2]string) difference {
	if original == nil || mutated == nil || again == nil {
		return difference{}
	}
	if found := differenceInFacts(original, mutated, again); found.text != "" {
		return difference{found.text, inClosure}
	}
	return difference{}
}

// differenceInPassed finds what the short text of an effect leaves out, or what stands beside an argument that varies.
func differenceInPassed(original, mutated, again Call) difference {
	is, steady := byName(mutated.Passed), byName(again.Passed)
	for _, fact := range original.Passed {
		switch name, was := fact[0], fact[1]; {
		case was != steady[name] || was == is[name]:
		case is[name] == "":
			return difference{fmt.Sprintf("did not pass on `%s` as %s", name, was), inEffect}
		default:
			return difference{fmt.Sprintf("passed on `%s` as %s in place of %s", name, is[name], was), inEffect}
		}
	}
	return difference{}
}

var subscript = regexp.MustCompile(`\[[^\]]*\]`)

// hasVaryingKey reports whether the original has such a fact too, under a key that is new in each run, as an address is.
func hasVaryingKey(name string, was, again map[string]string) bool {
	shape := subscript.ReplaceAllString(name, "[]")
	for other := range was {
		if (again[other] == "" || again[other] == varied) && subscript.ReplaceAllString(other, "[]") == shape {
			return true
		}
	}
	return false
}

func effectsDiffer(was, is []string) string {
	first := 0
	for first < min(len(was), len(is)) && was[first] == is[first] {
		first++
	}
	switch {
	case len(is) < len(was):
		return "left out `" + was[first] + "`"
	case len(is) > len(was):
		return "also did `" + is[first] + "`"
	}
	return "did `" + is[first] + "` in place of `" + was[first] + "`"
}

func (c Call) outcome() string {
	if c.Raised != "" {
		return "raised " + c.Raised
	}
	return strings.TrimSpace("gave " + c.Gave)
}

func byName(pairs [][2]string) map[string]string {
	facts := make(map[string]string, len(pairs))
	for _, fact := range pairs {
		facts[fact[0]] = fact[1]
	}
	return facts
}
