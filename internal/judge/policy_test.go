package judge

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"mutbox/internal/model"
)

const seeds = 200

var (
	forking = runnerKind{name: "forking", Abilities: model.Abilities{Modes: []model.Mode{model.Warm, model.Fresh}, Steps: true, Groups: true, Renews: true}}
	fresh   = runnerKind{name: "fresh", Abilities: model.Abilities{Modes: []model.Mode{model.Fresh}}}
	inOrder = runnerKind{name: "in order", Abilities: fresh.Abilities, inOrder: true}
	plain   = runnerKind{name: "plain"}
	unnamed = runnerKind{name: "unnamed", unnamed: true}
	named   = []runnerKind{forking, fresh, forking, inOrder, plain}
)

// forEachSeed gives each property the same worlds, with each kind of runner in turn and 1 to 4 workers.
func forEachSeed(t *testing.T, kinds []runnerKind, property func(t *testing.T, s *simulation, workers int)) {
	for seed := range seeds {
		kind := kinds[seed%len(kinds)]
		t.Run(fmt.Sprint(seed, " ", kind.name), func(t *testing.T) { property(t, seeded(seed, kind), 1+seed/len(kinds)%4) })
	}
}

func seeded(seed int, kind runnerKind) *simulation {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	w := newWorld(random)
	if !kind.Groups {
		w.wholeOnly, w.unproven = random.IntN(8) == 0, random.IntN(3) == 0
	}
	if kind.inOrder {
		for index := range w.tests {
			w.tests[index].File = "file0"
		}
	}
	return newSimulation(w, random, kind)
}

// standing folds a journal into its last verdicts, and the tests that are quarantined.
func standing(records []model.Record) (verdicts map[string]model.Verdict, quarantined []string) {
	verdicts = map[string]model.Verdict{}
	for _, record := range records {
		if record.Quarantined != nil {
			quarantined = append(quarantined, record.Quarantined.Test)
		} else {
			verdicts[record.Mutant] = record.Verdict
		}
	}
	return verdicts, quarantined
}

// expectTruth runs the policy, compares each verdict with the world's, and returns the tests that were quarantined.
func expectTruth(t *testing.T, s *simulation, options Options) []string {
	t.Helper()
	if err := s.drive(New(options)); err != nil {
		t.Fatal(err)
	}
	verdicts, quarantined := standing(slices.Concat(options.Earlier, s.records))
	for _, mutant := range s.mutants {
		verdict, want := verdicts[mutant.ID], s.truth(mutant)
		got := verdict.Status
		if verdict.Undetected() {
			got = undetected
		}
		if mutant == s.cursed {
			want = model.RuntimeError
		}
		if got != want || verdict.Killer != "" && slices.Contains(quarantined, verdict.Killer) {
			t.Errorf("%s (habit %d, harms %v) should be %s, with %v quarantined: %+v", mutant.ID, mutant.habit, mutant.harms, want, quarantined, verdict)
		}
	}
	for _, test := range s.tests {
		if slices.Contains(quarantined, test.ID) && test.steady() {
			t.Errorf("a steady test is quarantined: %+v", test)
		}
	}
	return quarantined
}

func TestVerdictsAreTrue(t *testing.T) {
	for name, change := range map[string]func(*Options){
		"by default":       func(*Options) {},
		"isolated":         func(o *Options) { o.Isolate = true },
		"verified":         func(o *Options) { o.VerifySurvivors = true },
		"all tests":        func(o *Options) { o.AllTests = true },
		"external state":   func(o *Options) { o.External = true },
		"repeating no run": func(o *Options) { o.FlakyRuns = 0 },
	} {
		t.Run(name, func(t *testing.T) {
			forEachSeed(t, append(named, unnamed), func(t *testing.T, s *simulation, workers int) {
				options := s.options(workers)
				change(&options)
				expectTruth(t, s, options)
			})
		})
	}
}

func TestTheSameEventsGiveTheSameRecords(t *testing.T) {
	for seed := range seeds {
		first, second := seeded(seed, forking), seeded(seed, forking)
		expectTruth(t, first, first.options(3))
		expectTruth(t, second, second.options(3))
		if !reflect.DeepEqual(first.records, second.records) {
			t.Fatalf("seed %d gave two journals", seed)
		}
	}
}

// The limits are a tenth above what the policy needs, so that a more wasteful one fails.
func TestThePolicyRunsFewTests(t *testing.T) {
	for kind, limit := range map[*runnerKind]int{&forking: 500, &fresh: 480, &inOrder: 450, &plain: 260, &unnamed: 260} {
		total := 0
		for seed := range seeds {
			s := seeded(seed, *kind)
			expectTruth(t, s, s.options(2))
			total += s.testsRun
		}
		if total/seeds > limit {
			t.Errorf("the runner %q ran %d tests for each world, and the limit is %d", kind.name, total/seeds, limit)
		}
	}
}

func TestFailingTestKillsNothingAndIsNamed(t *testing.T) {
	forEachSeed(t, named, func(t *testing.T, s *simulation, workers int) {
		s.addTest(s.random, worldTest{broken: true})
		if quarantined := expectTruth(t, s, s.options(workers)); len(quarantined) != 1 {
			t.Errorf("quarantined: %v", quarantined)
		}
	})
}

// No number of repeats rules out bad luck, but the seeds make the chances the same in every run.
func TestFlakyTestChangesNoVerdictAndIsNamed(t *testing.T) {
	for _, rate := range []float64{0.05, 0.3, 0.6} {
		t.Run(fmt.Sprint(rate), func(t *testing.T) {
			forEachSeed(t, named, func(t *testing.T, s *simulation, workers int) {
				s.addTest(s.random, worldTest{flakeRate: rate})
				if quarantined := expectTruth(t, s, s.options(workers)); len(quarantined) < len(s.flaked) {
					t.Errorf("failed by chance: %v; quarantined: %v", s.flaked, quarantined)
				}
			})
		})
	}
}

func TestFlakeInACommandThatNamesNoTestsChangesNoVerdict(t *testing.T) {
	forEachSeed(t, []runnerKind{unnamed}, func(t *testing.T, s *simulation, workers int) {
		s.addTest(s.random, worldTest{flakeRate: 0.05})
		expectTruth(t, s, s.options(workers))
	})
}

// Such a program runs only with the whole suite. Here it fails or hangs the first time that it meets each mutant.
func TestFlakeInAProgramThatNamesNoTestsChangesNoVerdict(t *testing.T) {
	for _, kind := range []model.Kind{model.Failed, model.TimedOut} {
		s := crowded(0, 3, "a", "b", "c")
		s.runnerKind, s.buildsOnce = fresh, true
		met := map[*model.Mutant]bool{}
		s.observe = func(plan model.Plan, event *model.Event) {
			if plan.Mutant != nil && plan.Tests == nil && !met[plan.Mutant] {
				met[plan.Mutant], event.Kind, event.LoadFailed = true, kind, true
			}
		}
		if expectTruth(t, s, s.options(2)); len(met) != len(s.mutants) {
			t.Errorf("the program met %d mutants", len(met))
		}
	}
}

func (s *simulation) falseKills() []*worldMutant {
	verdicts, _ := standing(s.records)
	return slices.DeleteFunc(slices.Clone(s.mutants), func(m *worldMutant) bool { return !verdicts[m.ID].Detected() || s.truth(m) != undetected })
}

func TestKillsOfAFlakyTestAreJudgedAgain(t *testing.T) {
	forEachSeed(t, named, func(t *testing.T, s *simulation, workers int) {
		s.addTest(s.random, worldTest{flakeRate: 0.6})
		flaky := len(s.tests) - 1
		for _, line := range s.tests[flaky].reaches {
			s.mutants[line].harms = append(s.mutants[line].harms, flaky)
		}
		expectTruth(t, s, s.options(workers))
	})
}

func TestSuiteThatNeedsItsQuarantinedTestKillsNothingByThat(t *testing.T) {
	forEachSeed(t, []runnerKind{plain}, func(t *testing.T, s *simulation, workers int) {
		s.addTest(s.random, worldTest{flakeRate: 0.2})
		s.needsAllTests = true
		_ = s.drive(New(s.options(workers))) // a flake in the baseline is a refusal
		for _, mutant := range s.falseKills() {
			t.Errorf("%s is detected", mutant.ID)
		}
	})
}

func TestAFaultOfTheShimKillsNothing(t *testing.T) {
	s := crowded(0, 3, "a", "b", "c")
	s.shimCrashes = true
	_ = s.drive(New(s.options(2))) // a refusal would do too
	for _, mutant := range s.falseKills() {
		t.Errorf("%s is detected", mutant.ID)
	}
}

func TestLostBoxesLoseNoVerdict(t *testing.T) {
	forEachSeed(t, named, func(t *testing.T, s *simulation, workers int) {
		s.lossRate = 0.2
		expectTruth(t, s, s.options(workers))
	})
}

func TestMutantThatLosesEveryBoxIsNotDetected(t *testing.T) {
	forEachSeed(t, named, func(t *testing.T, s *simulation, workers int) {
		s.cursed = s.mutants[s.random.IntN(len(s.mutants))]
		expectTruth(t, s, s.options(workers))
	})
}

func TestResumingRepeatsNoFinishedMutant(t *testing.T) {
	forEachSeed(t, named, func(t *testing.T, first *simulation, workers int) {
		first.room = 1 + first.random.IntN(2*len(first.mutants))
		if err := first.drive(New(first.options(workers))); err != nil {
			t.Fatal(err)
		}
		second := newSimulation(first.world, first.random, first.runnerKind)
		options := second.options(workers)
		options.Earlier = first.records
		expectTruth(t, second, options)

		verdicts, _ := standing(first.records)
		for _, mutant := range first.mutants {
			verdict, judged := verdicts[mutant.ID]
			owesProof := verdict.Undetected() && verdict.Path == pathSwitched && verdict.Check == "" || verdict.Detected() && !verdict.Repeated
			if judged && !owesProof && (second.switched[mutant] || second.written[mutant]) {
				t.Errorf("%s ran again after %+v", mutant.ID, verdict)
			}
		}
	})
}
