package explain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A difference continues a sentence about a call. The plainest one makes the best example.
type difference struct {
	text      string
	plainness int
}

const (
	// No test should read a private field, and none can read a variable of a closure.
	inPrivate = 1 + iota
	inEffect
	inFact
	inOutcome
)

// isPrivateValue ends the sentence about a difference that is inPrivate.
const isPrivateValue = "but that value is private, so a test needs a public call whose result depends on it"

var (
	privateName = regexp.MustCompile(`(^|[.( ])(#|_[a-zA-Z]|__\w*[a-zA-Z0-9]\b)`)
	quoted      = regexp.MustCompile(`'[^']*'|"[^"]*"`)
	// dataKey matches the keys of MongoDB, GraphQL and HAL that only look private. An object's own field of such a name is private.
	dataKey  = regexp.MustCompile(`\.(_id|__v|__typename|_links|_embedded)\b`)
	ownField = regexp.MustCompile(`\b(this|self|cls)\._[a-zA-Z]`)
)

func isPrivateFact(fact [2]string) bool {
	name := quoted.ReplaceAllString(fact[0], "")
	return ownField.MatchString(name) || privateName.MatchString(dataKey.ReplaceAllString(name, ""))
}

func differenceOf(original, mutated, again Call) difference {
	switch was, is := original.outcome(), mutated.outcome(); {
	case was != again.outcome() || was == is:
	case original.Raised == "" && mutated.Raised == "":
		return difference{is + " in place of " + original.Gave, inOutcome}
	default:
		return difference{is + ", where the original " + was, inOutcome}
	}
	public := func(call Call) [][2]string { return slices.DeleteFunc(slices.Clone(call.Facts), isPrivateFact) }
	if found := differenceInFacts(public(original), public(mutated), public(again)); found.text != "" {
		return found
	}
	if slices.Equal(original.Effects, again.Effects) && !slices.Equal(original.Effects, mutated.Effects) ||
		len(original.Effects) == len(again.Effects) && len(original.Effects) != len(mutated.Effects) {
		return difference{effectsDiffer(original.Effects, mutated.Effects), inEffect}
	}
	return cmp.Or(differenceInPassed(original, mutated, again), differenceInPrivate(original.Facts, mutated.Facts, again.Facts), differenceInHeld(original.Held, mutated.Held, again.Held))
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
		case is[name] == "" && was[name] == gone:
			missing = cmp.Or(missing, difference{fmt.Sprintf("did not remove `%s`", name), inFact})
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
	return differenceInPrivate(original, mutated, again)
}

func differenceInPrivate(original, mutated, again [][2]string) difference {
	if found := differenceInFacts(original, mutated, again); found.text != "" {
		return difference{found.text, inPrivate}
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
