package judge

import (
	"slices"

	"mutbox/internal/model"
)

// freshGuesses is how many likely killers are tried in the mode Fresh before all of a mutant's tests run.
const freshGuesses = 40

// A turn is a mutant that meets its first tests. isAll says that they are all that reach it.
type turn struct {
	*model.Mutant
	reach reach
	isAll bool
}

// judgeSwitched runs the tests that may see a mutant, likeliest killer first. If they pass, the groups are next.
func (w *worker) judgeSwitched(m *model.Mutant, mode model.Mode) {
	if !slices.Contains(w.modes, mode) {
		w.queue(m) // that mode has been given up meanwhile
		return
	}
	reach := w.coverage.reach(m)
	if !w.watchesGroups() {
		if verdict, passed := w.runStages(m, reach, mode, nil, w.stages(m, reach, mode)...); passed {
			w.record(m, verdict)
		}
		return
	}
	if _, hinted := w.hints[m]; reach.atLoad && !reach.Exposed && !hinted && w.killers.expectsSurvivor(m) {
		w.enlist(m, model.Verdict{Status: model.Survived, Path: pathSwitched}, false)
		return
	}
	t := turn{Mutant: m, reach: reach}
	var first *attempt
	if mode == model.Fresh {
		first = w.tryHint(m, reach)
	} else {
		first = w.tryRunaway(m, reach, mode)
	}
	if first == nil {
		var tests []int
		// Where nothing hints at a killer of a mutant at load, the whole suite runs, and may show one for its neighbours.
		// Amid survivors it is unlikely to. A slow suite only loads, since a group finds the other kills more cheaply.
		if tests, t.isAll = w.firstTests(m, reach, mode); len(tests) > 0 || reach.atLoad && w.killers.worthGuessing(m) {
			if len(tests) == 0 && w.wholeTime() > slowSuite*w.blameTime() {
				tests = []int{}
			}
			first = w.attempt(w.switchedPlan(m, mode, tests), tests)
			if again := w.tryAsHint(m, reach, mode, first); again != nil {
				first, t.isAll = again, false
			}
		}
	}
	w.afterFirstTests(t, mode, first)
}

// afterFirstTests confirms a failure of a mutant's first tests, or sends the mutant on.
func (w *worker) afterFirstTests(t turn, mode model.Mode, first *attempt) {
	switch verdict, passed := w.runStages(t.Mutant, t.reach, mode, first); {
	case !passed:
	case verdict.Whole:
		w.record(t.Mutant, verdict)
	case w.mayNeedEarlierTests(t.Mutant) && !t.reach.Exposed:
		w.misses.afterEdit.note(w.diesAlone(t.Mutant))
	case t.isAll:
		w.passedOwnTests(t, verdict)
	case t.reach.Exposed:
		w.pushBatch(model.Plain, t.Mutant)
	case t.reach.atLoad:
		w.aloneOrInGroups(t, verdict)
	default:
		w.enlist(t.Mutant, verdict, false)
	}
}

// passedOwnTests gives a verdict to a mutant that has passed each test that reaches it, unless others may see its result.
// The groups will check that verdict, and seldom overturn it.
func (p *Policy) passedOwnTests(t turn, verdict model.Verdict) {
	switch {
	case !p.coverage.compared:
		p.afterCompare = append(p.afterCompare, func() { p.passedOwnTests(t, verdict) })
	case !p.coverage.isShared(t.Mutant, t.reach):
		p.record(t.Mutant, verdict)
	case t.reach.Exposed:
		p.pushBatch(model.Plain, t.Mutant)
	case anyWithin(p.coverage.shared, t.reach.Runs):
		p.push(model.Fresh, func(w *worker) { w.judging(t.Mutant, func() { w.aloneOrInGroups(t, verdict) }) })
	default:
		p.enlist(t.Mutant, verdict, true)
	}
}

// runStages runs lists of tests with a mutant on, where nil is the whole suite in its own order. It starts from an attempt
// that is already made, if there is one. If all pass, it returns the verdict so far. Otherwise it gives the mutant its
// verdict, or queues it again.
func (w *worker) runStages(m *model.Mutant, reach reach, mode model.Mode, made *attempt, stages ...[]int) (verdict model.Verdict, passed bool) {
	started := w.spent
	verdict = model.Verdict{Status: model.Survived, Path: pathSwitched}
	if made != nil {
		started -= made.took
	}
	var outcomes []model.Outcome
	for ; made != nil || len(stages) > 0; made = nil {
		if made == nil {
			plan := w.switchedPlan(m, mode, stages[0])
			plan.Final = reach.final
			made, stages = w.attempt(plan, stages[0]), stages[1:]
		}
		outcomes = append(outcomes, made.Outcome)
		if made.Kind == model.Passed {
			verdict.Whole = made.tests == nil && mode == model.Fresh && !reach.Unproven
			continue
		}
		ruling, plans, confirming := upheld, w.mutantPlans, w.spent
		if made.Kind != model.Unviable {
			ruling = w.confirm(m, reach, mode, made)
		}
		if ruling == onlyOutOfOrder {
			stages = [][]int{nil}
			continue
		}
		kill := verdictOf(made.Outcome, pathSwitched)
		kill.TestsRun, kill.Milliseconds = w.suite.countRun(outcomes...), w.millisecondsSince(started)
		// A kill that rests on one load of the project may have to be repeated at the end, by steady.go.
		_, named := w.suite.index[made.Test]
		kill.Repeated = mode == model.Warm || !named || made.Kind != model.Failed || made.confirmed || w.mutantPlans > max(plans, made.plans) ||
			w.suite.flakeSeen() || w.recurs(m, made.Outcome)
		w.follow(ruling, m, mode, kill)
		if named && made.InOrder && ruling == upheld && mode == model.Fresh {
			w.weighTrust(kill, made.tests == nil, w.spent-confirming)
		}
		if reach.atLoad && ruling == upheld {
			w.killers.noteAtLoad(m, false)
			w.killers.noteOnLine(m, false)
		}
		return verdict, false
	}
	if reach.atLoad && len(outcomes) > 0 {
		w.killers.noteAtLoad(m, true)
	}
	verdict.TestsRun, verdict.Milliseconds = w.suite.countRun(outcomes...), w.millisecondsSince(started)
	return verdict, true
}

// follow acts on the ruling about a failure.
func (w *worker) follow(ruling ruling, m *model.Mutant, mode model.Mode, kill model.Verdict) {
	delete(w.members, m)
	switch {
	case ruling == testQuarantined || !slices.Contains(w.modes, mode):
		w.withdraw(m)
	case ruling == needsSlowerMode:
		w.slowed[m] = w.modeAfter(mode)
		w.pushBatch(w.slowed[m], m)
	case ruling == doubtful:
		w.pushBatch(model.Plain, m)
	default:
		if w.verdicts[m].Undetected() {
			kill.Check, kill.Changed = checkAlone, true
		}
		if mode == model.Warm && !w.coverage.compared {
			w.earlyKills = append(w.earlyKills, m)
		}
		w.record(m, kill)
	}
}

func (w *worker) switchedPlan(m *model.Mutant, mode model.Mode, tests []int) model.Plan {
	plan := model.Plan{Mode: mode, Mutant: m, AllTests: w.AllTests, Thorough: m != nil && tests == nil && mode == model.Fresh}
	if tests != nil {
		plan.Tests = w.suite.pick(tests)
	}
	if m == nil {
		return plan
	}
	plan.Former = w.formerFailure(m)
	repeats := len(tests) > 0 && w.Steps && !w.External && w.FlakyRuns > 0
	if repeats && (!w.suite.proven(tests[0]) || mode == model.Warm && !w.passedHere[tests[0]]) {
		plan.Then = confirmingSteps(m, mode == model.Warm, w.FlakyRuns)
	}
	return plan
}

// stages lists the runs that a mutant must pass alone, where no group will show which tests reach it.
func (w *worker) stages(m *model.Mutant, reach reach, mode model.Mode) [][]int {
	if reach.WholeOnly || w.AllTests || w.startsInSuite(m) {
		return [][]int{nil}
	}
	covering := w.likeliestFirst(m, w.suite.trusted(reach.tests))
	var stages [][]int
	if mode == model.Fresh && (!reach.atLoad || w.killers.worthGuessing(m)) {
		guesses := w.inFewFiles(w.likely(m, reach, covering), 1)
		if guesses = guesses[:min(len(guesses), freshGuesses)]; len(guesses) > 0 && (reach.atLoad || len(guesses) < len(covering)) {
			stages = append(stages, guesses)
		}
	}
	if len(covering) > 0 && !reach.atLoad {
		stages = append(stages, covering)
	}
	if reach.atLoad || reach.WholeIsCheap || reach.UncoveredIsCheap && len(covering) == 0 || w.coverage.isShared(m, reach) {
		stages = append(stages, nil)
	}
	return stages
}
