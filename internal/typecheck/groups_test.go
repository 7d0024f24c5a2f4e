package typecheck

import (
	"slices"
	"strings"
	"testing"

	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/mutators"
)

const code = "LIMIT = 1 + 2\n\ndef a(n):\n    return (n +\n        1)\n\ndef b(n):\n    return a(n) + 1\n\ndef c(n):\n    return n + 1\n"

func mutantsOf(t *testing.T, text string) []*model.Mutant {
	t.Helper()
	source, _ := mutators.Decode("a.py", []byte(text))
	made, err := mutators.Mutate(source, mutators.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var mutants []*model.Mutant
	for _, m := range made {
		first, _ := source.Position(m.Start)
		last, _ := source.Position(m.End)
		mutants = append(mutants, &model.Mutant{Mutant: m, Source: source, FirstLine: first, LastLine: last})
	}
	return mutants
}

func TestErrorsAreTracedToTheirOriginalLines(t *testing.T) {
	mutants := mutantsOf(t, code)
	groups, count := pack(mutants), len(mutants)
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

func TestEachCheckersErrorsAreRead(t *testing.T) {
	for name, output := range map[string]string{
		"mypy":    "a.py:3: note: See\na.py:2: error: Bad  [operator]\nFound 1 error",
		"pyright": "/p/app/a.py\n  /p/app/a.py:2:12 - error: Bad\n  /p/app/a.py:3:1 - warning: Odd\n",
		"ty":      "a.py:2:12: error[unsupported-operator] Bad\na.py:3:1: warning[x] Odd\n",
		"tsc":     "a.py(2,12): error TS2362: Bad\n  Type 'a.b:3' is wrong\n",
	} {
		checker, _ := For(name, lang.Info{TypeCheckers: known}, nil)
		for _, file := range []string{"a.py", "(auth)/my file.py"} {
			if got := checker.read(strings.ReplaceAll(output, "a.py", file), "/p", "app"); len(got) != 1 || got[0].place != (place{"app/" + file, 2}) {
				t.Errorf("%s: %v", name, got)
			}
		}
	}
}

func TestEachCheckersLintsAreToldFromItsTypeErrors(t *testing.T) {
	for line, want := range map[string]bool{
		"a.ts(2,7): error TS6133: 'n' is declared but its value is never read.":                      true,
		"a.ts(2,7): error TS7027: Unreachable code detected.\r":                                      true,
		"a.ts(2,7): error TS2322: Type '\"error TS6133:\"' is not assignable to type 'number'.":      false,
		"a.py:2: error: Statement is unreachable  [unreachable]\r":                                   true,
		"a.py:2: error: Unused \"type: ignore\" comment  [unused-ignore]":                            true,
		"a.py:2: error: Value of type \"Coroutine[Any, Any, int]\" must be used  [unused-coroutine]": false,
		"  /p/a.py:2:5 - error: Variable \"n\" is not accessed (reportUnusedVariable)":               true,
		"  /p/a.py:2:5 - error: \"n\" is not defined (reportUndefinedVariable)":                      false,
		"a.py:2:5: error[redundant-cast] Value is already of type `int`":                             true,
		"a.py:2:5: error[invalid-return-type] Return type does not match returned value":             false,
	} {
		if got := (Checker{known: true}).read(line+"\n", "/p", "."); len(got) != 1 || got[0].isLint() != want {
			t.Errorf("%q: want one complaint with isLint %v, got %v", line, want, got)
		}
	}
}
