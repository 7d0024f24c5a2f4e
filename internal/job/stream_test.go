package job

import (
	"fmt"
	"io"
	"slices"
	"testing"

	"mutbox/internal/config"
	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/internal/project"
	"mutbox/internal/store"
	"mutbox/reports"
)

func TestAMutantIsToldOnceForEachStatus(t *testing.T) {
	target := sampleTarget(t, "a.py")
	target.Mutants = target.Mutants[:4]
	target.Mutants[3].Ignored = "pragma"
	numbers := map[string]int{}
	for number, m := range target.Mutants {
		numbers[m.ID] = number
	}
	var told []string
	j := newJob(&config.Config{}, UI{Progress: reports.NewProgress(io.Discard, false, false), Result: func(r reports.Result) error {
		told = append(told, fmt.Sprintf("%d %s>%s exit %d resumed %t", numbers[r.ID], r.Replaces, r.Status, r.ProbeExitCode, r.Resumed))
		return nil
	}})
	j.targets = []project.Target{target}
	record := func(number int, verdict model.Verdict) model.Record {
		return model.Record{Mutant: target.Mutants[number].ID, Verdict: verdict}
	}
	earlier := []store.Record{{Record: record(2, model.Verdict{Status: reports.Killed, ExitCode: 4})}}
	r := newResults(j)
	j.ui.Notice = func(string) {}
	r.resume(earlier)
	r.stream = newStream(r)
	observer := r.observe(&suite{Suite: &lang.Suite{}}, nil)
	for _, next := range []model.Record{
		record(0, model.Verdict{Status: reports.Survived}),
		record(0, model.Verdict{Status: reports.Survived, Check: "group"}),
		record(0, model.Verdict{Status: reports.Killed, ExitCode: 3}),
		{Quarantined: &model.Quarantine{Test: "flaky"}},
		record(0, model.Verdict{Status: reports.Pending}),
		record(0, model.Verdict{Status: reports.Timeout}),
	} {
		if err := observer.Record(next); err != nil {
			t.Fatal(err)
		}
	}
	want := []string{
		"0 >Survived exit 0 resumed false", "0 Survived>Killed exit 3 resumed false",
		"0 Killed>Pending exit -1 resumed false", "0 Pending>Timeout exit -1 resumed false",
		"2 >Killed exit 4 resumed true", "3 >Ignored exit -1 resumed false",
	}
	if err := r.stream.catchUp(j.targets); err != nil || !slices.Equal(told, want) {
		t.Errorf("got %q, %v", told, err)
	}
}
