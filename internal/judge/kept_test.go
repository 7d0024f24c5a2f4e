package judge

import (
	"reflect"
	"slices"
	"testing"

	"mutbox/internal/model"
)

var switching = []runnerKind{forking, fresh, forking, inOrder}

// keeping runs a simulation whose tests are slow enough to be spared, and returns its baseline.
func keeping(t *testing.T, s *simulation, options Options) (kept model.KeptBaseline, quarantined []string) {
	t.Helper()
	s.testTime, options.Keep = spareTime/2, func(baseline model.KeptBaseline) { kept = baseline }
	quarantined = expectTruth(t, s, options)
	kept.Load = model.Budget{Wall: model.Second}
	return kept, quarantined
}

// after returns a simulation of the same world, and options that start from a baseline in which some tests are stale.
func after(first *simulation, workers int, kept model.KeptBaseline, stale ...int) (*simulation, Options, *model.Changes) {
	changes := &model.Changes{Edited: map[string]bool{}, Affected: map[string]bool{}}
	kept.Tests = slices.Clone(kept.Tests)
	for _, test := range stale {
		if changes.Edited[first.tests[test].ID], changes.Affected[first.tests[test].ID] = true, true; test < len(kept.Tests) {
			kept.Tests[test].Stale = true
		}
	}
	second := newSimulation(first.world, first.random, first.runnerKind)
	second.testTime = first.testTime
	options := second.options(workers)
	options.KeepsBasis, options.KeptBaseline, options.Changes = true, &kept, func() *model.Changes { return changes }
	return second, options, changes
}

// editTest adds a test or rewrites one. It may begin to use a memo, or to need an earlier test.
func (s *simulation) editTest() (edited int) {
	if edited = s.random.IntN(len(s.tests) + 1); edited == len(s.tests) {
		s.addTest(s.random, worldTest{})
	}
	s.rewrite(edited)
	test := &s.tests[edited]
	for _, mutant := range s.mutants {
		if mutant.habit == inMemo && edited > 0 && !slices.Contains(test.memos, mutant.line) && s.random.IntN(2) == 0 {
			test.memos = append(test.memos, mutant.line)
		}
	}
	if edited > 0 && test.needs == noTest && s.random.IntN(4) == 0 {
		test.needs = s.random.IntN(edited)
	}
	return edited
}

func TestAKeptBaselineEndsAsANewOneDoes(t *testing.T) {
	forEachSeed(t, switching, func(t *testing.T, first *simulation, workers int) {
		kept, _ := keeping(t, first, first.options(workers))
		second, options, _ := after(first, workers, kept, first.editTest())
		renewed, _ := keeping(t, second, options)
		third := newSimulation(first.world, first.random, first.runnerKind)
		anew, _ := keeping(t, third, third.options(workers))

		for i, want := range anew.Tests {
			got := renewed.Tests[i]
			if got.Borrowed = false; !reflect.DeepEqual(got.Trace, want.Trace) || got.Result != want.Result || want.Dependent && !got.Dependent {
				t.Errorf("got %+v, want %+v", got, want)
			}
		}
		if missed := slices.DeleteFunc(slices.Clone(anew.Shared), func(probe model.Probe) bool { return slices.Contains(renewed.Shared, probe) }); len(missed) > 0 {
			t.Errorf("%v are not known to be shared", missed)
		}
	})
}

func TestKeptVerdictsAreTrueWithAKeptBaselineWhichRunsFewerTests(t *testing.T) {
	before, now := 0, 0
	forEachSeed(t, []runnerKind{forking}, func(t *testing.T, first *simulation, workers int) {
		options := first.options(workers)
		options.KeepsBasis = true
		kept, _ := keeping(t, first, options)
		edited := first.random.IntN(len(first.tests))
		first.rewrite(edited)
		second, options, changes := after(first, workers, kept, edited)
		expectTruth(t, second, offering(first, options, changes))
		before, now = before+first.baselineTests, now+second.baselineTests
	})
	if 2*now > before {
		t.Errorf("the baselines ran %d tests, and the first ones %d", now, before)
	}
}

func TestATestThatBeginsToFailIsQuarantinedWhateverIsKept(t *testing.T) {
	for name, edit := range map[string]func(s *simulation, last int) (stale []int, failing int){
		"by its own change": func(s *simulation, last int) ([]int, int) {
			s.tests[last].broken = true
			return []int{last}, last
		},
		"by what a changed test leaves": func(s *simulation, last int) ([]int, int) {
			s.tests[last-1].leaves, s.tests[last].spoiledBy = true, last-1
			return []int{last - 1}, last
		},
		"by what an unchanged test leaves": func(s *simulation, last int) ([]int, int) {
			s.tests[last].spoiledBy = 0
			return []int{last}, last
		},
	} {
		t.Run(name, func(t *testing.T) {
			forEachSeed(t, switching, func(t *testing.T, first *simulation, workers int) {
				first.addTest(first.random, worldTest{})
				first.addTest(first.random, worldTest{})
				kept, _ := keeping(t, first, first.options(workers))
				stale, failing := edit(first, len(first.tests)-1)
				second, options, _ := after(first, workers, kept, stale...)
				options.Survey = func([]model.Test) func(string) bool { return func(string) bool { return false } }
				if err := second.drive(New(options)); err != nil {
					t.Fatal(err)
				}
				if _, quarantined := standing(second.records); !slices.Equal(quarantined, []string{first.tests[failing].ID}) {
					t.Errorf("quarantined: %v", quarantined)
				}
			})
		})
	}
}

func TestAFailingTestStaysQuarantinedUntilItIsMended(t *testing.T) {
	forEachSeed(t, switching, func(t *testing.T, first *simulation, workers int) {
		first.addTest(first.random, worldTest{broken: true})
		kept, _ := keeping(t, first, first.options(workers))
		second, options, _ := after(first, workers, kept)
		kept, quarantined := keeping(t, second, options)
		if len(quarantined) != 1 || first.Renews && second.baselineTests > 3*len(first.tests) {
			t.Errorf("quarantined: %v, after %d runs of %d tests", quarantined, second.baselineTests, len(first.tests))
		}
		first.tests[len(first.tests)-1].broken = false
		third, options, _ := after(first, workers, kept)
		if quarantined := expectTruth(t, third, options); len(quarantined) > 0 {
			t.Errorf("quarantined: %v", quarantined)
		}
	})
}

func TestNothingIsKeptIfTheTracedRunShowsAChangeThatAffectsAll(t *testing.T) {
	forEachSeed(t, switching, func(t *testing.T, first *simulation, workers int) {
		kept, _ := keeping(t, first, first.options(workers))
		for i := range kept.Tests {
			kept.Tests[i].Left = []string{"out of date"}
		}
		second, options, _ := after(first, workers, kept)
		options.Changes = func() *model.Changes { return nil }
		renewed, _ := keeping(t, second, options)
		if slices.ContainsFunc(renewed.Tests, func(test model.KeptTest) bool { return slices.Contains(test.Left, "out of date") }) {
			t.Errorf("got %+v", renewed.Tests)
		}
	})
}

func TestATestThatTakesOverFromAStaleOneIsTracedAndTimedAgain(t *testing.T) {
	for name, outdate := range map[string]func(stale, next *model.KeptTest){
		"a file":    func(stale, next *model.KeptTest) { stale.Left, next.Left = next.Left, nil },
		"a fixture": func(stale, next *model.KeptTest) { stale.Setup, next.Time, next.Left = next.Time, model.Budget{}, nil },
	} {
		first := seeded(0, forking)
		first.addTest(first.random, worldTest{})
		first.addTest(first.random, worldTest{leaves: name == "a file"})
		for range 3 {
			first.addTest(first.random, worldTest{})
		}
		kept, _ := keeping(t, first, first.options(1))
		next := len(first.tests) - 4
		want := kept.Tests[next]
		outdate(&kept.Tests[next-1], &kept.Tests[next])
		second, options, _ := after(first, 1, kept, next-1)
		if renewed, _ := keeping(t, second, options); renewed.Tests[next].Time != want.Time || !slices.Equal(renewed.Tests[next].Left, want.Left) {
			t.Errorf("%s: got %+v, want %+v", name, renewed.Tests[next], want)
		}
	}
}

func TestTestsThatChangePlacesAreTracedAgain(t *testing.T) {
	forEachSeed(t, []runnerKind{forking}, func(t *testing.T, first *simulation, workers int) {
		kept, _ := keeping(t, first, first.options(workers))
		kept.Tests[0], kept.Tests[1] = kept.Tests[1], kept.Tests[0]
		kept.Tests[0].Left = []string{"out of date"}
		second, options, _ := after(first, workers, kept)
		if renewed, _ := keeping(t, second, options); slices.Contains(renewed.Tests[1].Left, "out of date") {
			t.Errorf("got %+v", renewed.Tests[1])
		}
	})
}

func TestNoTestIsLeftOutThatMayTakeOverAMemoOrOpenANewFile(t *testing.T) {
	slow := model.KeptTest{Result: model.Result{Test: "slow", Time: model.Budget{Wall: spareTime}}}
	stale := model.KeptTest{Result: model.Result{Test: "stale"}, Trace: model.Trace{Probes: []model.Probe{7}}, Stale: true}
	for name, kept := range map[string]model.KeptBaseline{"": {}, "a memo": {Shared: []model.Probe{7}}, "a new file": {RunAll: true}} {
		kept.Tests = []model.KeptTest{stale, slow}
		if spared := newRenewal(&kept, forking.Abilities).spare["slow"]; spared != (name == "") {
			t.Errorf("with %q, the slow test is left out: %v", name, spared)
		}
	}
}

func TestAnEditedTestThatFailsCostsNoWholeRunUnlessItPassesFromCold(t *testing.T) {
	for _, passesFromCold := range []bool{false, true} {
		first := crowded(0, 4, "a")
		kept, _ := keeping(t, first, first.options(1))
		first.tests[3].broken = true
		second, options, _ := after(first, 1, kept, 3)
		whole := 0
		second.observe = func(plan model.Plan, event *model.Event) {
			if plan.Mode == model.Plain && plan.Tests == nil && plan.Files == nil {
				whole++
			} else if plan.Mode == model.Plain && passesFromCold {
				event.Outcome = model.Outcome{Kind: model.Passed, Finished: true}
			}
		}
		if quarantined := expectTruth(t, second, options); len(quarantined) != 1 || whole > 0 != passesFromCold {
			t.Errorf("if it passes from cold: %v, %v are quarantined after %d whole runs", passesFromCold, quarantined, whole)
		}
	}
}
