package job

import (
	"flag"
	"io"
	"log/slog"
	"math/rand/v2"
	"os"
	"testing"

	"mutbox/internal/config"
	"mutbox/internal/model"
	"mutbox/internal/store"
	"mutbox/reports"
)

var (
	plantIn     = flag.String("plant-in", "", "a project with the results of a whole run, among whose survivors to plant kills")
	plantPython = flag.String("plant-python", "", "that project's interpreter")
	plants      = flag.Int("plants", 2000, "how many kills to plant")
)

// The killed mutants go to the groups as if they had passed their first tests, along with the project's real survivors.
func TestGroupsHideNoPlantedKill(t *testing.T) {
	if *plantIn == "" {
		t.Skip("scripts/task planted runs this")
	}
	last, err := store.LastReport(*plantIn)
	if err != nil {
		t.Fatal(err)
	}
	var survivors, kills []reports.Located
	for _, mutant := range last.All() {
		if mutant.Status == reports.Survived {
			survivors = append(survivors, mutant)
		} else if mutant.Status == reports.Killed && len(mutant.KilledBy) > 0 {
			kills = append(kills, mutant)
		}
	}
	if len(survivors) == 0 || len(kills) == 0 {
		t.Fatal("the last run needs survivors and kills")
	}
	random := rand.New(rand.NewPCG(1, 2))
	hidden := 0
	// Few are planted at once, so that the groups stay about as full of survivors as they really are.
	for planted := 0; planted < *plants; {
		random.Shuffle(len(kills), func(i, j int) { kills[i], kills[j] = kills[j], kills[i] })
		some := kills[:min(len(kills), len(survivors), *plants-planted)]
		verdicts := judgeInGroups(t, last, append(survivors, some...))
		for _, kill := range some {
			if !verdicts[kill.ID].Detected() {
				hidden++
				t.Errorf("%s at %s:%d is hidden: %+v", kill.ID, kill.File, kill.Location.Start.Line, verdicts[kill.ID])
			}
		}
		planted += len(some)
		t.Logf("%d of %d planted kills are hidden among %d survivors", hidden, planted, len(survivors))
	}
}

func judgeInGroups(t *testing.T, last *reports.Report, mutants []reports.Located) map[string]model.Verdict {
	cfg, err := config.Load(config.Input{
		Flags: map[string][]string{"python": {*plantPython}}, Groups: []config.Group{config.Where, config.Trust, config.Sandbox, config.Snapshot, config.Tests},
		StartsSandbox: true, Cwd: *plantIn, LookupEnv: os.LookupEnv,
	})
	if err != nil {
		t.Fatal(err)
	}
	ui := UI{Progress: reports.NewProgress(io.Discard, false, false), Notice: func(string) {}, Log: slog.New(slog.DiscardHandler)}
	j, err := openOn(t.Context(), cfg, ui, last, mutants)
	defer j.close()
	if err != nil {
		t.Fatal(err)
	}
	var earlier []store.Record
	for _, mutant := range mutants {
		// A survivor from the cache owes the whole proof of the groups, and gets no first tests.
		verdict := model.Verdict{Status: reports.Survived, Path: "switched", Cached: true}
		earlier = append(earlier, store.Record{Suite: j.suites[0].Name, Record: model.Record{Mutant: mutant.ID, Verdict: verdict}})
	}
	results := newResults(j)
	if err := j.judge(t.Context(), results, pass{earlier: earlier}); err != nil {
		t.Fatal(err)
	}
	return results.verdicts
}
