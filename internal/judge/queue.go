package judge

import (
	"slices"

	"mutbox/internal/model"
)

// batchSizes say how many neighbours one worker takes at once. They share killers, which it then checks only once.
var batchSizes = map[model.Mode]int{model.Warm: 32, model.Fresh: 4, model.Plain: 1}

// queue puts each mutant in a batch for the fastest mode that can serve it, or gives it a verdict that needs no test.
func (p *Policy) queue(mutants ...*model.Mutant) {
	var batches [model.Plain + 1][]*model.Mutant
	var unhinted []*model.Mutant
	for _, m := range mutants {
		if p.unbuilt[m.ID] {
			p.record(m, model.Verdict{Status: model.Ignored, Reason: "the build leaves this code out"})
			continue
		}
		mode := model.Plain
		if p.coverage != nil {
			reach := p.coverage.reach(m)
			if !p.AllTests && !reach.atLoad && !reach.Exposed && !reach.Unswitchable && len(p.suite.trusted(reach.tests)) == 0 {
				p.record(m, model.Verdict{Status: model.NoCoverage, Path: pathSwitched})
				continue
			}
			if mode = p.fastestMode(reach); mode == model.Fresh && m.Function != "" && len(reach.tests) > 0 && p.canShare(model.Warm) {
				unhinted = append(unhinted, m)
				continue
			}
		}
		batch := batches[mode]
		if len(batch) > 0 && (len(batch) == batchSizes[mode] || batch[0].Source != m.Source || batch[0].Function != m.Function) {
			p.pushBatch(mode, batch...)
			batch = nil
		}
		batches[mode] = append(batch, m)
	}
	for mode, batch := range batches {
		if len(batch) > 0 {
			p.pushBatch(model.Mode(mode), batch...)
		}
	}
	for batch := range slices.Chunk(unhinted, batchSizes[model.Warm]) {
		p.push(model.Warm, func(w *worker) { w.seekHints(batch) })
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
	p.push(mode, func(w *worker) {
		if w.canShare(mode) {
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
	})
}

// judging does work on one mutant. The loss of one box after another is a RuntimeError for it, and the run goes on.
func (w *worker) judging(m *model.Mutant, work func()) {
	if lost := w.unlessLost(work); lost != nil {
		w.record(m, model.Verdict{Status: model.RuntimeError, Reason: lost.Error()})
	}
}
