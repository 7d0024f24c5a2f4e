package regex

import "testing"

func TestRustPatternsMatchAsTheCrateDoes(t *testing.T) {
	for _, c := range []struct{ pattern, matches, misses string }{
		{`^\d$`, "٣", "3\n"},
		{`^[\w-]\u{e9}\x{41}`, "ñéA", "ñeA"},
		{`^[[:alpha:]]\p{Lu}`, "aÉ", "éÉ"},
		{`a(?ix) b`, "aB", "a B"},
		{`(?<year>a)(?P<day>b)\z`, "ab", "abc"},
	} {
		p, ok := Parse(Rust, c.pattern, Use{})
		if !ok {
			t.Errorf("%s is not read", c.pattern)
			continue
		}
		for text, want := range map[string]bool{c.matches: true, c.misses: false} {
			if got, err := compile(p.root, "", "").MatchString(text); err != nil || got != want {
				t.Errorf("%s on %q: got %v, %v", c.pattern, text, got, err)
			}
		}
	}
}

func TestRustPatternsThatWouldBeMisreadAreRefused(t *testing.T) {
	for _, pattern := range []string{`[a[bc]]`, `[a-z&&b]`, `[0-9--4]`, `[a~~b]`, `\<a`, `\b{start}a`} {
		if _, ok := Parse(Rust, pattern, Use{}); ok {
			t.Errorf("%s is read", pattern)
		}
	}
}
