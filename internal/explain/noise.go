package explain

import "slices"

// A test that draws its inputs by chance gives some calls the same result twice, and the mutant then seems to be why a
// third run differs. So what varies in any call of a test counts as varying in all of them.

// A noise is what varies in one test's calls of one subject.
type noise struct {
	outcome bool
	facts   map[string]bool
}

// varied is the text of a result or a fact that no run has.
const varied = "<varied>"

// noisesIn compares two runs of the original. Its keys have the index 0.
func noisesIn(before, after Log) map[callKey]noise {
	noises := map[callKey]noise{}
	for key, call := range before.calls {
		again, isThere := after.calls[key]
		if key.index = 0; !isThere {
			continue
		}
		found := noises[key]
		if found.facts == nil {
			found.facts = map[string]bool{}
		}
		was, is := byName(call.Facts), byName(again.Facts)
		for _, fact := range slices.Concat(call.Facts, again.Facts) {
			if was[fact[0]] != is[fact[0]] {
				found.facts[fact[0]] = true
			}
		}
		found.outcome = found.outcome || call.outcome() != again.outcome()
		noises[key] = found
	}
	return noises
}

// blur returns a call that agrees with no other on what varies.
func (n noise) blur(call Call) Call {
	if n.outcome {
		call.Gave, call.Raised = varied, ""
	}
	call.Facts = slices.DeleteFunc(slices.Clone(call.Facts), func(fact [2]string) bool { return n.facts[fact[0]] })
	for name := range n.facts {
		call.Facts = append(call.Facts, [2]string{name, varied})
	}
	return call
}
