package mutators

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func rustSource(text string) *Source { return must(Decode("a.rs", []byte(text))) }

func rustFixtures() (texts []string) {
	for _, path := range must(filepath.Glob("testdata/rust/*/*.txtar")) {
		texts = append(texts, string(must(txtar.ParseFile(path)).Files[0].Data))
	}
	return texts
}

func TestRustMutantsParseAgain(t *testing.T) {
	for _, text := range rustFixtures() {
		s := rustSource(text)
		for _, m := range must(Mutate(s, only("all"))) {
			if _, err := Mutate(rustSource(string(s.Apply(m))), only("boolean")); err != nil {
				t.Errorf("%s: %v", describe(s, m), err)
			}
		}
	}
}

func TestRustIDsIgnoreLineEndsAndAByteOrderMark(t *testing.T) {
	for _, text := range rustFixtures() {
		plain := must(Mutate(rustSource(text), only("all")))
		windows := must(Mutate(rustSource(byteOrderMark+strings.ReplaceAll(text, "\n", "\r\n")), only("all")))
		if !slices.EqualFunc(plain, windows, func(a, b Mutant) bool { return a.ID == b.ID && a.Ignored == b.Ignored }) {
			t.Errorf("the mutants differ in:\n%s", text)
		}
	}
}

func TestRustFunctionsAreQualified(t *testing.T) {
	s := rustSource(`const A: T = a < b;
		mod shop { impl<T> Display for &Cart<T> { fn total() { || a < b; fn inner() { a < b; } } } }
		trait Priced { fn tax() { a < b; } }`)
	var got []string
	for _, m := range must(Mutate(s, only("boundary"))) {
		got = append(got, m.Function)
	}
	if want := []string{"", "shop.Cart.total", "shop.Cart.total.inner", "Priced.tax"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRustFollowsTheBuild(t *testing.T) {
	for predicate, builds := range map[string][2]Build{
		`feature = "fast"`:        {{Features: []string{"fast"}}, {Features: []string{"std"}}},
		`debug_assertions`:        {{}, {Release: true}},
		`target_os = "macos"`:     {{OS: "darwin"}, {OS: "linux"}},
		`target_arch = "aarch64"`: {{Arch: "arm64"}, {Arch: "amd64"}},
	} {
		s := rustSource("#[cfg(" + predicate + ")] fn f() { a < b; }")
		with, without := must(Mutate(s, Options{Build: builds[0]})), must(Mutate(s, Options{Build: builds[1]}))
		if len(with) != 1 || len(without) != 0 {
			t.Errorf("%s: %d mutants where it holds, and %d where it does not", predicate, len(with), len(without))
		}
	}
}

func TestRustThatDoesNotParseNamesTheLine(t *testing.T) {
	if _, err := Mutate(rustSource("fn a() {}\nfn b() { let = ; }\n"), Options{}); err == nil || err.Error() != "does not parse at line 2" {
		t.Errorf("got %v", err)
	}
}

func FuzzRust(f *testing.F) {
	for _, text := range rustFixtures() {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		s, err := Decode("a.rs", raw)
		if err != nil {
			return
		}
		_, _, _ = RustModules(s, true, Build{})
		mutants, _ := Mutate(s, only("all"))
		for _, m := range mutants {
			if s.Text[m.Start:m.End] == m.Replacement {
				t.Errorf("%s changes nothing", describe(s, m))
			}
		}
	})
}
