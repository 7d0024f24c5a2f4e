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

// formerFailure returns how a mutant was last killed, if that kill had all its repeats and controls, and its test is as it was.
// Otherwise it names no test.
func (p *Policy) formerFailure(m *model.Mutant) model.Failure {
	former := p.Former[m.ID]
	switch test, isLikely := p.likelyKiller(m); {
	case !isLikely || !former.Repeated || former.Path != pathSwitched || p.suite.flakeSeen() || p.suite.shaky[test]:
	case former.Status == model.Timeout:
		return model.Failure{Kind: model.TimedOut, Test: former.Killer, Message: former.Failure}
	case former.Status == model.Killed && former.Failure != "":
		return model.Failure{Kind: model.Failed, Test: former.Killer, Message: former.Failure}
	}
	return model.Failure{}
}

// recurs reports whether an outcome is that kill over again, word for word. It then needs no further proof, since chance
// would have to copy it just as the edit lets the mutant live.
func (p *Policy) recurs(m *model.Mutant, outcome model.Outcome) bool {
	return p.formerFailure(m).RecursIn(outcome)
}

// mayNeedEarlierTests reports whether a mutant that has passed its likely killer had better get the whole suite alone.
// That test may fail only after others, which costs far more to find in a group. Once many such mutants have survived, it does not pay.
func (p *Policy) mayNeedEarlierTests(m *model.Mutant) bool {
	_, has := p.likelyKiller(m)
	return has && p.misses.afterEdit.survived < p.misses.afterEdit.killed+survivorStreak
}
