package judge

import (
	"testing"

	"mutbox/internal/model"
)

// byWorker plays a policy, and returns how many plans with a mutant each worker has run in a mode. The baseline's plans take startTime.
func byWorker(t *testing.T, s *simulation, options Options, mode model.Mode, startTime model.Duration) (counts map[int]int, plainBaselines int) {
	t.Helper()
	counts, started := map[int]int{}, false
	s.observe = func(plan model.Plan, event *model.Event) {
		if plan.Describe && plan.Mode == model.Plain {
			plainBaselines++
		}
		if plan.Describe || plan.Early && !started {
			event.Took, started = startTime, started || plan.Early
		} else if plan.Mode == mode && plan.Mutant != nil {
			counts[event.Worker]++
		}
	}
	expectTruth(t, s, options)
	return counts, plainBaselines
}

// calm returns a simulation whose mutants all stay in the fastest mode.
func calm(kind runnerKind) *simulation {
	s := seeded(0, kind)
	for i, test := range s.tests {
		s.tests[i] = worldTest{Test: test.Test, reaches: test.reaches, needs: noTest, spoiledBy: noTest}
	}
	for _, mutant := range s.mutants {
		mutant.habit, mutant.harms, mutant.hangs = inBody, nil, false
	}
	return s
}

func TestASecondWorkerStartsATestProcessOnlyIfThatPays(t *testing.T) {
	for _, kind := range []runnerKind{forking, fresh} {
		for startTime, want := range map[model.Duration]int{model.Millisecond: 2, 1000 * model.Second: 1} {
			first := calm(kind)
			kept, _ := keeping(t, first, first.options(2))
			second, options, _ := after(first, 2, kept)
			if counts, _ := byWorker(t, second, options, kind.Modes[0], startTime); len(counts) != want {
				t.Errorf("%s, with a start of %v: the workers ran %v", kind.name, startTime, counts)
			}
		}
	}
}

func TestAPreviewNeedsNoPlainBaseline(t *testing.T) {
	s := calm(forking)
	options := s.options(2)
	options.Previews = true
	if _, plainBaselines := byWorker(t, s, options, model.Warm, model.Second); plainBaselines > 0 {
		t.Errorf("it ran %d", plainBaselines)
	}
}

func TestTheWorkerThatIsReadyRunsTheSuiteBackwards(t *testing.T) {
	s, workers := calm(fresh), map[string]int{}
	s.observe = func(plan model.Plan, event *model.Event) {
		// The other worker is the last to end its baseline.
		if workers[plan.Title] = event.Worker; plan.Title == plainBaseline.Title {
			event.Took = 1000 * model.Second
		}
	}
	expectTruth(t, s, s.options(2))
	if workers["tests backwards"] != workers[tracedBaseline.Title] {
		t.Errorf("the plans went to %v", workers)
	}
}

func TestNoWorkerWaitsForOneWhoseBoxMayNeverCome(t *testing.T) {
	first := calm(forking)
	kept, _ := keeping(t, first, first.options(2))
	second, options, _ := after(first, 2, kept)
	options.Scarce = true
	if counts, _ := byWorker(t, second, options, model.Warm, 1000*model.Second); len(counts) != 2 {
		t.Errorf("the workers ran %v", counts)
	}
}
