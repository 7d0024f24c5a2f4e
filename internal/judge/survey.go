package judge

import (
	"slices"

	"mutbox/internal/model"
)

// survey follows the baseline in place of judging. It gives NoCoverage to each mutant that the tests of Options.Survey
// cannot see, and no verdict to the others.
func (p *Policy) survey() {
	passing := slices.DeleteFunc(p.suite.all(), func(test int) bool { return p.suite.status[test] != model.TestPassed })
	isChosen := p.Survey(p.suite.pick(passing))
	chosen := slices.DeleteFunc(passing, func(test int) bool { return !isChosen(p.suite.tests[test].ID) })
	unseen := func(m *model.Mutant) {
		p.tell(model.Record{Mutant: m.ID, Verdict: model.Verdict{Status: model.NoCoverage}})
	}
	switch {
	case len(chosen) == 0 && !isChosen(""):
		for _, m := range p.unjudged() {
			unseen(m)
		}
	case p.coverage != nil && !p.AllTests:
		p.push(p.modes[0], (*worker).compareOrders)
		p.whenIdle = func() {
			for _, m := range p.unjudged() {
				reach := p.coverage.reach(m)
				if !reach.atLoad && !reach.Exposed && !reach.Untraced && !overlap(chosen, reach.tests) && !p.coverage.isShared(m, reach) {
					unseen(m)
				}
			}
		}
	}
}
