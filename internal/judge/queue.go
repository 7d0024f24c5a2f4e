package judge

import "mutbox/internal/model"

// batchSizes say how many neighbours one worker takes at once. They share killers, which it then checks only once.
var batchSizes = map[model.Mode]int{model.Warm: 128, model.Fresh: 4, model.Plain: 1}

// firstBatch is the size from which batches grow, so that the first verdicts come soon and each worker gets some.
const firstBatch = 4

// queue hands each mutant to the fastest mode that can serve it, or gives it a verdict that needs no test.
func (p *Policy) queue(mutants ...*model.Mutant) {
	var byMode [model.Plain + 1][]*model.Mutant
	var unhinted, replays []*model.Mutant
	for _, m := range mutants {
		if p.unbuilt[m.ID] {
			p.record(m, model.Verdict{Status: model.Ignored, Reason: "the build leaves this code out"})
			continue
		}
		mode := model.Plain
		if p.coverage != nil {
			reach := p.coverage.reach(m)
			if reach.Rejection != "" {
				p.record(m, model.Verdict{Status: model.CompileError, Reason: "the compiler rejects it", Failure: reach.Rejection, Path: pathSwitched, ExitCode: -1})
				continue
			}
			if !p.AllTests && !reach.atLoad && !reach.Exposed && !reach.Unswitchable && !reach.UncoveredIsCheap && len(p.suite.trusted(reach.tests)) == 0 {
				p.record(m, model.Verdict{Status: model.NoCoverage, Path: pathSwitched})
				continue
			}
			if p.replayOf(m, reach) != nil {
				replays = append(replays, m)
				continue
			}
			mode = p.fastestMode(reach)
			if killer, has := p.likelyKiller(m); has && mode == model.Fresh && p.watchesGroups() && !reach.Exposed {
				p.hints[m] = killer
			} else if mode == model.Fresh && m.Function != "" && len(reach.tests) > 0 && p.canShare(model.Warm) {
				unhinted = append(unhinted, m)
				continue
			}
		}
		if mode == model.Fresh && p.Former[m.ID].Status == model.Timeout {
			// Its wait is the longest, and time enough for another worker to get ready.
			p.pushFirst(mode, batchTask(mode, m))
			p.headStart = headStart{}
			continue
		}
		byMode[mode] = append(byMode[mode], m)
	}
	p.pushReplays(replays)
	for mode, some := range byMode {
		p.pushBatches(model.Mode(mode), some)
	}
	for _, batch := range p.batches(model.Warm, unhinted) {
		p.push(model.Warm, func(w *worker) { w.seekHints(batch) })
	}
}

// batches divides mutants, given in the order of their files. Only those that share a process are of several functions.
func (p *Policy) batches(mode model.Mode, mutants []*model.Mutant) (all [][]*model.Mutant) {
	first := 0
	for i, m := range mutants {
		last := mutants[max(i-1, 0)]
		size := min(batchSizes[mode], firstBatch+first/len(p.workers))
		// What came of one mutant says most about the next one on its line.
		if mode == model.Fresh && lineOf(m) == lineOf(last) {
			size *= 2
		}
		if i-first >= size || !p.canShare(mode) && (last.Source != m.Source || last.Function != m.Function) {
			all, first = append(all, mutants[first:i:i]), i
		}
	}
	if first < len(mutants) {
		all = append(all, mutants[first:])
	}
	return all
}

func (p *Policy) pushBatches(mode model.Mode, mutants []*model.Mutant) {
	for _, batch := range p.batches(mode, mutants) {
		p.pushBatch(mode, batch...)
	}
}

func (p *Policy) fastestMode(reach reach) model.Mode {
	switch {
	case reach.Unswitchable:
		return model.Plain
	case reach.atLoad:
		return p.modeAfter(model.Warm)
	}
	return p.modes[0]
}

// modeAfter returns the next slower mode that serves this suite.
func (p *Policy) modeAfter(mode model.Mode) model.Mode {
	for _, slower := range p.modes {
		if slower > mode {
			return slower
		}
	}
	return model.Plain
}

func (p *Policy) pushBatch(mode model.Mode, batch ...*model.Mutant) {
	p.push(mode, batchTask(mode, batch...))
}

func batchTask(mode model.Mode, batch ...*model.Mutant) task {
	return func(w *worker) {
		if w.canShare(mode) && len(batch) > 1 {
			batch = w.judgeShared(batch)
		}
		for _, m := range batch {
			w.judging(m, func() {
				if mode == model.Plain {
					w.judgePlain(m, w.Isolate)
				} else {
					w.judgeSwitched(m, mode)
				}
			})
		}
	}
}

// judging does work on one mutant. The loss of one box after another is a RuntimeError for it, and the run goes on.
func (w *worker) judging(m *model.Mutant, work func()) {
	if lost := w.unlessLost(work); lost != nil {
		w.record(m, model.Verdict{Status: model.RuntimeError, Reason: lost.Error()})
	}
}
