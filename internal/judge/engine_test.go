package judge

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"mutbox/internal/model"
	"mutbox/reports"
	"mutbox/sandbox"
)

const seeds = 200

var modeSets = [][]model.Mode{{model.Warm, model.Fresh}, {model.Fresh}, {model.Warm}, nil}

// forEachSeed gives each property the same models, with every mode set and 1 to 4 workers.
func forEachSeed(t *testing.T, property func(t *testing.T, s *simulation, workers int)) {
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			property(t, newSimulation(newModel(random), random, modeSets[seed%4]), 1+seed/4%4)
		})
	}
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

// expectTruth runs the engine, compares each verdict with the model's, and returns the tests that were quarantined.
func expectTruth(t *testing.T, s *simulation, options Options) []string {
	t.Helper()
	if err := Run(t.Context(), options); err != nil {
		t.Fatal(err)
	}
	verdicts, quarantined := standing(slices.Concat(options.Earlier, s.records))
	for _, mutant := range s.mutants {
		verdict, want := verdicts[mutant.ID], s.truth(mutant)
		got := string(verdict.Status)
		if verdict.Undetected() {
			got = undetected
		}
		if mutant == s.cursed {
			want = string(reports.RuntimeError)
		}
		if got != want || slices.Contains(quarantined, verdict.Killer) {
			t.Errorf("%s (habit %d, harms %v) should be %s, with %v quarantined: %+v", mutant.ID, mutant.habit, mutant.harms, want, quarantined, verdict)
		}
	}
	for _, test := range s.tests {
		if slices.Contains(quarantined, test.ID) && test.flakeRate == 0 && !test.broken {
			t.Errorf("a steady test is quarantined: %+v", test)
		}
	}
	if s.openBoxes != 0 {
		t.Errorf("%d boxes are left open", s.openBoxes)
	}
	return quarantined
}

func TestVerdictsAreTrue(t *testing.T) {
	for name, change := range map[string]func(*Options){
		"by default":       func(*Options) {},
		"isolated":         func(o *Options) { o.Isolate = true },
		"verified":         func(o *Options) { o.VerifySurvivors = true },
		"external state":   func(o *Options) { o.External = true },
		"repeating plain":  func(o *Options) { o.RepeatPlain = true },
		"dear repeats":     func(o *Options) { o.DearRepeats = true },
		"repeating no run": func(o *Options) { o.FlakyRuns = 0 },
	} {
		t.Run(name, func(t *testing.T) {
			forEachSeed(t, func(t *testing.T, s *simulation, workers int) {
				options := s.options(workers)
				change(&options)
				expectTruth(t, s, options)
			})
		})
	}
}

func TestFailingTestKillsNothingAndIsNamed(t *testing.T) {
	forEachSeed(t, func(t *testing.T, s *simulation, workers int) {
		s.addTest(s.random, modelTest{broken: true})
		if quarantined := expectTruth(t, s, s.options(workers)); len(quarantined) != 1 {
			t.Errorf("quarantined: %v", quarantined)
		}
	})
}

// One worker makes the chances the same in every run: no number of repeats rules out bad luck.
func TestFlakyTestChangesNoVerdictAndIsNamed(t *testing.T) {
	for _, rate := range []float64{0.05, 0.3, 0.6} {
		t.Run(fmt.Sprint(rate), func(t *testing.T) {
			forEachSeed(t, func(t *testing.T, s *simulation, _ int) {
				s.addTest(s.random, modelTest{flakeRate: rate})
				if quarantined := expectTruth(t, s, s.options(1)); len(quarantined) < len(s.flaked) {
					t.Errorf("failed by chance: %v; quarantined: %v", s.flaked, quarantined)
				}
			})
		})
	}
}

func TestDearRepeatsAreMadeWhenAskedFor(t *testing.T) {
	forEachSeed(t, func(t *testing.T, s *simulation, _ int) {
		s.addTest(s.random, modelTest{flakeRate: 0.3})
		options := s.options(1)
		options.DearRepeats, options.RepeatPlain = true, true
		expectTruth(t, s, options)
	})
}

func TestKillsOfAFlakyTestAreJudgedAgain(t *testing.T) {
	forEachSeed(t, func(t *testing.T, s *simulation, workers int) {
		s.addTest(s.random, modelTest{flakeRate: 0.6})
		flaky := len(s.tests) - 1
		for _, line := range s.tests[flaky].reaches {
			s.mutants[line].harms = append(s.mutants[line].harms, flaky)
		}
		expectTruth(t, s, s.options(workers))
	})
}

func TestLostBoxesLoseNoVerdict(t *testing.T) {
	forEachSeed(t, func(t *testing.T, s *simulation, workers int) {
		s.lossRate = 0.2
		expectTruth(t, s, s.options(workers))
	})
}

func TestMutantThatLosesEveryBoxIsNotDetected(t *testing.T) {
	forEachSeed(t, func(t *testing.T, s *simulation, workers int) {
		s.cursed = s.mutants[s.random.IntN(len(s.mutants))]
		expectTruth(t, s, s.options(workers))
	})
}

func TestRunEndsWhenNoBoxStarts(t *testing.T) {
	forEachSeed(t, func(t *testing.T, s *simulation, workers int) {
		s.lossRate = 0.5
		options := s.options(workers)
		options.Start = func(context.Context) (Box, error) { return nil, sandbox.ErrLost }
		if err := Run(t.Context(), options); !errors.Is(err, sandbox.ErrLost) || len(s.records) > 0 {
			t.Errorf("got %v and %d records", err, len(s.records))
		}
	})
}

func TestResumingRepeatsNoFinishedMutant(t *testing.T) {
	forEachSeed(t, func(t *testing.T, first *simulation, workers int) {
		first.room = 1 + first.random.IntN(2*len(first.mutants))
		if err := Run(t.Context(), first.options(workers)); err != nil && !errors.Is(err, errJournalFull) {
			t.Fatal(err)
		}
		second := newSimulation(first.world, first.random, first.modes)
		options := second.options(workers)
		options.Earlier = first.records
		expectTruth(t, second, options)

		verdicts, _ := standing(first.records)
		for _, mutant := range first.mutants {
			verdict, judged := verdicts[mutant.ID]
			owesCheck := verdict.Undetected() && verdict.Path == pathSwitched && verdict.Check == ""
			if judged && (second.switched[mutant] || second.written[mutant] && !owesCheck) {
				t.Errorf("%s ran again after %+v", mutant.ID, verdict)
			}
		}
	})
}
