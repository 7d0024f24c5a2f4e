package judge

import "mutbox/internal/model"

// An edit to code that a killing test runs seldom lets the mutant live. So a kill that cannot be kept takes the
// shortest way to a kill by the same test.

// formerKiller returns the test that killed a mutant in an earlier run, if the suite still has it.
func (p *Policy) formerKiller(m *model.Mutant) []int {
	if test, known := p.suite.index[p.FormerKillers[m.ID]]; known {
		return p.suite.trusted([]int{test})
	}
	return nil
}

// noteEditedTests follows the baseline. Without a kept one, any test may have been edited.
func (p *Policy) noteEditedTests() {
	if len(p.renewal.known) > 0 {
		p.changes = p.Changes()
	}
}

// likelyKiller returns the mutant's former killer, if the code of that test is as it was.
func (p *Policy) likelyKiller(m *model.Mutant) (test int, has bool) {
	if former := p.formerKiller(m); len(former) > 0 && p.changes != nil {
		return former[0], !p.changes.Edited[p.suite.tests[former[0]].ID]
	}
	return 0, false
}

// mayNeedEarlierTests reports whether a mutant that has passed its likely killer had better get the whole suite alone.
// That test may fail only after others, which costs far more to find in a group. Once many such mutants have survived, it does not pay.
func (p *Policy) mayNeedEarlierTests(m *model.Mutant) bool {
	_, has := p.likelyKiller(m)
	return has && p.misses.afterEdit.survived < p.misses.afterEdit.killed+survivorStreak
}
