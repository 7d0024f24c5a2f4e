package mutators

import (
	"slices"
	"strings"
	"testing"
)

func anchorsOf(path, text string) (anchors []string) {
	for _, a := range Anchors(path, text) {
		anchors = append(anchors, a.Anchor)
	}
	slices.Sort(anchors)
	return anchors
}

func TestAnchorsOutlastAFormatter(t *testing.T) {
	for _, c := range []struct{ path, joined, wrapped string }{
		{"a.py", "def f(a):\n    return a or 'nobody'  # why\n", "def f(a):\r\n    return (\r\n        a  # why\r\n        or \"nobody\"\r\n    )\r\n"},
		{"a.py", "def f(a):\n    if a > 1 and g(a, 1): b: int | None = a + 1\n", "def f(a):\n    if a > 1 \\\n      and g(\n        a,\n        1,\n    ):\n        b: (int | None) = a + 1\n"},
		{"a.jsx", "const f = a => <p>{a + 1} and <b>more text</b></p>\n", "const f = (a) => (\n  <p>\n    {a + 1} and{\" \"}\n    <b>\n      more\n      text\n    </b>\n  </p>\n);\n"},
		{"a.ts", "export const f = (a: number) => a > 1 ? [a, 2] : { b: 'c' }\n", "export const f = (\n  a: number,\n) =>\n  a > 1\n    ? [\n        a,\n        2,\n      ]\n    : { b: \"c\" };\n"},
		{"a.go", "package a\nfunc F(a int) bool { return a > 1 && g(a, 2) }\n", "package a\n\nfunc F(a int) bool {\n\treturn a > 1 &&\n\t\tg(\n\t\t\ta,\n\t\t\t2,\n\t\t)\n}\n"},
		{"a.rb", "def f(a)\n  a.map { |b| b + 1 }.first(2)\nend\n", "def f(a)\n  a.map do |b|\n    b + 1\n  end\n   .first(2)\nend\n"},
		{"a.rs", "#[cfg(feature = \"x\")]\nfn f(a: V) -> u8 { a.map(|b| b + 1).sum() }\n", "#[cfg(feature = \"x\")]\nfn f(a: V) -> u8 {\n    a.map(|b| {\n        b + 1\n    })\n    .sum()\n}\n"},
	} {
		joined, wrapped := anchorsOf(c.path, c.joined), anchorsOf(c.path, c.wrapped)
		// The space that JSX gains is a string, with mutants of its own.
		if len(joined) == 0 || slices.ContainsFunc(joined, func(anchor string) bool { return !slices.Contains(wrapped, anchor) }) {
			t.Errorf("%q has the anchors %q, and wrapped %q", c.joined, joined, wrapped)
		}
	}
}

func TestAnAnchorGoesWithTheMeaningOfItsStatement(t *testing.T) {
	const code = "class A:\n    def f(a, b):\n        g(a)\n        return (a + b) * 2\n"
	anchorOfPlus := func(text string) string {
		all := slices.DeleteFunc(Anchors("a.py", text), func(a Anchored) bool { return text[a.Start:a.End] != "+" })
		return all[len(all)-1].Anchor
	}
	for _, edit := range []struct {
		old, new string
		stays    bool
	}{
		{"g(a)", "h(b)", true},
		{"class A", strings.Replace(code, "A", "B", 1) + "class A", true},
		{"(a + b)", "a + b", false},
		{"* 2", "* 3", false},
		{"def f", "def h", false},
		{"g(a)", "return (a + b) * 2", false},
	} {
		if stays := anchorOfPlus(strings.Replace(code, edit.old, edit.new, 1)) == anchorOfPlus(code); stays != edit.stays {
			t.Errorf("from %q to %q the anchor stays: %t", edit.old, edit.new, stays)
		}
	}
}
