package judge

import (
	"slices"

	"mutbox/internal/model"
)

// cheapProof is the time that the waiting mutants may spend, in all, on running the rest of their own tests alone.
const cheapProof = 3 * model.Second

// planOwnTests runs all tests that reach the waiting mutants, each mutant alone, if that is cheap. Both of a mutant's
// groups could hold something that masks it, and alone nothing can. It also does so for a function with so many members
// that keeping them apart would take longer, since they may then share their groups.
func (p *Policy) planOwnTests() {
	unproven := slices.DeleteFunc(slices.Clone(p.waiting), func(m *member) bool {
		return m.passedAll || p.members[m.Mutant] != m || p.coverage.reach(m.Mutant).atLoad
	})
	var total model.Duration
	count, took := map[place]int{}, map[place]model.Duration{}
	for _, m := range unproven {
		reach := p.coverage.reach(m.Mutant)
		own := p.suite.timeOf(p.suite.trusted(reach.tests))
		if total += own; !p.coverage.isShared(m.Mutant, reach) {
			count[placeOf(m)]++
			took[placeOf(m)] += own
		}
	}
	// The members of a function that outnumber the groups cost at least a run of the suite each.
	groups := leastGroups(len(p.waiting))
	for _, m := range unproven {
		if saved := model.Duration(count[placeOf(m)]-groups) * p.suite.total; total <= cheapProof || took[placeOf(m)] < saved {
			mode := max(p.modes[0], p.slowed[m.Mutant])
			p.push(mode, func(w *worker) { w.judging(m.Mutant, func() { w.runOwnTests(m, mode) }) })
		}
	}
}

func (w *worker) runOwnTests(m *member, mode model.Mode) {
	reach := w.coverage.reach(m.Mutant)
	m.passedAll = true // or else it is no member any more
	w.runStages(m.Mutant, reach, mode, nil, w.suite.trusted(reach.tests))
}
