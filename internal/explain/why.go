// Package explain says why a mutant survived. It compares what one function did, call by call, with the mutant off and on.
// Each language's observer writes the logs that it reads.
package explain

import (
	"fmt"
	"slices"

	"mutbox/reports"
)

const (
	moreThanCompared = ", though there were more than could be compared"
	variesByItself   = "; what varies from run to run is not compared"
)

// Compare takes the log of the mutant, and those of the original from before and after it. What differs between those
// two, such as the time, is not the mutant's doing.
func Compare(function string, before, mutated, after Log) reports.Why {
	noises := noisesIn(before, after)
	calls := tallyOf(before, mutated, after, noises, func(subject string) bool { return subject == "" })
	closures := tallyOf(before, mutated, after, noises, func(subject string) bool { return subject == closureSubject })
	definitions := tallyOf(before, mutated, after, noises, func(subject string) bool { return subject == definitionSubject })
	callers := tallyOf(before, mutated, after, noises, func(subject string) bool { return subject == callerSubject })
	switch {
	case closures.plainest.plainness > calls.plainest.plainness:
		return closures.whyUnnoticed("calls of the closures of `" + function + "`")
	case calls.differing > 0 && !calls.isInSight && callers.isSurelyTheSame():
		return calls.needsInput("but that changed nothing in what the test's own call gave or left")
	case calls.differing > 0:
		return calls.whyUnnoticed("calls")
	case definitions.differing > 0:
		return definitions.whyUnnoticed("definitions")
	case calls.compared == 0, calls.varying == calls.compared && !hasSteadyPart(before.calls[calls.first], after.calls[calls.first]):
		return reports.Why{}
	}
	// Tests that do not reach the mutant are mostly not run, and they may call the function too.
	text := fmt.Sprintf("none of %d compared calls of `%s` behaves differently", calls.compared, function)
	if calls.compared == 1 {
		text = fmt.Sprintf("the one compared call of `%s` behaves the same", function)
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
	// isInSight says that some difference needs no caller to show it to a test.
	isInSight bool
	// visible counts the calls that differ in more than a private value.
	visible  int
	plainest difference
	example  Call
	// first is the first call that was compared.
	first callKey
	// inOwnClosure describes the first call that leaves another value in a closure whose calls are logged.
	inOwnClosure string
}

type keySet map[callKey]bool

func tallyOf(before, mutated, after Log, noises map[callKey]noise, takes func(subject string) bool) (t tally) {
	logged, compared, differing, visible := keySet{}, keySet{}, keySet{}, keySet{}
	for _, key := range before.keys {
		if !takes(key.subject) {
			continue
		}
		use := before.useOf(key)
		logged[use], t.isCut = true, t.isCut || before.cut[key.subject]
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
		if len(compared) == 0 {
			t.first = key
		}
		compared[use] = true
		t.unseen = t.unseen || slices.ContainsFunc(original.Facts, func(fact [2]string) bool { return fact[1] == opaque })
		if found := differenceOf(original, other, again); found.text != "" {
			t.isInSight = t.isInSight || !original.IsHidden || found.plainness == inEffect
			if differing[use] = true; found.plainness != inPrivate {
				visible[use] = true
			}
			if found.plainness > t.plainest.plainness {
				t.plainest, t.example = found, original
			}
		} else if found := differenceInHeld(original.HeldByOwn, other.HeldByOwn, again.HeldByOwn); found.text != "" && t.inOwnClosure == "" {
			t.inOwnClosure = "`" + original.Call + "` " + found.text
		}
	}
	t.logged, t.compared, t.differing, t.visible = len(logged), len(compared), len(differing), len(visible)
	return t
}

// isSurelyTheSame reports whether all calls were compared whole, and none differs.
func (t tally) isSurelyTheSame() bool {
	return t.compared > 0 && t.compared == t.logged && t.differing+t.varying == 0 && !t.unseen && !t.isCut
}

// whyUnnoticed is for a tally in which some calls differ.
func (t tally) whyUnnoticed(counted string) reports.Why {
	if t.plainest.plainness == inPrivate {
		return t.needsInput(isPrivateValue)
	}
	text := t.exampleText() + ", and nothing checked it"
	if t.visible > 1 {
		if t.isCut {
			counted = "sampled " + counted
		} else {
			counted = "compared " + counted
		}
		text += fmt.Sprintf(" (%d of %d %s differ)", t.visible, t.compared, counted)
	}
	return reports.Why{Needs: reports.NeedsAssertion, Reason: text}
}

func (t tally) needsInput(because string) reports.Why {
	return reports.Why{Needs: reports.NeedsInput, Reason: t.exampleText() + ", " + because}
}

func (t tally) exampleText() string {
	return fmt.Sprintf("in %s, `%s` %s", reports.ShortTestName(t.example.Test), t.example.Call, t.plainest.text)
}

// hasSteadyPart reports whether two runs of a call agree on anything.
func hasSteadyPart(call, again Call) bool {
	return slices.ContainsFunc(call.Facts, func(fact [2]string) bool { return slices.Contains(again.Facts, fact) })
}
