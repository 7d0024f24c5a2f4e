package judge

import (
	"slices"

	"mutbox/internal/model"
)

// The paths to a verdict, and the ways in which one is checked, as reports name them.
const (
	pathSwitched = model.PathSwitched
	pathPlain    = "plain"
	pathIsolated = "isolated"
	checkGroup   = "group"
	checkAlone   = "alone"
)

var statuses = map[model.Kind]model.VerdictStatus{
	model.Passed: model.Survived, model.Failed: model.Killed, model.TimedOut: model.Timeout,
	model.Unviable: model.CompileError, model.Inconclusive: model.RuntimeError,
}

func verdictOf(outcome model.Outcome, path string) model.Verdict {
	return model.Verdict{
		Status: statuses[outcome.Kind], Reason: outcome.Reason, Path: path, Killer: outcome.Test, Failure: outcome.Message, ExitCode: outcome.ExitCode,
	}
}

// unjudged returns the mutants that have no verdict yet.
func (p *Policy) unjudged() []*model.Mutant {
	return slices.DeleteFunc(slices.Clone(p.Mutants), func(m *model.Mutant) bool { _, judged := p.verdicts[m]; return judged })
}

// record gives a mutant its verdict. If its killer has just been quarantined, the mutant is queued again instead.
func (p *Policy) record(m *model.Mutant, verdict model.Verdict) {
	delete(p.members, m)
	if verdict.Detected() && p.untrusted(verdict) {
		p.withdraw(m)
		return
	}
	if verdict.Detected() && !verdict.Repeated {
		p.noteUnrepeated(m, verdict)
	}
	p.verdicts[m] = p.withBasis(m, p.withCoverage(m, verdict))
	p.tell(model.Record{Mutant: m.ID, Verdict: p.verdicts[m]})
}

// withdraw takes back a mutant's verdict, if it has one, and queues it again.
func (p *Policy) withdraw(m *model.Mutant) {
	p.forget(m)
	p.queue(m)
}

func (p *Policy) forget(m *model.Mutant) {
	if _, judged := p.verdicts[m]; judged {
		delete(p.verdicts, m)
		p.tell(model.Record{Mutant: m.ID, Verdict: model.Verdict{Status: model.Pending}})
	}
}

// kills returns the detected mutants whose verdicts match.
func (p *Policy) kills(matches func(model.Verdict) bool) (found []*model.Mutant) {
	for _, m := range p.Mutants {
		if verdict := p.verdicts[m]; verdict.Detected() && matches(verdict) {
			found = append(found, m)
		}
	}
	return found
}

// withCoverage adds to a verdict the tests that reach its mutant.
func (p *Policy) withCoverage(m *model.Mutant, verdict model.Verdict) model.Verdict {
	if p.coverage == nil {
		return verdict
	}
	reach := p.coverage.reach(m)
	trusted := p.suite.trusted(reach.tests)
	verdict.AtLoad, verdict.Covering, verdict.CoveredBy = reach.atLoad, len(trusted), nil
	for _, test := range trusted[:min(len(trusted), model.MaxCoveredBy)] {
		verdict.CoveredBy = append(verdict.CoveredBy, p.suite.tests[test].ID)
	}
	if !verdict.Undetected() {
		return verdict
	}
	verdict.Status, verdict.Reason = model.Survived, ""
	if len(trusted) == 0 && !reach.atLoad && !reach.Untraced {
		verdict.Status = model.NoCoverage
		if len(reach.tests) > 0 {
			verdict.Reason = "only flaky or failing tests reach it, such as " + p.suite.tests[reach.tests[0]].Name
		}
	}
	return verdict
}

// settle updates the verdicts that came before the backward run, or before a test that reaches them was quarantined.
func (p *Policy) settle() {
	for _, m := range p.Mutants {
		verdict := p.verdicts[m]
		if verdict.Detected() && !verdict.Repeated && p.FlakyRuns > 0 {
			p.markRepeated(m) // its test has earned trust since
			continue
		}
		if !verdict.Undetected() && (!verdict.Detected() || !p.KeepsBasis) {
			continue
		}
		if now := p.withBasis(m, p.withCoverage(m, verdict)); now.Covering != verdict.Covering || now.Reason != verdict.Reason || now.Basis != verdict.Basis {
			p.record(m, now)
		}
	}
}

// resume takes over the verdicts of a run that was cut short, except kills by tests that are now quarantined.
func (p *Policy) resume() {
	byID := make(map[string]*model.Mutant, len(p.Mutants))
	for _, m := range p.Mutants {
		byID[m.ID] = m
	}
	for _, record := range p.Earlier {
		switch m := byID[record.Mutant]; {
		case record.Quarantined != nil:
			p.suite.quarantine(*record.Quarantined)
		case record.Verdict.Status.Open():
			delete(p.verdicts, m)
		case m != nil:
			p.verdicts[m] = record.Verdict
		}
	}
	for _, m := range p.kills(p.untrusted) {
		p.forget(m)
	}
}
