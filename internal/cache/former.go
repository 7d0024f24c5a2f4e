package cache

import (
	"cmp"
	"maps"
	"slices"

	"mutbox/internal/model"
)

// Former returns each mutant's last verdict, whatever has changed since. One that has no killer gets the last that it had.
// A kill counts as repeated only if its test's code and the surroundings are still those in which it was.
func (r *Recall) Former() map[string]model.Verdict {
	former := map[string]model.Verdict{}
	for _, c := range slices.Backward(r.related) {
		same := c.sameTests()
		for id, stored := range c.Verdicts {
			verdict := stored.verdict()
			verdict.Repeated = verdict.Repeated && same[verdict.Killer]
			verdict.Killer, verdict.Failure = cmp.Or(r.unmask(verdict.Killer), former[id].Killer), r.unmask(verdict.Failure)
			former[id] = verdict
		}
	}
	return former
}

// sameTests returns the IDs of the entry's tests whose own code is as it was.
func (c *comparison) sameTests() map[string]bool {
	if !maps.Equal(c.Surroundings, c.now.surroundings) {
		return nil
	}
	differing := setOf(anyTest)
	for name, now := range c.now.files {
		for unit, digest := range now.Units {
			if before := c.Files[name]; before.Units[unit] != digest || before.Frame != now.Frame {
				differing.add(c.now.index[unit])
			}
		}
	}
	same := map[string]bool{}
	for _, test := range c.Tests {
		own := c.now.ownUnits(test.listed())
		same[test.ID] = len(own) > 0 && !own.meets(differing)
	}
	return same
}
