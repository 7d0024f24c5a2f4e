// Package explain says why a mutant survived. It compares what one function did, call by call, with the mutant off and on.
// Each language's observer writes the logs that it reads.
package explain

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mutbox/reports"
)

// A Call is one line of an observer's log.
type Call struct {
	// Index counts the function's calls within Test.
	Test  string
	Index int
	// Call and Gave spell the call and its result briefly. Raised is the type of its error, if it had one.
	Call, Gave, Raised string
	// Facts are pairs of an expression and its value: those of the result, and those that the call changed elsewhere.
	Facts [][2]string
	// Effects are what it printed, logged or did to files, and its calls of the callbacks and objects that it was given.
	Effects []string
	// Passed are the facts about the arguments of those calls.
	Passed [][2]string
	// Cut stands alone on a line, and says that there were more calls than the log takes.
	Cut bool
}

// opaque is the value of a fact that the observer could not look into, and gone that of one which a call has removed.
const opaque, gone = "<opaque>", "<gone>"

type callKey struct {
	test  string
	index int
}

// A Log has the calls of one run of the tests.
type Log struct {
	// keys are in the order of the tests, and a call comes before those that it makes.
	keys  []callKey
	calls map[callKey]Call
	cut   bool
}

// ReadLog skips a line that it cannot read, since a process may have ended in the middle of one.
func ReadLog(text []byte) Log {
	log, testOrder := Log{calls: map[callKey]Call{}}, map[string]int{}
	for line := range bytes.Lines(text) {
		var call Call
		if json.Unmarshal(line, &call) != nil {
			continue
		}
		key := callKey{call.Test, call.Index}
		if _, known := log.calls[key]; call.Cut || known {
			log.cut = log.cut || call.Cut
			continue
		}
		log.keys, log.calls[key], testOrder[call.Test] = append(log.keys, key), call, cmp.Or(testOrder[call.Test], len(testOrder)+1)
	}
	slices.SortFunc(log.keys, func(a, b callKey) int { return cmp.Or(testOrder[a.test]-testOrder[b.test], a.index-b.index) })
	return log
}

// IsEmpty reports whether the function was never called.
func (l Log) IsEmpty() bool { return len(l.keys) == 0 }

// Compare takes the log of the mutant, and those of the original from before and after it. What differs between those
// two, such as the time, is not the mutant's doing.
func Compare(function string, before, mutated, after Log) reports.Why {
	var plainest difference
	var example Call
	compared, differing, unseen, varying := 0, 0, false, 0
	for _, key := range before.keys {
		other, isThere := mutated.calls[key]
		again, isSteady := after.calls[key]
		if !isThere || !isSteady {
			continue
		}
		original := before.calls[key]
		if !slices.Equal(original.Facts, again.Facts) || !slices.Equal(original.Passed, again.Passed) || original.outcome() != again.outcome() {
			varying++
		}
		compared++
		unseen = unseen || slices.ContainsFunc(original.Facts, func(fact [2]string) bool { return fact[1] == opaque })
		if found := differenceOf(original, other, again); found.text != "" {
			if differing++; found.plainness > plainest.plainness {
				plainest, example = found, original
			}
		}
	}
	if differing > 0 {
		text := fmt.Sprintf("in %s, `%s` %s, and nothing checked it", reports.ShortTestName(example.Test), example.Call, plainest.text)
		if differing > 1 {
			text += fmt.Sprintf(" (%d of %d calls differ)", differing, compared)
		}
		return reports.Why{Needs: reports.NeedsAssertion, Reason: text}
	}
	text := fmt.Sprintf("none of %d calls of `%s` behaves differently", compared, function)
	switch {
	case compared == 0, varying == compared && !hasSteadyPart(before.calls[before.keys[0]], after.calls[before.keys[0]]):
		return reports.Why{}
	case before.cut:
		text += ", though there were more than could be compared"
	case compared == 1:
		text = fmt.Sprintf("the one call of `%s` behaves the same", function)
	}
	if unseen {
		text += "; what is lazy or very large in its result is not compared"
	}
	if varying > 0 {
		text += "; what varies from run to run is not compared"
	}
	return reports.Why{Needs: reports.NeedsInput, Reason: text}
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
	inEffect = 1 + iota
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
	was, is, steady := byName(original.Facts), byName(mutated.Facts), byName(again.Facts)
	// A value that the mutant has put there says more than the parts of the old one that are missing.
	var missing difference
	for _, fact := range slices.Concat(original.Facts, mutated.Facts) {
		switch name := fact[0]; {
		case was[name] != steady[name] || was[name] == is[name]:
		case was[name] == "" && hasVaryingKey(name, was, steady):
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
	if missing.text != "" {
		return missing
	}
	if slices.Equal(original.Effects, again.Effects) && !slices.Equal(original.Effects, mutated.Effects) ||
		len(original.Effects) == len(again.Effects) && len(original.Effects) != len(mutated.Effects) {
		return difference{effectsDiffer(original.Effects, mutated.Effects), inEffect}
	}
	return differenceInPassed(original, mutated, again)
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
		if again[other] == "" && subscript.ReplaceAllString(other, "[]") == shape {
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
