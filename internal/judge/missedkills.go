package judge

import (
	"cmp"

	"mutbox/internal/model"
)

// Any test may see a mutant that runs at load or fills a memo, so its first tests often miss its killer. A survivor costs
// far less in groups than alone, and a kill far more. This file keeps the figures that say which way is cheaper.

const (
	// blameLoads is how many loads of the project it takes to find the culprit in a group that has failed.
	blameLoads = 12
	// A suite is slow if it takes slowSuite times as long as that.
	slowSuite = 2
	// fading is the weight that the earlier mutants of a neighbourhood keep with each new one.
	fading = 0.85
	// usualLoad is the time of a load, until one has been seen.
	usualLoad = 50 * model.Millisecond
)

// odds weigh what came of a neighbourhood's latest mutants after they had passed their first tests.
type odds struct{ killed, survived float64 }

type missedKills struct {
	odds map[neighbourhood]odds
	// afterEdit has those of the mutants that were killed in an earlier run.
	afterEdit odds
	// load is the usual time of a fresh run of one test, and whole the shortest of the whole suite. Zero is unknown.
	load, whole model.Duration
}

func functionOf(m *model.Mutant) neighbourhood {
	return neighbourhood{source: m.Source, function: m.Function, line: -1}
}

// noteTime learns from a fresh run.
func (k *missedKills) noteTime(plan model.Plan, event model.Event) {
	switch {
	case len(plan.Tests) == 1 && event.Kind != model.TimedOut:
		k.load = min(event.Took, cmp.Or(k.load, event.Took)*9/8)
	case plan.Tests == nil && plan.Within == nil && len(plan.Skip) == len(plan.Quarantined) && event.Kind == model.Passed:
		k.whole = min(event.Took, cmp.Or(k.whole, event.Took))
	}
}

func (k *missedKills) noteFate(m *model.Mutant, killed bool) {
	o := k.odds[functionOf(m)]
	o.note(killed)
	k.odds[functionOf(m)] = o
}

func (o *odds) note(killed bool) {
	if o.killed, o.survived = fading*o.killed, fading*o.survived; killed {
		o.killed++
	} else {
		o.survived++
	}
}

// expectsMissedKill reports whether the whole suite is likely to cost less alone than in groups. It starts from odds of one to two.
func (p *Policy) expectsMissedKill(m *model.Mutant) bool {
	o := p.misses.odds[functionOf(m)]
	return (o.killed+0.5)*float64(p.blameTime()) > (o.survived+1)*float64(p.wholeTime())
}

func (p *Policy) loadTime() model.Duration { return cmp.Or(p.misses.load, usualLoad) }

func (p *Policy) blameTime() model.Duration { return blameLoads * p.loadTime() }

// wholeTime returns the time of a fresh run of the whole suite.
func (p *Policy) wholeTime() model.Duration {
	if p.WholeFiles {
		return p.timeOfFiles(p.suite.all()) // a mutant's own whole suite may be far less
	}
	return cmp.Or(p.misses.whole, p.suite.total+p.loadTime())
}

// timeOfFiles returns the time of some tests, where each of their files has a start of its own.
func (p *Policy) timeOfFiles(tests []int) model.Duration {
	return p.suite.timeOf(tests) + model.Duration(len(p.suite.files(tests)))*p.loadTime()
}

// diesAlone gives a mutant the whole suite to itself, and reports false if it passes.
func (w *worker) diesAlone(m *model.Mutant) bool {
	w.members[m] = &member{Mutant: m, runs: true}
	w.checkAlone(w.members[m], nil)
	return !w.verdicts[m].Undetected()
}

// aloneOrInGroups takes a mutant that runs at load or fills a memo, and has passed its first tests.
func (w *worker) aloneOrInGroups(t turn, verdict model.Verdict) {
	if w.expectsMissedKill(t.Mutant) {
		w.misses.noteFate(t.Mutant, w.diesAlone(t.Mutant))
	} else {
		w.enlist(t.Mutant, verdict, t.isAll)
	}
	switch {
	case !t.reach.atLoad:
	case w.verdicts[t.Mutant].Detected():
		w.killers.outlived[t.Source] = 0
	default:
		w.killers.noteOnLine(t.Mutant, true)
		w.scout(t.Source)
	}
}
