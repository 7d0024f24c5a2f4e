package gate

import (
	"strings"
	"testing"

	"mutbox/reports"
)

func TestEachRuleIsBreachedOnlyByWhatItForbids(t *testing.T) {
	report := survivorsIn(t, beforeFormatter)
	mutants := report.Files["a.py"].Mutants
	mutants[0].Status = reports.Killed
	score, _ := report.Counts().Score()
	undetected := report.Undetected()
	for name, c := range map[string]struct {
		rules     Rules
		list      *List
		offenders int
	}{
		"a score at the floor":    {Rules{FailUnder: &score}, nil, 0},
		"a score below the floor": {Rules{FailUnder: new(score + 0.01)}, nil, len(undetected)},
		"any undetected mutant":   {Rules{FailOnUndetected: true}, nil, len(undetected)},
		"all accepted":            {Rules{}, accepting(t, &List{}, report, undetected...), 0},
		"one not accepted":        {Rules{}, accepting(t, &List{}, report, undetected[1:]...), 1},
	} {
		judgement, err := Judge(c.rules, c.list, Evidence{Report: report})
		if err != nil || len(judgement) != 1 || len(judgement[0].Mutants) != c.offenders || (Answer{Judgement: judgement}).Passed() != (c.offenders == 0) {
			t.Errorf("%s: got %+v, %v", name, judgement, err)
		}
	}
}

func TestResultsThatCannotBeBelievedPassNoGate(t *testing.T) {
	for want, spoil := range map[string]func(*reports.Report){
		"incomplete":          func(r *reports.Report) { r.Files["a.py"].Mutants[0].Status = reports.Pending },
		"shard 1/2":           func(r *reports.Report) { r.Mutbox.Scope.Shard = "1/2" },
		"before b.py changed": func(r *reports.Report) { r.Mutbox.Outdated = "b.py" },
		"cannot judge b.py":   func(r *reports.Report) { r.Mutbox.Unjudged = []reports.Unjudged{{File: "b.py"}} },
		"no score":            func(r *reports.Report) { r.Files["a.py"].Mutants = nil },
	} {
		report := survivorsIn(t, beforeFormatter)
		spoil(report)
		if _, err := Judge(Rules{FailUnder: new(0.0)}, nil, Evidence{Report: report}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAFaultyListIsRefusedWithItsCause(t *testing.T) {
	const entry = `{"fileName":"a.py","mutatorName":"m","replacement":"","location":{"start":{"line":1,"column":1},"end":{"line":1,"column":2}}}`
	for text, want := range map[string]string{
		"{}":                            "not a JSON array",
		"[\n,]":                         "list.json:2:",
		"[{}]":                          "needs a fileName",
		"[" + entry + "," + entry + "]": "repeats entry 1",
		"[" + strings.Replace(entry, "a.py", "../a.py", 1) + "]": "outside the project",
	} {
		if err := (&List{Name: "list.json"}).Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
