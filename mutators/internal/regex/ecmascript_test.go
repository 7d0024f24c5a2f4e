package regex

import "testing"

func TestPatternsMeanWhatTheyDoInECMAScript(t *testing.T) {
	for _, c := range []struct{ pattern, flags, matches, fails string }{
		{`a$`, "g", "a", "a\n"},
		{`a$`, "m", "a\n", "ab"},
		{`^[^]$`, "", "\n", ""},
		{`a[]|b`, "", "b", "a]"},
		{`^[\w-.]+$`, "", "a-.", "+"},
		{`(?<a>x)\k<a>`, "i", "Xx", "x"},
		{`\A\z\a\cJ\/`, "", "Aza\n/", ""},
		{`^\u{1F336}\p{Script=Greek}\P{L}$`, "u", "🌶α1", "🌶a1"},
		{`^a{,2}$`, "", "a{,2}", "aa"},
	} {
		p, ok := ParseECMAScript(c.pattern, c.flags)
		if !ok {
			t.Errorf("%q does not parse", c.pattern)
			continue
		}
		compiled := compile(p.root, "", "")
		yes, _ := compiled.MatchString(c.matches)
		no, _ := compiled.MatchString(c.fails)
		if !yes || no {
			t.Errorf("%+v: got %v and %v", c, yes, no)
		}
	}
}

func TestECMAScriptPatternsThatAreNotRead(t *testing.T) {
	for pattern, flags := range map[string]string{`[\w-.]`: "u", `[\w--a]`: "v", `[[a]b]`: "v", `[a`: "", `[a-`: "", `\k<a>`: "", `[z-a]`: ""} {
		if _, ok := ParseECMAScript(pattern, flags); ok {
			t.Errorf("/%s/%s was read", pattern, flags)
		}
	}
}
