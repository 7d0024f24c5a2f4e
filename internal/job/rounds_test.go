package job

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"

	"mutbox/internal/config"
	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/internal/project"
	"mutbox/mutators"
	"mutbox/reports"
)

const sampleSource = "def fee(total, rate):\n    if total >= 50 and not rate:\n        return -1\n    return total*rate+1\n"

func sampleTarget(t *testing.T, path string) project.Target {
	source, err := mutators.Decode(path, []byte(sampleSource))
	all, unknown := mutators.Select([]string{"all"}, nil)
	if err := errors.Join(err, unknown); err != nil {
		t.Fatal(err)
	}
	mutants, err := mutators.Mutate(source, mutators.Options{Operators: all})
	if err != nil {
		t.Fatal(err)
	}
	return project.Target{Source: source, Mutants: mutants}
}

// A fickleJudge kills every round until it has judged trustedFor of them, and then trusts no kill.
type fickleJudge struct {
	trustedFor int64
	judged     atomic.Int64
}

func (f *fickleJudge) Judge(context.Context, int, []*model.Mutant) (model.Verdict, error) {
	if f.judged.Add(1) > f.trustedFor {
		return model.Verdict{Status: reports.Survived}, nil
	}
	return model.Verdict{Status: reports.Killed}, nil
}

func (f *fickleJudge) Stands(v model.Verdict) bool {
	return !v.Detected() || f.judged.Load() <= f.trustedFor
}

func (*fickleJudge) TestName(string) string { return "" }

// sampleScheduler has two suites, a.py and b.py.
func sampleScheduler(t *testing.T, settings config.Rounds, judge roundJudge, tell func(reports.Round) error) *scheduler {
	targets := []project.Target{sampleTarget(t, "a.py"), sampleTarget(t, "b.py")}
	d := newScheduler(settings, project.Outline(targets), tell)
	for _, target := range targets {
		d.add(judge, (&suite{Suite: &lang.Suite{Targets: []project.Target{target}}}).mutants())
	}
	return d
}

func TestADrawIsOfOneSuiteAndOfMutantsThatLieApart(t *testing.T) {
	settings := config.Rounds{Least: 1, Most: 3, Seed: 1}
	candidates := sampleScheduler(t, settings, nil, nil).candidates
	sizes, seen := map[int]bool{}, map[string]bool{}
	for number := range 600 {
		suite, mutants := draw(candidates, settings, number)
		sizes[len(mutants)] = true
		for i, m := range mutants {
			seen[m.ID] = true
			if m.Source.Path != []string{"a.py", "b.py"}[suite] || i > 0 && mutants[i-1].End >= m.Start {
				t.Fatalf("round %d of suite %d has %+v in %s", number, suite, m.Mutant, m.Source.Path)
			}
		}
	}
	if got := slices.Sorted(maps.Keys(sizes)); !slices.Equal(got, []int{1, 2, 3}) || len(seen) != len(candidates) {
		t.Errorf("got sizes %v, and %d of %d mutants", got, len(seen), len(candidates))
	}
	if _, mutants := draw(candidates, config.Rounds{Least: 1000, Most: 1000}, 1); len(mutants) == 0 || len(mutants) >= len(candidates)/2 {
		t.Errorf("a round that asks for too many got %d", len(mutants))
	}
}

func TestMutantsThatParseOnlyApartAreNeverDrawnTogether(t *testing.T) {
	source, err := mutators.Decode("a.py", []byte("x = a + b\n"))
	if err != nil {
		t.Fatal(err)
	}
	edit := func(at int, text string) *model.Mutant {
		return &model.Mutant{Source: source, Mutant: mutators.Mutant{Start: at, End: at + 1, Replacement: text}}
	}
	// Both "x =  + b" and "x = a / b" parse.
	if !fits(edit(8, "c"), []*model.Mutant{edit(4, "")}) || fits(edit(6, "/"), []*model.Mutant{edit(4, "")}) {
		t.Error("only the pair that parses should fit")
	}
}

func TestASeedGivesTheSameRoundsWithAnyNumberOfWorkers(t *testing.T) {
	play := func(seed, workers int) map[int][]reports.Result {
		rounds := map[int][]reports.Result{}
		d := sampleScheduler(t, config.Rounds{Count: 40, Least: 1, Most: 5, Seed: seed}, &fickleJudge{}, func(r reports.Round) error {
			rounds[r.Round] = r.Mutants
			return nil
		})
		if err := d.run(t.Context(), workers); err != nil || len(rounds) != 40 {
			t.Fatalf("%d rounds, %v", len(rounds), err)
		}
		return rounds
	}
	if want := play(7, 1); !reflect.DeepEqual(play(7, 8), want) || reflect.DeepEqual(play(8, 1), want) {
		t.Error("the rounds should follow the seed, and nothing else")
	}
}

func TestAKillThatFallsIsTakenBackAndJudgedAgain(t *testing.T) {
	last := map[int]reports.Status{}
	d := sampleScheduler(t, config.Rounds{Count: 20, Least: 1, Most: 2}, &fickleJudge{trustedFor: 15}, func(r reports.Round) error {
		if r.Replaces != last[r.Round] {
			t.Errorf("round %d replaces %q, but was %q", r.Round, r.Replaces, last[r.Round])
		}
		last[r.Round] = r.Status
		return nil
	})
	want := reports.Counts{reports.Survived: 20, reports.Killed: 0, reports.Pending: 0}
	if err := d.run(t.Context(), 3); err != nil || !maps.Equal(d.counts, want) {
		t.Errorf("got %v, %v", d.counts, err)
	}
}

func TestAnEndlessRunRemembersOnlyItsLatestKills(t *testing.T) {
	enough := errors.New("enough")
	d := sampleScheduler(t, config.Rounds{Forever: true, Least: 1, Most: 1}, &fickleJudge{trustedFor: 1 << 40}, func(r reports.Round) error {
		if r.Round == 3*rememberedKills {
			return enough
		}
		return nil
	})
	if err := d.run(t.Context(), 1); !errors.Is(err, enough) || len(d.kills) != rememberedKills {
		t.Errorf("it holds %d kills after %v", len(d.kills), err)
	}
}
