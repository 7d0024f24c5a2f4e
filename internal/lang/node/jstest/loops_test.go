package jstest

import (
	"strings"
	"testing"

	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/internal/project"
	"mutbox/internal/testkit"
	"mutbox/mutators"
)

const awkwardLoops = `for (const name of names) table[name] = () => name + 1
function scan(text) {
  let at = 0
  outer: while (at < 9) for (const key in text) if (key) continue outer; else at++
  do at--; while (at > 3)
  if (at) for (;;) break; else while (--at > 0);at += 1
  while (at < 5) {at++}at *= 2
  return at
}
`

func TestEachMutantStillParsesWithTheGuardsOfItsLoops(t *testing.T) {
	for _, name := range []string{"a.js", "a.ts"} {
		source, err := mutators.Decode(name, []byte(awkwardLoops))
		testkit.Must(t, err)
		operators, err := mutators.Select([]string{"all"}, nil)
		testkit.Must(t, err)
		found, err := mutators.Mutate(source, mutators.Options{Operators: operators})
		testkit.Must(t, err)
		loops := findLoops([]project.Target{{Source: source}})
		if guards := strings.Count(string(source.Apply(loops.guards(source, nil)...)), "var mutboxTurns"); guards != 7 {
			t.Errorf("%s has %d guards", name, guards)
		}
		calls := &callMap{functions: map[*mutators.Source][]probedFunction{}, loops: loops}
		calls.addFunctions(name, source.Text, source)
		for _, m := range found {
			if text := calls.probed(source, &model.Mutant{Mutant: m, Source: source}); readScript(name, text) == nil {
				t.Errorf("%s does not parse:\n%s", name, text)
			}
		}
	}
}

func TestAStoppedLoopIsATimeoutOfItsTestWhateverThatMadeOfTheError(t *testing.T) {
	for _, c := range []struct {
		name, part, want string
		statuses         [3]model.Status
		quarantined      []string
		passes           int
	}{
		{"it fails", "f::b", "f::b (2)", [3]model.Status{model.TestPassed, model.TestPassed, model.TestFailed}, nil, 2},
		{"it expects an error", "f::b", "f::b", [3]model.Status{model.TestPassed, model.TestPassed, model.TestPassed}, nil, 1},
		{"it is quarantined", "f::a", "", [3]model.Status{model.TestFailed, model.TestPassed, model.TestPassed}, []string{"f::a"}, 0},
		{"it has not ended", "f::c", "f::c", [3]model.Status{model.TestPassed, model.TestPassed, model.TestPassed}, nil, 3},
		{"it is a hook", "f::", "", [3]model.Status{model.TestFailed, model.TestFailed, model.TestFailed}, nil, 0},
	} {
		var report lang.RunReport
		for i, name := range []string{"a", "b", "b"} {
			report.Add("f", name, c.statuses[i], "")
		}
		if c.part == "f::c" {
			report.Running = c.part
		}
		got := stoppedIn(c.part, report, model.Outcome{Kind: model.Passed}, c.quarantined)
		if got.Kind != model.TimedOut || got.Test != c.want || len(got.Results) != c.passes {
			t.Errorf("%s: got %+v", c.name, got)
		}
	}
}
