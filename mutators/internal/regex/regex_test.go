package regex

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var (
	python = Dialect{EndOfText: "Z", OpenMinimum: true}
	rules  = []Rule{
		RemoveAnchor, RemoveBoundary, NarrowDot, NegateClass, RemoveClassMember, NegateShorthand,
		RemoveQuantifier, ChangeQuantifier, NegateLookaround, RemoveAlternative, StopCapturing,
	}
)

func TestPatternsMeanWhatTheyDoInPython(t *testing.T) {
	for _, c := range []struct{ pattern, matches, fails string }{
		{`(?P<a>x)(y)(?P=a)\2`, "xyxy", "xyyx"},
		{`a\Z`, "a", "a\n"},
		{`^a{,2}$`, "aa", "a{,2}"},
		{`a*+a|b`, "b", "aa"},
		{"(?x) a + \\  # b\n [ ]", "aa  ", "a +"},
		{`(?i)a(?-i:b)`, "Ab", "AB"},
		{`^[]a-c[-]+$`, "]b[-", "d"},
		{`^(a)?(?(1)b|c)$`, "c", "ac"},
		{`\101\x42\u00e9\U0001F336[\b]`, "ABé🌶\b", "AB"},
	} {
		root := parse(python, c.pattern, "")
		if root == nil {
			t.Errorf("%q does not parse", c.pattern)
			continue
		}
		compiled := compile(root, "", "")
		yes, _ := compiled.MatchString(c.matches)
		no, _ := compiled.MatchString(c.fails)
		if !yes || no {
			t.Errorf("%+v: got %v and %v", c, yes, no)
		}
	}
}

func TestMalformedAndOversizedPatternsAreNotRead(t *testing.T) {
	deep := strings.Repeat("(", MaxDepth+1) + strings.Repeat(")", MaxDepth+1)
	for _, pattern := range []string{
		"(", ")", "[a", "[z-a]", "*", "a**", "^*", "a{3,2}", `\`, `\q`, `\1`, "(?P=a)", "(?(2)a)", "(?#", deep, strings.Repeat("a", MaxSize+1),
	} {
		if _, ok := Parse(python, pattern, Use{}); ok {
			t.Errorf("%.20q was read", pattern)
		}
	}
}

func TestWitness(t *testing.T) {
	for _, c := range []struct {
		pattern, mutated    string
		originalMatches, ok bool
	}{
		{`^\d{3}$`, `^\d{4}$`, true, true},
		{`^a+$`, `^a*$`, false, true},
		{`\bcat`, `cat`, false, true},
		{`(?<=a)b|c`, `c`, true, true},
		{`(a)`, `(?:a)`, false, false},
		{`(`, `a`, false, false},
		{`^(a+)+a{40}(?!)`, `^(a+)+a{41}(?!)`, false, false}, // backtracks without end
	} {
		if text, originalMatches, ok := Witness(python, c.pattern, c.mutated); ok != c.ok || originalMatches != c.originalMatches {
			t.Errorf("%+v: got %q, %v, %v", c, text, originalMatches, ok)
		}
	}
}

func TestAnotherEngineAgreesWithEachWitness(t *testing.T) {
	items := rapid.SampledFrom([]string{"a", "b+", `\d?`, "[a-c_]", `[^\s]*`, "(x|yz)", ".{1,2}", `\b`, `\A`})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(items, 1, 4).Draw(t, "items"), "")
		p, _ := Parse(python, text, Use{})
		var changes []Change
		for _, rule := range rules {
			changes = append(changes, p.Changes(rule)...)
		}
		if len(changes) == 0 {
			return
		}
		mutated := p.With(rapid.SampledFrom(changes).Draw(t, "change"))
		if witness, originalMatches, ok := Witness(python, text, mutated); ok {
			if regexp.MustCompile(text).MatchString(witness) != originalMatches || regexp.MustCompile(mutated).MatchString(witness) == originalMatches {
				t.Fatalf("%q does not tell %q from %q", witness, text, mutated)
			}
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`^(?P<a>[^\]a-z]+?|\d{2,})(?<!x)\1\Z`, "(?x)a # b\n|.", `(a)(?(1)\b|\0)`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, ok := Parse(python, text, Use{})
		if !ok || len(text) > 200 {
			return
		}
		for _, rule := range rules {
			for _, c := range p.Changes(rule) {
				if _, ok := Parse(python, p.With(c), Use{}); !ok || p.With(c) == text {
					t.Errorf("%q became %q", text, p.With(c))
				}
			}
		}
	})
}
