package mutators

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"
)

func withNoise(names ...string) Options {
	return Options{Noise: must(SelectNoise(names)), Build: Build{OS: "linux"}}
}

func tested(s *Source, o Options) (mutants []Mutant) {
	return slices.DeleteFunc(must(Mutate(s, o)), func(m Mutant) bool { return m.Ignored != "" })
}

// Each archive is named after a kind of noise. In its sources, "noise" marks the lines that have some, and every other line has none.
func TestEachKindOfNoiseIsFoundAndComesBackByName(t *testing.T) {
	for _, kind := range NoiseNames()[1:] {
		others := slices.DeleteFunc(NoiseNames()[1:], func(name string) bool { return name == kind })
		for _, file := range must(txtar.ParseFile(filepath.Join("testdata", "noise", kind+".txtar"))).Files {
			for _, lineEnd := range []string{"\n", "\r\n"} {
				s := must(Decode(file.Name, []byte(strings.ReplaceAll(string(file.Data), "\n", lineEnd))))
				quiet, noisy := tested(s, withNoise(others...)), map[int]string{}
				for _, m := range tested(s, withNoise(append(others, kind)...)) {
					if !slices.ContainsFunc(quiet, func(kept Mutant) bool { return kept.ID == m.ID }) {
						noisy[s.line(m.Start)] = describe(s, m)
					}
				}
				for i, line := range strings.Split(s.Text, "\n") {
					if strings.Contains(line, " noise") != (noisy[i+1] != "") {
						t.Errorf("%s in %s: got %q for %s", kind, file.Name, noisy[i+1], line)
					}
				}
			}
		}
	}
}

func TestANamedOperatorMakesAllItsMutants(t *testing.T) {
	s := source("len(a)\n")
	skipping := Options{Operators: must(Select(nil, []string{"statement_removal"}))}
	if named := tested(s, only("argument_removal")); len(named) != 1 || !named[0].IsNoise || len(tested(s, skipping)) != 0 {
		t.Errorf("got %+v when named, and %+v by default", named, tested(s, skipping))
	}
}

func TestAPlatformsBranchIsTestedOnThatPlatform(t *testing.T) {
	s := source("if sys.platform == 'darwin':\n    a + b\nelse:\n    a * b\n")
	for system, want := range map[string]string{"darwin": "-", "linux": "/"} {
		if got := tested(s, Options{Build: Build{OS: system}}); len(got) != 1 || got[0].Replacement != want {
			t.Errorf("%s: got %+v", system, got)
		}
	}
}

func TestNoPragmasOverridesCoverageExclusions(t *testing.T) {
	s := source("a + b  # pragma: no cover\n# a skipped word\nif skipped:\n    a + b\nelse:\n    a * b\n")
	o := only("arithmetic")
	if o.Build.Uncovered = []*regexp.Regexp{regexp.MustCompile("skipped")}; len(tested(s, o)) != 1 {
		t.Errorf("got %+v", tested(s, o))
	}
	if o.NoPragmas = true; len(tested(s, o)) != 3 {
		t.Errorf("got %+v", tested(s, o))
	}
}

func TestNarrowingIsMutatedOnlyWhereNoTypesAreChecked(t *testing.T) {
	s := must(Decode("a.ts", []byte("function f(a?: Box) {\n  if (!a) throw g;\n  // Stryker disable next-line ConditionalExpression\n  if (a.b) h(a.b);\n}\n")))
	o := only("condition", "unary", "statement_removal")
	checked := tested(s, o)
	o.Build.Unchecked = true
	var added []string
	for _, m := range tested(s, o) {
		if !slices.Contains(checked, m) {
			added = append(added, describe(s, m))
		}
	}
	if want := []string{"2:   if (true) throw g;", "2:   if (false) throw g;", "2:   if (a) throw g;", "2:   if (!a) {}"}; !slices.Equal(added, want) {
		t.Errorf("got %q", added)
	}
}

// The list was made by the first release. Among its mutants is one that reads like a later kind of mutant above it.
func TestLaterMutantsTakeNoIDOfTheFirstRelease(t *testing.T) {
	files := must(txtar.ParseFile("testdata/first-ids.txtar")).Files
	var got []string
	for _, file := range files[1:] {
		s := must(Decode(file.Name, file.Data))
		for _, m := range must(Mutate(s, Options{Noise: must(SelectNoise([]string{"all"})), Build: Build{Unchecked: true}})) {
			line, column := s.Position(m.Start)
			got = append(got, fmt.Sprintf("%s:%d:%d %s %s\n", s.Path, line, column, m.Operator, m.ID))
		}
	}
	for want := range strings.Lines(string(files[0].Data)) {
		if !slices.Contains(got, want) {
			t.Errorf("lost %s", want)
		}
	}
}

func TestNoiseChangesNoMutantThatStays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := source(programs.Draw(t, "program"))
		all := must(Mutate(s, withNoise("all")))
		for _, m := range must(Mutate(s, withNoise())) {
			if !slices.ContainsFunc(all, func(a Mutant) bool { return a.ID == m.ID && a.Start == m.Start && a.Replacement == m.Replacement }) {
				t.Fatalf("%s is not among all", describe(s, m))
			}
		}
	})
}

func TestTheOperatorPageNamesEachKindOfNoise(t *testing.T) {
	page := string(must(os.ReadFile("../docs/operators.md")))
	for _, kind := range NoiseNames()[1:] {
		if !strings.Contains(page, "| `"+kind+"` |") {
			t.Errorf("%s is missing", kind)
		}
	}
}
