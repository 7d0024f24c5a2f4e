package judge

import "mutbox/internal/model"

// An edit to code that a killing test runs seldom lets the mutant live. So a kill that cannot be kept takes the
// shortest way to a kill by the same test.

// formerKiller returns the test that killed a mutant in an earlier run, if the suite still has it.
func (p *Policy) formerKiller(m *model.Mutant) []int {
	if test, known := p.suite.index[p.Former[m.ID].Killer]; known {
		return p.suite.trusted([]int{test})
	}
	return nil
}

// noteEditedTests follows the baseline. Without a kept one, only the former verdicts say which tests are as they were.
func (p *Policy) noteEditedTests() {
	if len(p.renewal.known) > 0 {
		p.changes = p.Changes()
	}
}

// likelyKiller returns the mutant's former killer, if the code of that test is as it was.
func (p *Policy) likelyKiller(m *model.Mutant) (test int, has bool) {
	switch former := p.formerKiller(m); {
	case len(former) == 0:
		return 0, false
	case p.changes == nil:
		return former[0], p.Former[m.ID].Repeated
	default:
		return former[0], !p.changes.Edited[p.suite.tests[former[0]].ID]
	}
}

// formerKill returns a mutant's last verdict if that was a kill with all its repeats and controls, by a test that is as it was.
func (p *Policy) formerKill(m *model.Mutant) (kill model.Verdict, has bool) {
	former := p.Former[m.ID]
	test, isLikely := p.likelyKiller(m)
	isTelling := former.Status == model.Timeout || former.Status == model.Killed && former.Failure != ""
	return former, isLikely && isTelling && former.Repeated && former.Path == pathSwitched && !p.suite.flakeSeen() && !p.suite.shaky[test]
}

// recurs reports whether a failure is that kill over again, word for word. It then needs no further proof, since chance
// would have to copy it just as the edit lets the mutant live.
func (p *Policy) recurs(m *model.Mutant, kind model.Kind, test, message string) bool {
	former, has := p.formerKill(m)
	return has && former.Status == statuses[kind] && former.Killer == test && former.Failure == message
}

// mayNeedEarlierTests reports whether a mutant that has passed its likely killer had better get the whole suite alone.
// That test may fail only after others, which costs far more to find in a group. Once many such mutants have survived, it does not pay.
func (p *Policy) mayNeedEarlierTests(m *model.Mutant) bool {
	_, has := p.likelyKiller(m)
	return has && p.misses.afterEdit.survived < p.misses.afterEdit.killed+survivorStreak
}
