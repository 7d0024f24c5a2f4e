package mutators

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Each sample is a start, a function in which N is its number and VALUE an expression, and an end.
var gapSamples = map[string][3]string{
	"a.py":  {"class A:\n", "    @wrap\n    def fN(a):\n        if a:\n            g(VALUE)\n        return a * 2\n\n", ""},
	"a.js":  {"export class A {\n", "  fN(a) {\n    if (a) {\n      g(VALUE)\n    }\n    return a * 2\n  }\n", "}\n"},
	"a.mjs": {"", "function fN(a){if(a){g(VALUE)}return a*2}", "\n"},
	"a.tsx": {"", "const fN = (a: number) => {\n  g(\n    VALUE,\n  );\n  return <p>it's {a * 2}</p>;\n};\n", ""},
	"a.go":  {"package a\n\n", "func fN(a int) int {\n\tif a > 0 {\n\t\tg(VALUE)\n\t}\n\treturn a * 2\n}\n\n", ""},
	"a.rb":  {"module A\n", "  def fN(a)\n    if a\n      g(VALUE)\n    end\n    a * 2\n  end\n\n", "end\n"},
	"a.rs":  {"impl A {\n", "    #[inline]\n    fn fN(a: u8) -> u8 {\n        g(VALUE);\n        a * 2\n    }\n", "}\n"},
}

func mutateWithGaps(path, text string) (mutants []Mutant, gaps []Gap, err error) {
	mutants, err = Mutate(must(Decode(path, []byte(text))), Options{Gap: func(g Gap) { gaps = append(gaps, g) }})
	return mutants, gaps, err
}

func TestUnknownSyntaxCostsOnlyItsFunction(t *testing.T) {
	values := rapid.SliceOfN(rapid.SampledFrom([]string{"a |> 1", "a + 1", "a === = 1"}), 2, 5)
	for path, sample := range gapSamples {
		for seed := range 12 {
			t.Run(fmt.Sprint(path, "/", seed), func(t *testing.T) {
				known, unknown, lost := sample[0], sample[0], []string{}
				for i, value := range values.Example(seed) {
					function := strings.Replace(sample[1], "N", fmt.Sprint(i), 1)
					known, unknown = known+strings.Replace(function, "VALUE", "a + 1", 1), unknown+strings.Replace(function, "VALUE", value, 1)
					if value != "a + 1" {
						lost = append(lost, fmt.Sprint("f", i))
					}
				}
				lineEnds := strings.NewReplacer("\n", []string{"\n", "\r\n"}[seed%2])
				all, _, _ := mutateWithGaps(path, known+sample[2])
				left, gaps, err := mutateWithGaps(path, lineEnds.Replace(unknown+sample[2]))
				if err != nil || !slices.EqualFunc(gaps, lost, func(g Gap, name string) bool { return strings.HasSuffix(g.Scope, name) }) {
					t.Fatalf("got %+v and %v, want %q", gaps, err, lost)
				}
				all = slices.DeleteFunc(all, func(m Mutant) bool {
					return slices.ContainsFunc(gaps, func(g Gap) bool { return g.Scope == m.Function })
				})
				inFunctions := func(mutants []Mutant) (ids []string) {
					for _, m := range mutants {
						if m.Function != "" {
							ids = append(ids, m.ID)
						}
					}
					return ids
				}
				if !slices.Equal(inFunctions(left), inFunctions(all)) {
					t.Fatalf("got %+v, want %+v", left, all)
				}
			})
		}
	}
}

func TestTheLinesOfAGap(t *testing.T) {
	deep := strings.Repeat("a + ", MaxDepth) + "a"
	for _, c := range []struct{ path, text, want string }{
		{"a.py", "a = 1\nb = c ?? 2\nd = 3\n", "2-2"},
		{"a.py", "a = 1\ndef f():\n    def g():\n        b ?? c\n    return 1\n", "3-4"},
		{"a.py", "a = 1\ndef f():\n    return " + deep + "\n", "2-3"},
		{"a.js", "a = 1\nf(() => {\n  b |> c\n  d()\n})\n", "3-3"},
		{"a.go", "package a\nvar a = 1\nfunc f() -> int {\n\treturn 1\n}\n", "3-5"},
		// Without its second line, this item would take in the header of the next.
		{"a.rs", "struct A(u8)\nwhere\n    B: C ?? D;\n\nimpl A {\n    fn f() -> u8 { 1 }\n}\n\nimpl B {\n    fn f() -> u8 { 1 }\n}\n", ""},
		// What would have had no mutants, or only ignored ones, is no loss.
		{"a.ts", "a = 1\ntype A = B ?? C\nimport wild card from 'a'\n", ""},
		{"a.py", "a = 1\ndef f():  # pragma: no mutate\n    b ?? c\n", ""},
		{"a.py", "a = 1\nif __name__ == '__main__':\n    b ?? c\n", ""},
		{"a.rs", "fn f() -> u8 { 1 }\n#[cfg(test)]\nmod tests {\n    fn g() {\n        a |> b;\n    }\n}\n", ""},
	} {
		mutants, gaps, err := mutateWithGaps(c.path, c.text)
		got := ""
		for _, g := range gaps {
			got += fmt.Sprintf("%d-%d", g.FirstLine, g.LastLine)
		}
		if err != nil || len(mutants) == 0 || got != c.want {
			t.Errorf("%.80q: got %d mutants, the gaps %q and %v", c.text, len(mutants), got, err)
		}
	}
}

func TestNoProbeGoesBetweenAnUnreadableHeaderAndItsStatement(t *testing.T) {
	const text = "a();\nif const (b)\nc();\nd();\n"
	var got []string
	for _, span := range must(Decode("a.js", []byte(text))).Statements() {
		got = append(got, text[span.Start:span.End])
	}
	if want := []string{"a();", "d();"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAMutantMayNotAddToWhatCannotBeRead(t *testing.T) {
	s := source("a = 1\nb = c ?? 2\n")
	if !s.ParsesWith(Mutant{Start: 4, End: 5, Replacement: "22"}) || s.ParsesWith(Mutant{Start: 4, End: 5, Replacement: "2 2"}) {
		t.Error("only the first parses")
	}
}
