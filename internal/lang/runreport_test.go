package lang

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mutbox/internal/model"
)

func TestOnlyFailuresThatDoNotCountAreForgiven(t *testing.T) {
	const (
		good, bad   = `{"event":"passed","name":"good"}`, `{"event":"failed","name":"good"}`
		aside, load = `{"event":"failed","name":"aside"}`, `{"event":"fault","message":"no hook"}`
	)
	known := []model.Test{{ID: "::good"}, {ID: "::aside"}}
	for name, test := range map[string]struct {
		events []string
		kind   model.Kind
		killer string
	}{
		"only the one set aside": {[]string{aside, "noise", good}, model.Passed, ""},
		"another too":            {[]string{aside, bad}, model.Failed, "::good"},
		"a hook too":             {[]string{aside, good, load}, model.Failed, ""},
		"a test never ran":       {[]string{aside}, model.Failed, ""},
		"nothing explains it":    {[]string{good}, model.Failed, ""},
		"a second of its name":   {[]string{aside, good, aside}, model.Failed, "::aside (2)"},
	} {
		runReport, outcome := ReadEvents([]byte(strings.Join(test.events, "\n"))), model.Outcome{Kind: model.Failed, Finished: true}
		if runReport.Refine(&outcome, counted(model.Plan{Skip: []string{"::aside"}}), known); outcome.Kind != test.kind || outcome.Test != test.killer {
			t.Errorf("%s: %+v", name, outcome)
		}
	}
}

func TestLinesAreTheSameHoweverTheyArrive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		chunks := rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("ab\n")))).Draw(t, "chunks")
		var got []string
		lines := lineWriter{each: func(line []byte) { got = append(got, string(line)) }}
		for _, chunk := range chunks {
			_, _ = lines.Write([]byte(chunk))
		}
		if lines.flush(); !slices.Equal(got, slices.Collect(strings.Lines(strings.Join(chunks, "")))) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestABareFailureGetsItsCauseFromTheOutput(t *testing.T) {
	var report RunReport
	report.Add("a.test.js", "the file", model.TestFailed, bareFailure)
	outcome := model.Outcome{Kind: model.Failed, Finished: true, Output: []byte("TypeError: f is not a function\n    at a.js:1\n")}
	if report.Refine(&outcome, func(string) bool { return true }, nil); outcome.Message != "TypeError: f is not a function" {
		t.Errorf("got %q", outcome.Message)
	}
}
