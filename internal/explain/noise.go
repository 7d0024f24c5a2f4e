package explain

import "slices"

// A test that draws its inputs by chance gives some calls the same result twice, and the mutant then seems to be why a
// third run differs. So what varies in any call of a test counts as varying in all of them.

// A noise is what varies in one test's calls of one subject.
type noise struct {
	outcome, effects bool
	facts, passed    map[string]bool
}

// varied is the text of a result, an effect or a fact that no run has.
const varied = "<varied>"

// noisesIn compares two runs of the original. Its keys have the index 0.
func noisesIn(before, after Log) map[callKey]noise {
	noises := map[callKey]noise{}
	for key, call := range before.calls {
		again, isThere := after.calls[key]
		if key.index = 0; !isThere {
			continue
		}
		found, isKnown := noises[key]
		if !isKnown {
			found.facts, found.passed = map[string]bool{}, map[string]bool{}
		}
		addVarying(found.facts, call.Facts, again.Facts)
		addVarying(found.passed, call.Passed, again.Passed)
		found.outcome, found.effects = found.outcome || call.outcome() != again.outcome(), found.effects || !slices.Equal(call.Effects, again.Effects)
		noises[key] = found
	}
	return noises
}

func addVarying(names map[string]bool, facts, again [][2]string) {
	was, is := byName(facts), byName(again)
	for _, fact := range slices.Concat(facts, again) {
		if was[fact[0]] != is[fact[0]] {
			names[fact[0]] = true
		}
	}
}

// blur returns a call that agrees with no other on what varies. The number of its effects stays.
func (n noise) blur(call Call) Call {
	if n.outcome {
		call.Gave, call.Raised = varied, ""
	}
	if n.effects {
		call.Effects = slices.Repeat([]string{varied}, len(call.Effects))
	}
	call.Facts, call.Passed = blurred(call.Facts, n.facts), blurred(call.Passed, n.passed)
	return call
}

func blurred(facts [][2]string, varying map[string]bool) [][2]string {
	facts = slices.DeleteFunc(slices.Clone(facts), func(fact [2]string) bool { return varying[fact[0]] })
	for name := range varying {
		facts = append(facts, [2]string{name, varied})
	}
	return facts
}
