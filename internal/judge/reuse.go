package judge

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"mutbox/internal/model"
)

// The cache offers the verdicts for which no code that ran with the mutant has changed, and says which tests have. This
// file decides whether those tests matter. A kill stands if its test, and each that prepares the ground for it, is as it
// was. A survivor meets the affected tests that can see it, and no others.

// restsOn returns the tests that must be just as they were, and in the same order, for a verdict to be kept.
func (p *Policy) restsOn(m *model.Mutant, verdict model.Verdict) []int {
	killer, named := p.suite.index[verdict.Killer]
	// Only tracing shows which tests share state. Without it, any may.
	untraced := p.coverage == nil || verdict.Path != pathSwitched
	switch {
	case named && p.coverage == nil:
		return p.suite.upTo(killer)
	case named && (untraced || holds(p.coverage.upToDependents(), killer)):
		return p.coverage.sharingWith([]int{killer}, p.suite.upTo(killer))
	case named && p.WholeFiles:
		return slices.Concat(p.preparers(m, killer), p.suite.inFileOf(killer, p.suite.upTo(killer)))
	case named:
		return append(p.preparers(m, killer), killer)
	case !verdict.Undetected():
		return nil
	case p.coverage == nil || p.AllTests || verdict.Path == pathIsolated:
		return p.suite.all()
	}
	reach := p.coverage.reach(m)
	if untraced || reach.Exposed || reach.Unswitchable {
		// Outside functions it may change a type, and so keep a test that never runs it from compiling.
		reach.Untraced = reach.Untraced || m.Function == ""
		return p.coverage.inProgramsOf(reach, p.suite.all())
	}
	// These may hide the mutant from the tests that follow them.
	tests := slices.Concat(slices.Concat(p.coverage.changers.near(m)...), p.coverage.leavers, p.coverage.upToDependents())
	return p.suite.trusted(slices.Compact(slices.Sorted(slices.Values(p.coverage.inProgramsOf(reach, tests)))))
}

// preparers returns the earlier tests that leave state which a test may find.
func (p *Policy) preparers(m *model.Mutant, test int) []int {
	tests := slices.Concat(p.coverage.overwriters(p.coverage.writers, m, test), p.suite.trusted(p.coverage.leaversBefore(test)))
	return slices.Compact(slices.Sorted(slices.Values(tests)))
}

func (p *Policy) withBasis(m *model.Mutant, verdict model.Verdict) model.Verdict {
	if p.KeepsBasis {
		verdict.Basis = p.basis(m, verdict)
	}
	return verdict
}

// basis digests the tests that a verdict rests on, with the other facts by which it was reached.
func (p *Policy) basis(m *model.Mutant, verdict model.Verdict) string {
	var facts []byte
	if p.coverage != nil && (verdict.Detected() || verdict.Undetected()) {
		reach := p.coverage.reach(m)
		killer, named := p.suite.index[verdict.Killer]
		facts = fmt.Appendln(facts, reach.atLoad, reach.Exposed, reach.Unswitchable, named && len(p.forerunners(reach, killer)) > 0)
	}
	// Some frameworks start their files or packages in no fixed order.
	tests := p.suite.pick(p.restsOn(m, verdict))
	slices.SortStableFunc(tests, func(a, b model.Test) int { return cmp.Compare(a.File, b.File) })
	for _, test := range tests {
		facts = append(append(facts, test.ID...), '\n')
	}
	return fmt.Sprintf("%.12x", sha256.Sum256(facts))
}

// reuse takes over the offers that still hold, and returns the mutants that must be judged anew.
func (p *Policy) reuse() (rest []*model.Mutant) {
	if p.Recall == nil {
		return p.unjudged()
	}
	offers, affected := p.Recall(), map[*model.Changes][]int{}
	var meetings []meeting
	for _, m := range p.unjudged() {
		offer, offered := offers[m.ID]
		if !offered || p.unbuilt[m.ID] || !p.stands(m, offer) {
			rest = append(rest, m)
			continue
		}
		// A survivor from another path rests on all the tests that may see it, so none of those is affected.
		if !offer.Undetected() || p.coverage == nil || offer.Path != pathSwitched {
			p.record(m, offer.Verdict)
			continue
		}
		if _, listed := affected[offer.Changes]; !listed {
			affected[offer.Changes] = p.affectedTests(offer.Changes)
		}
		switch tests, suffice := p.testsToMeet(m, offer, affected[offer.Changes]); {
		case !suffice:
			rest = append(rest, m)
		case p.owesWholeSuite(m, offer, affected[offer.Changes]):
			offer.Cached = false
			meetings = append(meetings, meeting{Mutant: m, verdict: offer.Verdict})
		case len(tests) == 0:
			p.record(m, offer.Verdict)
		default:
			edited := slices.DeleteFunc(slices.Clone(tests), func(test int) bool { return !offer.Edited[p.suite.tests[test].ID] })
			meetings = append(meetings, meeting{m, offer.Verdict, tests, edited})
		}
	}
	p.pushMeetings(meetings)
	return rest
}

func (p *Policy) stands(m *model.Mutant, offer model.Offer) bool {
	_, named := p.suite.index[offer.Killer]
	if offer.Status == model.Ignored || offer.Detected() && p.untrusted(offer.Verdict) ||
		offer.Killer != "" && !named || offer.Basis != p.basis(m, offer.Verdict) || p.lostForerunner(m, offer.Verdict) {
		return false
	}
	// A kill's own run is known to be the same, even if its tests go on to changed code when the mutant is off.
	return !slices.ContainsFunc(p.restsOn(m, offer.Verdict), func(test int) bool {
		id := p.suite.tests[test].ID
		return offer.Edited[id] || p.renewal.strays[id] || offer.Undetected() && offer.Affected[id] && !p.onlyWrites(m, offer.Verdict, test)
	})
}

// onlyWrites reports whether a survivor rests on a test just for state that is watched. The basis shows that the test still
// writes that state. It may write other values, so the survivor must meet the later tests that run it.
func (p *Policy) onlyWrites(m *model.Mutant, survivor model.Verdict, test int) bool {
	if p.coverage == nil || p.AllTests || survivor.Path != pathSwitched {
		return false
	}
	reach := p.coverage.reach(m)
	return !reach.Exposed && !reach.Unswitchable && !holds(p.coverage.leavers, test) && !holds(p.coverage.upToDependents(), test)
}

// affectedTests returns the trusted tests that may end otherwise than before, in order.
func (p *Policy) affectedTests(changes *model.Changes) (tests []int) {
	afterEdit := map[string]bool{}
	for _, index := range p.suite.all() {
		test := p.suite.tests[index]
		if changes.Affected[test.ID] || p.renewal.strays[test.ID] || afterEdit[test.File] {
			tests, afterEdit[test.File] = append(tests, index), afterEdit[test.File] || p.WholeFiles && changes.Edited[test.ID]
		}
	}
	return tests
}

// owesWholeSuite reports whether a survivor is to run it again. Where that is cheap, it is what settled the state that the
// tests share. It stays the proof if a test that runs the mutant, or one that has changed, is seen to write such state.
func (p *Policy) owesWholeSuite(m *model.Mutant, offer model.Offer, affected []int) bool {
	if offer.Status != model.Survived || p.WholeFiles || !p.coverage.code.Site(m).WholeIsCheap {
		return false
	} else if offer.Removed || len(affected) == 0 {
		return offer.Removed
	}
	reach := p.coverage.reach(m)
	if affected = p.coverage.inProgramsOf(reach, affected); len(affected) == 0 {
		return false
	} else if reach.atLoad {
		reach.tests = p.coverage.inProgramsOf(reach, p.suite.all())
	}
	return slices.ContainsFunc(slices.Concat(affected, reach.tests), func(test int) bool {
		return leavesState(p.coverage.traces[test]) || leavesState(p.renewal.byID[p.suite.tests[test].ID].Trace)
	})
}

// testsToMeet returns the affected tests that can see a survivor, after those that may hand them its result. It reports
// false if passing them would be no proof.
func (p *Policy) testsToMeet(m *model.Mutant, offer model.Offer, affected []int) (tests []int, suffice bool) {
	reach := p.coverage.reach(m)
	switch {
	case len(affected) == 0:
		return nil, true
	case reach.Untraced || offer.Unseen && !p.watchesGroups():
		return nil, false
	}
	if offer.Readers != nil && !reach.Exposed {
		reach.atLoad, reach.tests = false, slices.DeleteFunc(p.suite.all(), func(test int) bool { return !offer.Readers[p.suite.tests[test].ID] })
	}
	seeing := p.coverage.inProgramsOf(reach, affected)
	if !reach.atLoad && !p.coverage.isShared(m, reach) {
		seeing = slices.DeleteFunc(slices.Clone(affected), func(test int) bool { return !overlap([]int{test}, reach.tests) })
	} else if anyWithin(p.coverage.shared, slices.Concat(reach.Runs, reach.Defined)) {
		tests = p.suite.trusted(reach.tests) // any of them may fill the memo
	}
	if seeing = append(seeing, p.afterAffectedWriter(m, reach, affected)...); len(seeing) == 0 {
		return nil, true
	}
	tests = slices.Concat(tests, seeing, p.coverage.sharingWith(seeing, p.coverage.upToDependents()))
	for _, test := range seeing {
		tests = append(tests, p.preparers(m, test)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(tests))), true
}

// afterAffectedWriter returns the tests that run a mutant once an affected test has written state that is named near it.
func (p *Policy) afterAffectedWriter(m *model.Mutant, reach reach, affected []int) []int {
	first := len(p.suite.tests)
	for _, writer := range slices.Concat(p.coverage.changers.near(m)...) {
		if holds(affected, writer) {
			first = min(first, writer)
		}
	}
	at, _ := slices.BinarySearch(reach.tests, first)
	return p.suite.trusted(reach.tests[at:])
}
