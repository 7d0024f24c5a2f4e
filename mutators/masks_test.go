package mutators

import (
	"path/filepath"
	"testing"
)

// These fixtures stand apart, since the toolchains that check the others do not know their syntax.
func TestSyntaxThatTheGrammarsLackIsRead(t *testing.T) {
	for _, path := range must(filepath.Glob("testdata/newer/*.txtar")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			s, _ := checkFixture(t, path, Options{})
			if read := must(s.read(Build{})); len(read.Holes) > 0 {
				t.Errorf("%q is not read", read.Holes[0].In(s.Text))
			}
			for _, m := range must(Mutate(s, only("all"))) {
				if !s.ParsesWith(m) {
					t.Errorf("%s does not parse", describe(s, m))
				}
			}
		})
	}
}

func TestAnEndlessMethodThatRunsACommandIsAFunction(t *testing.T) {
	s := must(Decode("a.rb", []byte("class A\n  def self.f(a) = puts a + b\nend\n")))
	if got := must(Mutate(s, only("arithmetic")))[0].Function; got != "A.f" {
		t.Errorf("got %q", got)
	}
}
