package jstest

import (
	"strings"
	"testing"

	"mutbox/internal/model"
)

func TestANewStartDecidesWhatTheKeptOneCannot(t *testing.T) {
	var (
		passed, failed    = model.Outcome{Kind: model.Passed}, model.Outcome{Kind: model.Failed, Test: "a"}
		other, faulty     = model.Outcome{Kind: model.Failed, Test: "b"}, model.Outcome{Kind: model.Failed, LoadFailed: true}
		timedOut, unclear = model.Outcome{Kind: model.TimedOut}, model.Outcome{}
		m                 = &model.Mutant{}
		some, whole       = model.Plan{Mutant: m, Tests: []model.Test{{ID: "a"}}}, model.Plan{Mutant: m}
	)
	type turn struct {
		plan      model.Plan
		kept, new model.Outcome
		// want names the starts that are to run. The last one decides.
		want string
	}
	for name, c := range map[string]struct {
		trust reuse
		turns []turn
	}{
		"untried":                  {reuseUntried, []turn{{some, failed, passed, "new"}}},
		"contained":                {reuseForAll, []turn{{whole, passed, failed, "kept"}, {some, failed, passed, "kept"}, {some, timedOut, passed, "kept"}}},
		"a late error":             {reuseForAll, []turn{{some, faulty, passed, "kept new spoilt"}}},
		"an error of its own":      {reuseForAll, []turn{{some, faulty, faulty, "kept new"}, {some, faulty, faulty, "kept"}}},
		"no answer":                {reuseForAll, []turn{{some, unclear, passed, "kept new"}}},
		"a survivor":               {reuseToSearch, []turn{{some, passed, failed, "kept"}, {whole, passed, failed, "new"}}},
		"a survivor after an edit": {reuseToSearch, []turn{{model.Plan{Mutant: m, Tests: some.Tests, Final: true}, passed, failed, "new"}}},
		"a spent worker":           {reuseForAll, []turn{{some, faulty, failed, "kept new spoilt"}}},
		"a kill and its repeats":   {reuseToSearch, []turn{{some, failed, failed, "kept new"}, {some, failed, failed, "kept"}, {some, other, other, "kept new"}}},
		"a kill by the suite":      {reuseToSearch, []turn{{whole, passed, failed, "new"}, {whole, failed, failed, "kept"}, {whole, passed, failed, "kept new"}}},
		"a failure that is untrue": {reuseToSearch, []turn{{some, failed, passed, "kept new spoilt"}, {some, timedOut, passed, "kept new"}}},
		"another mutant":           {reuseToSearch, []turn{{some, failed, failed, "kept new"}, {model.Plan{Mutant: &model.Mutant{}, Tests: some.Tests}, failed, failed, "kept new"}}},
	} {
		k := keptStart{trust: c.trust}
		for i, turn := range c.turns {
			var got []string
			var last model.Outcome
			outcome, isSpoilt, _ := k.run(0, turn.plan, func(reuse bool) (model.Outcome, error) {
				if reuse {
					got, last = append(got, "kept"), turn.kept
				} else {
					got, last = append(got, "new"), turn.new
				}
				return last, nil
			})
			if isSpoilt {
				got = append(got, "spoilt")
			}
			if strings.Join(got, " ") != turn.want || outcome.Kind != last.Kind {
				t.Errorf("%s, turn %d: %v ran and gave %v, want %s", name, i, got, outcome.Kind, turn.want)
			}
		}
	}
}
