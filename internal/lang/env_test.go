package lang

import (
	"slices"
	"strings"
	"testing"

	"mutbox/sandbox"
)

type thirdBox struct{ Box }

func (thirdBox) Paths() sandbox.Paths { return sandbox.Paths{Path: "/bin"} }
func (thirdBox) Worker() int          { return 2 }

func TestEnv(t *testing.T) {
	for _, c := range []struct {
		got  Env
		want string
	}{
		{newEnv(thirdBox{}, nil), "PATH=/bin MUTBOX_WORKER=2"},
		{newEnv(thirdBox{}, []string{"A=1", "PATH=/opt", "A=b=c"}), "PATH=/opt MUTBOX_WORKER=2 A=b=c"},
		{Env{"AB=1"}.With("A", "2"), "AB=1 A=2"},
		{Env{"A="}.WithDefault("A", "1").WithDefault("B", "2"), "A= B=2"},
		{Env{"P=/old"}.Prepend("P", "/root", "src", ".", "/lib"), "P=/root/src:/root:/lib:/old"},
		// An empty entry would put the working directory on the path.
		{Env{"P="}.Prepend("P", "/root", "src"), "P=/root/src"},
		{Env{}.Prepend("P", "/root"), ""},
	} {
		if got := strings.Join(c.got, " "); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestEnvsFromOneBaseStayApart(t *testing.T) {
	base := slices.Grow(Env{"A=1"}, 4)
	first, _, _ := base.With("B", "first"), base.With("B", "second"), base.With("A", "2")
	if first.Get("B") != "first" || base.Get("A") != "1" || base.Get("B") != "" {
		t.Errorf("the base is %q and the first %q", base, first)
	}
}
