package goswitch

import (
	"strings"
	"testing"

	"mutbox/mutators"
)

func TestNewAndUnknownSyntaxLeaveTheOtherMutantsSwitched(t *testing.T) {
	for _, text := range []string{
		"package p\n\ntype L struct{}\n\nfunc (L) Map[T any](a T, n int) int { return n + 1 }\n",
		"package p\n\nfunc g() {\n\ta ?? b\n}\n\nfunc f(n int) int { return n + 1 }\n",
	} {
		source, _ := mutators.Decode("a.go", []byte(text))
		mutants, err := mutators.Mutate(source, mutators.Options{Gap: func(mutators.Gap) {}})
		if err != nil || len(mutants) == 0 {
			t.Fatalf("got %d mutants and %v for\n%s", len(mutants), err, text)
		}
		p := NewProgram()
		p.Add(source, mutants, Folder)
		for _, m := range mutants {
			if p.Switch(m.ID).Number == 0 {
				t.Errorf("%q is not switched in\n%s", m.Replacement, text)
			}
		}
		if p.AddState("a.go", text); p.MayBypass != strings.Contains(text, "??") {
			t.Errorf("MayBypass is %v for\n%s", p.MayBypass, text)
		}
	}
}
