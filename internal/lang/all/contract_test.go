package all

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"mutbox/internal/lang"
	"mutbox/internal/lang/langtest"
	"mutbox/internal/project"
	"mutbox/internal/testkit"
	"mutbox/mutators"
)

// A sample is the smallest project of a language: one file of code, and what gives it a suite.
type sample struct {
	code, text string
	suite      map[string]string
}

var samples = map[mutators.Language]sample{
	mutators.Python: {"src/price.py", "def f(a):\n    return a + 1\n", map[string]string{"pyproject.toml": "", "tests/test_price.py": "x = 1 + 2\n"}},
	mutators.JavaScript: {"src/price.js", "exports.f = (a) => a + 1;\n", map[string]string{
		"package.json": `{"scripts": {"test": "node --test"}}`, "test/price.test.js": "x = 1 + 2;\n",
	}},
	mutators.TypeScript: {"src/price.ts", "export const f = (a: number) => a + 1;\n", map[string]string{
		"package.json": `{"scripts": {"test": "vitest run"}}`, "src/price.test.ts": "x = 1 + 2;\n",
	}},
	mutators.Go: {"price.go", "package price\n\nfunc F(a int) int { return a + 1 }\n", map[string]string{
		"go.mod": "module price\n", "price_test.go": "package price\n\nvar x = 1 + 2\n",
	}},
	mutators.Ruby: {"lib/price.rb", "def f(a)\n  a + 1\nend\n", map[string]string{"Gemfile": "", "spec/price_spec.rb": "x = 1 + 2\n"}},
	mutators.Rust: {"src/lib.rs", "pub fn f(a: i32) -> i32 { a + 1 }\n", map[string]string{
		"Cargo.toml": "[package]\nname = \"price\"\n", "tests/price.rs": "const X: i32 = 1 + 2;\n",
	}},
}

// eachDialect runs a part of the contract that every language must keep.
func eachDialect(t *testing.T, check func(*testing.T, lang.Language, lang.Dialect, sample)) {
	for _, language := range Languages {
		for _, dialect := range language.Info().Dialects {
			t.Run(string(dialect.Name), func(t *testing.T) {
				s, exists := samples[dialect.Name]
				if !exists {
					t.Fatal("add a sample project for it")
				}
				check(t, language, dialect, s)
			})
		}
	}
}

// open plants a sample. The environment is a built one, so that no toolchain of this machine is asked.
func (s sample) open(t *testing.T, language lang.Language, more map[string]string) (*lang.Project, []project.Target) {
	t.Helper()
	files := map[string]string{s.code: s.text}
	maps.Copy(files, more)
	p := langtest.Project(t, language, files)
	p.Options.Env = "build"
	targets, _, err := p.Tree.Mutants(t.Context(), p.Options)
	testkit.Must(t, err)
	return p, targets
}

func TestALanguageFindsItsCodeItsSuiteAndItsRecipe(t *testing.T) {
	eachDialect(t, func(t *testing.T, language lang.Language, _ lang.Dialect, s sample) {
		p, targets := s.open(t, language, s.suite)
		testkit.WantNames(t, p.Tree.Code, s.code)
		if !slices.ContainsFunc(language.Info().Marks, p.Tree.Has) {
			t.Error("no mark shows the project's folder")
		}
		suites, _, err := lang.Detect(t.Context(), Languages, p.Options, p.Tree, targets)
		testkit.Must(t, err)
		if len(suites) != 1 || suites[0].Language != language || len(suites[0].Targets) != 1 || suites[0].Dir != "." {
			t.Fatalf("the suites are %+v", suites)
		}
		if suite := suites[0]; suite.Runner == nil || suite.Plain.Test == nil || !language.Info().Programs.MatchString(suite.VersionCommand[0]) {
			t.Errorf("the suite cannot start: %+v", suite)
		}
		recipe, err := suites[0].Recipe()
		testkit.Must(t, err)
		if _, hasCode := recipe.Files[s.code]; hasCode || recipe.Base == "" || recipe.Installs == "" || !strings.HasPrefix(recipe.Script, "#!/bin/sh") {
			t.Errorf("the recipe is %+v", recipe)
		}
	})
}

func TestALanguageSaysWhenCodeHasNoSuite(t *testing.T) {
	eachDialect(t, func(t *testing.T, language lang.Language, _ lang.Dialect, s sample) {
		p, targets := s.open(t, language, nil)
		p.TargetCount = len(targets) + 1 // as if the project had code in another language
		_, err := language.Detector(p).Suite(".", targets)
		if _, says := errors.AsType[lang.NoTests](err); !says {
			t.Errorf("got %v", err)
		}
	})
}

func TestADialectsUntestedFunctionGivesMutants(t *testing.T) {
	eachDialect(t, func(t *testing.T, language lang.Language, dialect lang.Dialect, s sample) {
		s.text += dialect.Untested
		_, targets := s.open(t, language, s.suite)
		if !slices.ContainsFunc(targets[0].Mutants, func(m mutators.Mutant) bool { return strings.Contains(m.Function, "mutbox") }) {
			t.Errorf("the mutants are %+v", targets[0].Mutants)
		}
	})
}

func TestPytestServesAnInterpreterOfAnyName(t *testing.T) {
	s := samples[mutators.Python]
	p, targets := s.open(t, Of(s.code), s.suite)
	p.Options.Image, p.Options.Python = "own", "pypy3"
	suites, _, err := lang.Detect(t.Context(), Languages, p.Options, p.Tree, targets)
	testkit.Must(t, err)
	if len(suites[0].Runner.Abilities().Modes) == 0 {
		t.Errorf("%q has only the plain path", suites[0].Command)
	}
}
