package judge

import (
	"slices"

	"mutbox/internal/model"
)

// This file chooses the tests that a renewed baseline leaves out.

// spareTime is the time from which tests that have no reason to run are left out. Running them is the only check on
// state that no runner watches, so quicker ones always do.
const spareTime = model.Second

// A set-up that takes longer than sharedWork may be that of a fixture, which the next test pays for once this one is gone.
const sharedWork = 100 * model.Millisecond

func (r *renewal) chooseSpared() {
	mayPassOn := func(test model.KeptTest) bool { return len(test.Left) > 0 || test.Dependent }
	if !r.byFile() {
		r.spareTests()
	} else if r.programs || !slices.ContainsFunc(r.Tests, mayPassOn) {
		r.spareFiles()
	}
}

func (r *renewal) spareTests() {
	lastDependent, spareable, maySpare := -1, model.Duration(0), true
	for index, test := range r.Tests {
		if test.Dependent {
			lastDependent = index
		}
	}
	for index, test := range r.Tests {
		switch sharesState := leavesState(test.Trace) || slices.ContainsFunc(test.Probes, r.isShared); {
		case test.Stale:
			// What it used to leave or set up, any later test may miss.
			maySpare = maySpare && !sharesState && test.Setup.Wall < sharedWork
		case maySpare && !sharesState && !test.Pinned && index > lastDependent:
			r.spare[test.Test], spareable = true, spareable+test.Time.Wall
		}
	}
	if spareable < spareTime {
		clear(r.spare)
	}
}

// byFile reports whether the runner can leave out only whole files or programs.
func (r *renewal) byFile() bool { return r.programs || r.wholeFiles }

// spareFiles leaves out each file in which nothing has changed, however quick, since it would also have to be built or started.
// Its budgets come from its kept times, so those must be this machine's.
func (r *renewal) spareFiles() {
	needed := map[string]bool{}
	for _, test := range r.Tests {
		needed[test.Listed.File] = needed[test.Listed.File] || test.Stale || test.BesideEdit || test.Pinned
	}
	for _, test := range r.Tests {
		if !needed[test.Listed.File] && r.Load.Wall > 0 {
			r.spare[test.Test] = true
		}
	}
}

// missesSpared reports whether a failure may come from what was left out, or new state may break what was.
func (r *renewal) missesSpared(outcome model.Outcome) bool {
	if r.byFile() {
		return !r.programs && len(r.spare) > 0 && slices.ContainsFunc(outcome.Tests, func(test model.Test) bool { return len(outcome.Traces[test.ID].Left) > 0 })
	}
	failed, stirred := failedTests(outcome), false
	return slices.ContainsFunc(outcome.Tests, func(test model.Test) bool {
		stirred = stirred || !r.isKnown(test.ID) && leavesState(outcome.Traces[test.ID])
		return r.spare[test.ID] && stirred || len(r.spare) > 0 && failed[test.ID] && r.byID[test.ID].Failures == 0
	})
}
