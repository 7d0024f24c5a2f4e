package judge

import (
	"slices"
	"testing"

	"mutbox/internal/model"
)

// offering returns options under which each of a finished run's verdicts is offered again.
func offering(first *simulation, options Options, changes *model.Changes) Options {
	verdicts, _ := standing(first.records)
	options.Recall = func() map[string]model.Offer {
		offers := map[string]model.Offer{}
		for id, verdict := range verdicts {
			verdict.Cached = true
			offers[id] = model.Offer{Verdict: verdict, Changes: changes}
		}
		return offers
	}
	return options
}

func firstRun(t *testing.T, s *simulation, workers int) Options {
	t.Helper()
	options := s.options(workers)
	options.KeepsBasis = true
	expectTruth(t, s, options)
	return options
}

func TestWithNoAffectedTestEachOfferIsTakenUnlessItsBasisDiffers(t *testing.T) {
	forEachSeed(t, named, func(t *testing.T, first *simulation, workers int) {
		options := firstRun(t, first, workers)
		stale := first.mutants[first.random.IntN(len(first.mutants))]
		first.records = append(first.records, model.Record{Mutant: stale.ID, Verdict: model.Verdict{Status: model.Killed, Repeated: true, Basis: "another"}})

		second := newSimulation(first.world, first.random, first.runnerKind)
		expectTruth(t, second, offering(first, options, &model.Changes{}))
		verdicts, _ := standing(second.records)
		for _, mutant := range first.mutants {
			if verdicts[mutant.ID].Cached == (mutant == stale) || mutant != stale && second.switched[mutant] {
				t.Errorf("%s got %+v, and was switched on: %v", mutant.ID, verdicts[mutant.ID], second.switched[mutant])
			}
		}
	})
}

// rewrite changes what a test checks: of the mutants that it can see, it now fails with others than before.
func (s *simulation) rewrite(test int) {
	for _, mutant := range s.mutants {
		sees := slices.Contains(s.tests[test].reaches, mutant.line) && mutant.habit == inBody || mutant.habit == atLoad
		if !sees {
			continue
		}
		if mutant.harms = slices.DeleteFunc(mutant.harms, func(other int) bool { return other == test }); s.random.IntN(3) == 0 {
			mutant.harms = append(mutant.harms, test)
		}
	}
}

func TestVerdictsAreTrueAfterATestIsRewrittenOrAdded(t *testing.T) {
	keptKills, keptSurvivors := 0, 0
	forEachSeed(t, named, func(t *testing.T, first *simulation, workers int) {
		options := firstRun(t, first, workers)
		test := first.random.IntN(len(first.tests) + 1)
		if test == len(first.tests) {
			first.addTest(first.random, worldTest{})
		}
		first.rewrite(test)
		edited := map[string]bool{first.tests[test].ID: true}

		second := newSimulation(first.world, first.random, first.runnerKind)
		expectTruth(t, second, offering(first, options, &model.Changes{Edited: edited, Affected: edited}))
		verdicts, _ := standing(second.records)
		for _, verdict := range verdicts {
			if verdict.Cached && verdict.Detected() {
				keptKills++
			} else if verdict.Cached && verdict.Status == model.Survived {
				keptSurvivors++
			}
		}
	})
	if keptKills < seeds || keptSurvivors < seeds {
		t.Errorf("only %d kills and %d survivors were kept", keptKills, keptSurvivors)
	}
}

func TestAnUnprovenSurvivorThatMeetsATestGetsItsGroupsAgain(t *testing.T) {
	met := 0
	forEachSeed(t, []runnerKind{fresh}, func(t *testing.T, first *simulation, workers int) {
		first.unproven = true
		options, edited := firstRun(t, first, workers), map[string]bool{first.tests[0].ID: true}
		second := newSimulation(first.world, first.random, first.runnerKind)
		expectTruth(t, second, offering(first, options, &model.Changes{Edited: edited, Affected: edited}))
		verdicts, _ := standing(second.records)
		for _, mutant := range first.mutants {
			if verdict := verdicts[mutant.ID]; verdict.Status == model.Survived && second.switched[mutant] {
				if met++; !second.written[mutant] {
					t.Errorf("%s got %+v with no run from cold", mutant.ID, verdict)
				}
			}
		}
	})
	if met == 0 {
		t.Error("no survivor met a test")
	}
}

func TestAFormerKillerComesFirst(t *testing.T) {
	s := seeded(0, forking)
	p := New(s.options(1))
	if err := s.drive(p); err != nil {
		t.Fatal(err)
	}
	m := s.mutants[0].Mutant
	usual := p.likeliestFirst(m, p.suite.all())
	last := usual[len(usual)-1]
	p.Former = map[string]model.Verdict{m.ID: {Killer: p.suite.tests[last].ID}}
	if got := p.likeliestFirst(m, p.suite.all()); got[0] != last || len(got) != len(usual) {
		t.Errorf("got %v, want %d first", got, last)
	}
}

func TestASurvivorIsKeptHoweverManyTestsItHasToMeet(t *testing.T) {
	kept := 0
	forEachSeed(t, []runnerKind{forking}, func(t *testing.T, first *simulation, workers int) {
		options, affected := firstRun(t, first, workers), map[string]bool{}
		// A test that leaves state would have the survivors after it judged anew.
		if slices.ContainsFunc(first.tests, func(test worldTest) bool {
			return test.writes || test.leaves || test.needs != noTest || test.spoiledBy != noTest
		}) {
			return
		}
		for _, test := range first.tests {
			affected[test.ID] = true
		}
		second := newSimulation(first.world, first.random, first.runnerKind)
		expectTruth(t, second, offering(first, options, &model.Changes{Affected: affected}))
		verdicts, _ := standing(second.records)
		for _, mutant := range first.mutants {
			if verdict := verdicts[mutant.ID]; verdict.Status == model.Survived && mutant.habit == atLoad {
				if kept++; !verdict.Cached {
					t.Errorf("%s got %+v", mutant.ID, verdict)
				}
			}
		}
	})
	if kept == 0 {
		t.Error("no survivor ran at load")
	}
}

func TestASurvivorMeetsTheTestsThatRunItAfterAnAffectedWriter(t *testing.T) {
	for _, leaves := range []bool{false, true} {
		first := crowded(0, 3, "a")
		first.tests[1].writes, first.tests[1].leaves, first.tests[1].reaches = true, leaves, nil
		options, affected := firstRun(t, first, 1), &model.Changes{Affected: map[string]bool{"t1": true}}
		second := newSimulation(first.world, first.random, first.runnerKind)
		expectTruth(t, second, offering(first, options, affected))
		if verdicts, _ := standing(second.records); verdicts["m0"].Cached == leaves {
			t.Errorf("with a writer that leaves a file: %v, got %+v", leaves, verdicts["m0"])
		}
		first.mutants[0].harms = []int{2}
		expectTruth(t, newSimulation(first.world, first.random, first.runnerKind), offering(first, options, affected))
	}
}

func TestASurvivorAtLoadMeetsOnlyItsReaders(t *testing.T) {
	for reader, meets := range map[string]bool{"t0": false, "t1": true} {
		first := crowded(0, 2, "")
		first.mutants[0].habit, first.tests[0].reaches, first.tests[1].reaches = atLoad, nil, nil
		options := offering(first, firstRun(t, first, 1), &model.Changes{Affected: map[string]bool{"t1": true}})
		offers := options.Recall()
		offer := offers["m0"]
		offer.Readers = map[string]bool{reader: true}
		options.Recall = func() map[string]model.Offer { return map[string]model.Offer{"m0": offer} }
		second := newSimulation(first.world, first.random, first.runnerKind)
		if expectTruth(t, second, options); second.written[first.mutants[0]] != meets {
			t.Errorf("with the reader %s, it has met a test: %v", reader, !meets)
		}
	}
}
