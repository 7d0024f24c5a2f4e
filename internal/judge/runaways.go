package judge

import "mutbox/internal/model"

// Each run in which a mutant runs away takes a whole time budget. So its proof is put into as few runs as it can be.

// waitsLessInSuite reports whether a timeout needs earlier tests for its proof, and the whole suite is quicker than the
// wait. One run in the suite's own order then takes the place of that with the test alone and that with the others.
func (w *worker) waitsLessInSuite(m *model.Mutant, reach reach, tc *testContext) bool {
	return w.wholeTime() < cpuFloor && w.withOverwriters(m, reach, tc, model.Outcome{Kind: model.TimedOut}) != nil
}

// startsInSuite reports whether a mutant that has timed out in an earlier run had better get that one run at once.
// A file that runs whole is in order anyway.
func (w *worker) startsInSuite(m *model.Mutant) bool {
	return !w.WholeFiles && w.Former[m.ID].Status == model.Timeout && w.wholeTime() < cpuFloor
}

// tryRunaway gives its full budget to a mutant that a search has stopped early. It returns nil for any other.
func (w *worker) tryRunaway(m *model.Mutant, reach reach, mode model.Mode) *attempt {
	hint, hinted := w.hints[m]
	if !hinted || !w.ranAway[m] {
		return nil
	}
	tc := w.contextOf(mode, hint)
	if tc.tests == nil || w.suite.isQuarantined(w.suite.tests[hint].ID) {
		return nil
	}
	delete(w.hints, m)
	tests := tc.tests
	if w.waitsLessInSuite(m, reach, tc) {
		tests = nil
	}
	return w.attempt(w.switchedPlan(m, mode, tests), tests)
}
