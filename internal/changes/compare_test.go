package changes

import (
	"strings"
	"testing"

	"mutbox/mutators"
)

const code = `import functools

def outer(a):
    def inner(b):
        return b + 4
    print(a)
    return inner(a) + 5

@functools.cache
def kept(a):
    return a
def gone(a):
    return a + 1
class Cart:
    def total(self):
        return 1
`

func TestAnEditChangesTheFunctionThatHeldIt(t *testing.T) {
	for _, edit := range []struct{ old, new, want string }{
		{"    print(a)\n", "", "outer"},
		{"b + 4", "b + 6", "outer.inner"},
		{"@functools.cache\n", "", "kept"},
		{"def gone(a):\n    return a + 1\n", "", ""},
		{"class Cart", "class Basket", ""},
		{"    print(a)\n", "\n    print(a)\n", ""},
		{"\n", "\r\n", ""},
	} {
		before, _ := mutators.Decode("a.py", []byte(code))
		now, _ := mutators.Decode("a.py", []byte(strings.ReplaceAll(code, edit.old, edit.new)))
		var names []string
		for _, f := range Functions(before, now) {
			names = append(names, f.Name)
		}
		if got := strings.Join(names, " "); got != edit.want {
			t.Errorf("%q to %q changes %q, want %q", edit.old, edit.new, got, edit.want)
		}
	}
}
