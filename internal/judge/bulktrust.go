package judge

import "mutbox/internal/model"

// Where tests run in their order, each new killer earns its trust with several runs of all the tests before it. If many
// of one file kill, it is cheaper to run that file with no mutant until all of its tests are trusted.

// That is done once the kills have cost one part in rentShare of what it would take, and if those to come would at that
// rate cost savingFactor times as much. The rate falls, as the first killers are trusted.
const rentShare, savingFactor = 8, 2

// A trustCost is what has been spent on confirming the kills of one test file, or of the whole suite.
type trustCost struct {
	spent    model.Duration
	isBought bool
}

// weighTrust takes a kill in the order of its file, or of the whole suite, and the time that it took to confirm.
func (w *worker) weighTrust(kill model.Verdict, whole bool, confirming model.Duration) {
	killer := w.killerIn(kill)
	owed := trustedPasses - w.surePassesOf(kill)
	if w.External || w.FlakyRuns == 0 || w.suite.shaky[killer] || owed <= 0 {
		return
	}
	var file string
	var tests []int
	each := w.wholeTime()
	if !whole {
		file, tests = w.suite.tests[killer].File, w.suite.inFileOf(killer, w.suite.all())
		each = w.loadTime() + w.suite.timeOf(tests)
	}
	if w.trustCosts[file] == nil {
		w.trustCosts[file] = &trustCost{}
	}
	cost := w.trustCosts[file]
	if cost.spent += confirming; !kill.Repeated && w.passesOf(kill) < trustedPasses {
		cost.spent += w.loadTime() // its repeat is still to come
	}
	price, judged := model.Duration(owed)*each, model.Duration(max(len(w.verdicts), 1))
	if toCome := cost.spent / judged * (model.Duration(len(w.Mutants)) - judged); cost.isBought || rentShare*cost.spent < price || toCome < savingFactor*price {
		return
	}
	cost.isBought = true
	for range owed {
		w.pushFirst(model.Fresh, func(w *worker) {
			if w.surePassesOf(kill) < trustedPasses && !w.suite.shaky[killer] {
				w.gatherLoads(tests)
			}
		})
	}
}
