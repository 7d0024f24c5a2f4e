package mutators

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

var update = flag.Bool("update", false, "rewrite the fixtures' lists and docs/operators.md")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func only(names ...string) Options { return Options{Operators: must(Select(names, nil))} }

func source(text string) *Source { return must(Decode("a.py", []byte(text))) }

// describe shows the lines that a mutant touches, as they become.
func describe(s *Source, m Mutant) string {
	before := s.Text[s.lineStarts[s.line(m.Start)-1]:m.Start]
	after, _, _ := strings.Cut(s.Text[m.End:], "\n")
	text := fmt.Sprintf("%d: %s", s.line(m.Start), strings.ReplaceAll(before+m.Replacement+after, "\n", "⏎"))
	if m.Ignored != "" {
		text += "  [ignored: " + m.Ignored + "]"
	}
	return strings.TrimSpace(text)
}

// checkFixture compares the complete list of mutants with the archive's.
func checkFixture(t *testing.T, path string, o Options) (*Source, []Mutant) {
	t.Helper()
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	s := must(Decode(archive.Files[0].Name, archive.Files[0].Data))
	mutants := must(Mutate(s, o))
	var got strings.Builder
	for _, m := range mutants {
		got.WriteString(describe(s, m) + "\n")
	}
	if *update {
		archive.Files[1].Data = []byte(got.String())
		if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want := string(archive.Files[1].Data); got.String() != want {
		t.Errorf("got:\n%swant:\n%s", &got, want)
	}
	return s, mutants
}

// unsupported lists the operators that a language has no construct for, each at the start of a line with the reason.
func unsupported(language Language) (names []string) {
	for line := range strings.Lines(string(must(os.ReadFile(filepath.Join("testdata", string(language), "unsupported.txt"))))) {
		name, _, _ := strings.Cut(line, ":")
		names = append(names, name)
	}
	return names
}

func TestEveryOperatorHasItsFixture(t *testing.T) {
	for language := range grammars {
		for _, o := range Operators() {
			if slices.Contains(unsupported(language), o.Name) {
				continue
			}
			t.Run(string(language)+"/"+o.Name, func(t *testing.T) {
				s, mutants := checkFixture(t, filepath.Join("testdata", string(language), "operators", o.Name+".txtar"), only(o.Name))
				if len(mutants) == 0 || !strings.Contains(s.Text, "left alone") {
					t.Error("a fixture needs a mutant and a look-alike that is left alone")
				}
				lines := strings.Split(s.Text, "\n")
				for _, m := range mutants {
					if m.Operator != o.Name || strings.Contains(lines[s.line(m.Start)-1], "left alone") {
						t.Errorf("%s made %s", m.Operator, describe(s, m))
					}
				}
			})
		}
	}
}

func TestRulesForAllOperators(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/*/rules/*.txtar")) {
		t.Run(strings.TrimPrefix(path, "testdata/"), func(t *testing.T) { checkFixture(t, path, Options{}) })
	}
}

func fixtureTexts() []string {
	texts := []string{string(must(os.ReadFile("testdata/python/traps.py")))}
	for _, path := range must(filepath.Glob("testdata/python/*/*.txtar")) {
		texts = append(texts, string(must(txtar.ParseFile(path)).Files[0].Data))
	}
	return texts
}
