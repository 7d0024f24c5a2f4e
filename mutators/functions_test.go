package mutators

import (
	"strings"
	"testing"
)

func TestTheNameThatAStatementSets(t *testing.T) {
	for _, c := range []struct{ file, text, want string }{
		{"a.py", "TOP = @1", "TOP"},
		{"a.py", "A = 1\nTOP: int = f(\n    size=@1,\n)", "TOP"},
		{"a.py", "class A(B):\n    class C:\n        x = 1\n# a note\n\n        y = @2", "A.C.y"},
		{"a.py", "class A:\n    __y = @2", "A._A__y"},
		{"a.py", "if a:\n    TOP['b'] = @1", "TOP['b']"},
		{"a.py", "f(\n    size=@1,\n)", ""},
		{"a.py", "A = 1\nif a == @1:\n    B = 2", ""},
		{"a.js", "export const low = 0, top = {\n  a: @1,\n}", "top"},
		{"a.js", "@A.prototype.b = A.prototype.c;", "A.prototype.b"},
		{"a.js", "export default class { static #top = [@1] }", "this.#top"},
		{"a.ts", "class A { private static readonly top: number = @1 }", "this.top"},
		{"a.js", "class A { top = @1 }", ""},
		{"a.js", "(function () { var top = @1; }).call(this)", "top"},
		{"a.js", "(function (make) { make(); })(function () { var top = @1; })", "top"},
		{"a.js", "const tops = all.map((each) => { const top = @1; return top; })", "tops"},
		{"a.js", "on('start', () => { const top = @1; })", ""},
	} {
		source, err := Decode(c.file, []byte(strings.Replace(c.text, "@", "", 1)))
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := source.SettingAt(strings.Index(c.text, "@")); got.Read != c.want {
			t.Errorf("%q sets %q, want %q", c.text, got.Read, c.want)
		}
	}
}
