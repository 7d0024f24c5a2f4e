package rustswitch

import (
	"strings"
	"testing"

	"mutbox/internal/testkit"
	"mutbox/mutators"
)

// renderLarge instruments a function that a comment makes large, for the operators that can become choices.
func renderLarge(t *testing.T, body string) (*Program, *Rendering) {
	t.Helper()
	source, err := mutators.Decode("a.rs", []byte("fn f(a: A) {/*"+strings.Repeat(" ", 20<<10)+"*/ "+body+" }"))
	testkit.Must(t, err)
	operators, _ := mutators.Select([]string{"arithmetic", "number", "logical"}, nil)
	mutants, err := mutators.Mutate(source, mutators.Options{Operators: operators})
	testkit.Must(t, err)
	p := NewProgram()
	p.Add(source, mutants)
	return p, p.Render()
}

func TestOnlyAMutantThatKeepsAllTypesIsAChoice(t *testing.T) {
	const choice = "(match mutbox_switch::active() { "
	for body, want := range map[string]string{
		"g(a + b * c);":           "g(" + choice + "2 => a - b * c, _ => a + " + choice + "3 => b / c, _ => b * c }) }));",
		"match a { B => b + c }":  "B => { mutbox_switch::hit(1); " + choice + "2 => b - c, _ => b + c }) } }",
		"g(0u8);":                 "g(" + choice + "2 => 1u8, _ => 0u8 }));",
		"g((0) as u64);":          "",
		"g(-128);":                "",
		"g([0].as_ptr());":        "",
		"g(a + b.into());":        "",
		"g(a\n+ b);":              "",
		"g(a && b);":              "",
		"assert!(g(a + b));":      "",
		"const B: u8 = g(C + D);": "",
	} {
		p, r := renderLarge(t, body)
		_, got, _ := strings.Cut(string(r.Files["a.rs"]), "*/")
		if !strings.Contains(got, want) || strings.Contains(got, choice) != (want != "") || len(p.switches) == 0 {
			t.Errorf("%s, with %d mutants, becomes %s", body, len(p.switches), got)
		}
	}
}

func TestAChoiceThatDoesNotCompileBecomesACopy(t *testing.T) {
	p, r := renderLarge(t, "g(a + b); g(c + d);")
	r.Blame([]Error{{Code: "E0369", Primary: find(t, r, "a - b")}})
	r = p.Render()
	if !HoldsCopies(find(t, r, "call(move || -> () { let _ = &a; return {")[0].File) || !HoldsCopies(find(t, r, "a - b")[0].File) || HoldsCopies(find(t, r, "c - d")[0].File) {
		t.Errorf("got %s", r.Files)
	}
	for _, s := range p.switches {
		if s.Rejection != "" || s.Number == 0 {
			t.Errorf("got %+v", s)
		}
	}
}
