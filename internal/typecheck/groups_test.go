package typecheck

import (
	"slices"
	"strings"
	"testing"

	"mutbox/internal/runner"
	"mutbox/mutators"
)

const code = "LIMIT = 1 + 2\n\ndef a(n):\n    return (n +\n        1)\n\ndef b(n):\n    return a(n) + 1\n\ndef c(n):\n    return n + 1\n"

func packed(t *testing.T) (groups [][]suspect, count int) {
	source, _ := mutators.Decode("a.py", []byte(code))
	made, err := mutators.Mutate(source, mutators.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var mutants []*runner.Mutant
	for _, m := range made {
		first, _ := source.Position(m.Start)
		last, _ := source.Position(m.End)
		mutants = append(mutants, &runner.Mutant{Mutant: m, Source: source, FirstLine: first, LastLine: last})
	}
	return pack(mutants), len(mutants)
}

func TestErrorsAreTracedToTheirOriginalLines(t *testing.T) {
	groups, count := packed(t)
	if len(slices.Concat(groups...)) != count || len(groups[0]) != 3 {
		t.Fatalf("%d groups for %d mutants, and %d in the first", len(groups), count, len(groups[0]))
	}
	for _, group := range groups {
		before, _, _ := strings.Cut(string(filesOf(group)["a.py"]), "def c")
		if at := unmoved(group, place{"a.py", strings.Count(before, "\n") + 1}); at.line != 10 {
			t.Errorf("line 10 is taken for %d after\n%s", at.line, before)
		}
	}
}

func TestAnErrorThatACalleeMayHaveCausedBlamesNobodyYet(t *testing.T) {
	groups, _ := packed(t)
	group := groups[0]
	guilty, doubtful := blame(group, []complaint{{place{"a.py", 8}, "in b"}, {place{"a.py", 11}, "in c"}})
	if len(guilty) != 1 || guilty[group[2].ID] != "in c" || len(doubtful) != 2 {
		t.Errorf("guilty %v, and %d doubtful", guilty, len(doubtful))
	}
}

func TestEachCheckersErrorsAreRead(t *testing.T) {
	for name, output := range map[string]string{
		"mypy":    "a.py:3: note: See\na.py:2: error: Bad  [operator]\nFound 1 error",
		"pyright": "/p/app/a.py\n  /p/app/a.py:2:12 - error: Bad\n  /p/app/a.py:3:1 - warning: Odd\n",
		"ty":      "a.py:2:12: error[unsupported-operator] Bad\na.py:3:1: warning[x] Odd\n",
		"tsc":     "a.py(2,12): error TS2362: Bad\n  Type 'a.b:3' is wrong\n",
	} {
		checker, _ := For(name, mutators.Python, nil)
		for _, file := range []string{"a.py", "(auth)/my file.py"} {
			if got := checker.read(strings.ReplaceAll(output, "a.py", file), "/p", "app"); len(got) != 1 || got[0].place != (place{"app/" + file, 2}) {
				t.Errorf("%s: %v", name, got)
			}
		}
	}
}
