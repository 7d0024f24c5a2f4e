package mutators

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mutbox/internal/testkit"
)

// checkWithCPython has CPython compile every mutant, and compare its generators and grouping with the original's.
func checkWithCPython(t *testing.T, texts []string) {
	t.Helper()
	var input bytes.Buffer
	for _, text := range texts {
		file := map[string]any{"Path": "a.py", "Text": text, "Mutants": must(Mutate(source(text), only("all")))}
		input.Write(append(must(json.Marshal(file)), '\n'))
	}
	check := exec.Command(testkit.Python312(t), "testdata/check_mutants.py")
	check.Stdin = &input
	if faults, err := check.CombinedOutput(); err != nil || len(faults) > 0 {
		t.Errorf("%v\n%s", err, faults)
	}
}

func TestCPythonAcceptsEveryMutantOfTheFixtures(t *testing.T) { checkWithCPython(t, fixtureTexts()) }

func TestCPythonAcceptsEveryMutantOfRandomPrograms(t *testing.T) {
	var texts []string
	for seed := range 60 {
		texts = append(texts, programs.Example(seed))
	}
	checkWithCPython(t, texts)
}

// Each form is valid with any forms of its own level or a later one in its holes.
var expressionForms = [][]string{
	{"1 if 1 else 0", "1 or 1", "1 and 1", "not 1"},
	{"2 < 2", "2 not in 2", "2 is 2"},
	{"2 + 2", "2 * 2", "2 ** 2", "2 // 2", "2 % 2", "2 & 2", "2 ^ 2", "2 | 2", "2 << 2", "-2", "~2"},
	{"(0)", "[0]", "{3: 0}", "f(0, k=0)", "min(0)", "a[3:3]", "(w := 0)", "(lambda p=0: 0)"},
}

func expression(t *rapid.T, level, depth int) string {
	if depth == 0 {
		return rapid.SampledFrom([]string{"a", "b.c", "7", "0.5", "'s'", "''", "True", `re.compile(r"^(a|\d+)$")`}).Draw(t, "leaf")
	}
	form := rapid.SampledFrom(expressionForms[rapid.IntRange(level, 3).Draw(t, "level")]).Draw(t, "form")
	var out strings.Builder
	for _, char := range form {
		switch {
		case char < '0' || char > '3':
			out.WriteRune(char)
		default:
			out.WriteString(expression(t, int(char-'0'), rapid.IntRange(0, depth-1).Draw(t, "depth")))
		}
	}
	return out.String()
}

var statementForms = []string{
	"x = ?", "x += ?", "f(?)", "return ?", "x = yield ?", "raise E(?)", "if ?:\n        return ?",
	"if ?: f()\n    else: g(?)", "while ?:\n        break", "try:\n        f(?)\n    except E:\n        yield ?",
}

var programs = rapid.Custom(func(t *rapid.T) string {
	text := "def f(a):\n"
	for range rapid.IntRange(1, 3).Draw(t, "statements") {
		text += "    " + rapid.SampledFrom(statementForms).Draw(t, "statement") + "\n"
	}
	for strings.Contains(text, "?") {
		text = strings.Replace(text, "?", expression(t, 0, 3), 1)
	}
	return text
})

func TestMutantsParseDifferAndAreSorted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := source(programs.Draw(t, "program"))
		seen, start := map[string]bool{s.Text: true}, 0
		for _, m := range must(Mutate(s, only("all"))) {
			text := string(s.Apply(m))
			if _, _, err := grammars[s.Language].Read(text, Build{}); err != nil {
				t.Fatalf("%s: %v", describe(s, m), err)
			}
			if seen[text] || seen[m.ID] || m.Start < start {
				t.Fatalf("%s is repeated or out of order", describe(s, m))
			}
			seen[text], seen[m.ID], start = true, true, m.Start
		}
	})
}

func FuzzMutate(f *testing.F) {
	for _, text := range fixtureTexts() {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		s, err := Decode("a.py", raw)
		if err != nil {
			return
		}
		mutants, _ := Mutate(s, only("all"))
		for _, m := range mutants {
			if bytes.Equal(s.Apply(m), raw) {
				t.Errorf("%s changes nothing", describe(s, m))
			}
		}
	})
}
