package rustswitch

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"mutbox/internal/model"
	"mutbox/internal/testkit"
	"mutbox/mutators"
)

const sample = `const MOST: u32 = 1 + 1;

fn plain(a: u32) -> u32 {
    #![allow(unused)]
    const INNER: u32 = 2 + 2;
    let b = a + 3;
    match b {
        0 => a + 4,
        _ => {
            assert!({ b + 5 } > 0);
            b
        }
    }
}

const fn early(a: u32) -> u32 {
    a + 6
}

const fn also_early(a: u32) -> u32 {
    a + 7
}

fn hidden(a: u32) -> impl Copy {
    a.into() + 8
}

#[traced]
fn rewritten(a: u32) -> u32 {
    a + 9
}
`

// An instrumented has the sample's mutants by the number after their plus.
type instrumented struct {
	*Program
	mutants map[int]mutators.Mutant
}

func instrument(t *testing.T, text string) instrumented {
	t.Helper()
	source, err := mutators.Decode("src/lib.rs", []byte(text))
	testkit.Must(t, err)
	operators, _ := mutators.Select([]string{"arithmetic"}, nil)
	mutants, err := mutators.Mutate(source, mutators.Options{Operators: operators})
	testkit.Must(t, err)
	p := instrumented{NewProgram(), map[int]mutators.Mutant{}}
	p.Add(source, mutants)
	for _, m := range mutants {
		p.mutants[int(source.Text[m.End+1]-'0')] = m
	}
	return p
}

func (p instrumented) of(number int) Switch { return p.Switch(p.mutants[number].ID) }

func (p instrumented) switched() (numbers []int) {
	for number := range 10 {
		if p.of(number).Number != 0 {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// find returns the first place at which a rendering has some text. It looks in the files of copies before the source.
func find(t *testing.T, r *Rendering, text string) []Place {
	t.Helper()
	var found []Place
	for name, content := range r.Files {
		if at := strings.Index(string(content), text); at >= 0 && (found == nil || HoldsCopies(name)) {
			found = []Place{{name, at}}
		}
	}
	if found == nil {
		t.Fatalf("%q is not rendered", text)
	}
	return found
}

func TestWhatIsSwitchedAndWhereItsProbeIs(t *testing.T) {
	p := instrument(t, sample)
	if got := p.switched(); !slices.Equal(got, []int{2, 3, 4, 5, 6, 7, 9}) {
		t.Errorf("switched are %v", got)
	}
	if inner := p.of(2); inner.Probe != inner.Entry || p.of(1).Probe != -1 {
		t.Errorf("a constant has a probe of its own: %+v", inner)
	}
	text := string(p.Render().Files["src/lib.rs"])
	for number, after := range map[int]string{3: "let b", 4: "a + 4 }", 5: "assert!({ b + 5 }", 8: "a.into() + 8"} {
		probe := "hit(" + strconv.Itoa(int(p.of(number).Probe)) + ");"
		if _, rest, _ := strings.Cut(text, probe); !strings.HasPrefix(strings.TrimSpace(rest), after) {
			t.Errorf("no probe stands before %s in\n%s", after, text)
		}
	}
}

var added = regexp.MustCompile(`(?s) if mutbox_switch::enter\(\d+\) \{ (include!\("[^"]*"\);)? \};| mutbox_switch::hit\(\d+\); `)

// statements are put together at random, to make functions whose statements and arms lie in one another.
var statements = []string{"let b = a + 1;", "if a + 2 > b { $ }", "#[cfg(unix)] { $ }", "loop { $ break; }", "f(|c| { $ c + 3 });", "// a + 4 }\n", "g(\"}\r\n\", a + 5);"}

func randomBlock(random *rand.Rand, depth int) (text string) {
	for range random.IntN(depth + 1) {
		text += strings.Replace(statements[random.IntN(len(statements))], "$", randomBlock(random, depth-1), 1) + []string{"", " ", "\n", "\r\n"}[random.IntN(4)]
	}
	return text
}

func TestEachCopyIsTheMutatedBodyAndTheSourceKeepsItsLines(t *testing.T) {
	for seed := range uint64(100) {
		const head = "fn f(a: u32) {"
		text := head + "h(a + 0);" + randomBlock(rand.New(rand.NewPCG(seed, 0)), 4) + "}"
		p := instrument(t, text)
		r := p.Render()
		if got := added.ReplaceAllString(string(r.Files["src/lib.rs"]), ""); got != text {
			t.Fatalf("seed %d: without the switch and the probes, %q is %q", seed, text, got)
		}
		for _, s := range p.switches {
			mutated := text[len(head)-1:s.mutant.Start] + s.mutant.Replacement + text[s.mutant.End:]
			find(t, r, "\n"+strconv.Itoa(s.Number)+" => return "+mutated+",\n")
		}
	}
}

func TestAFunctionThatHoldsCopiesIsNotInlined(t *testing.T) {
	for attribute, stays := range map[string]bool{
		"#[inline]": false, "#[inline(always)]": false, "#[cfg_attr(not(any(a, b)),\r\n inline(always))]": false,
		"#[inline(never)]": true, "#[cfg_attr(a, track_caller, inline)]": true, "#[cfg_attr(all(a), cfg(b), inline)]": true,
	} {
		head := "#[inline]\nfn other() {}\n" + attribute + "\n#[must_use]\n"
		got, _, _ := strings.Cut(string(instrument(t, head+"fn f(a: u32) -> u32 { a + 1 }").Render().Files["src/lib.rs"]), "fn f")
		if stays != (got == head) || len(got) != len(head) || strings.Count(got, "\n") != strings.Count(head, "\n") || !strings.HasPrefix(got, "#[inline]") {
			t.Errorf("%q becomes %q", head, got)
		}
	}
}

func TestOnlyAnErrorOfOneCopyIsARejection(t *testing.T) {
	type fault struct{ code, primary, related string }
	for name, c := range map[string]struct {
		faults             []fault
		switched, rejected []int
	}{
		"a type":             {[]fault{{"E0369", "a - 3", ""}}, []int{2, 4, 5, 6, 7, 9}, []int{3}},
		"a hint at a bound":  {[]fault{{"E0369", "a - 3", "plain(a"}}, []int{2, 4, 5, 6, 7, 9}, []int{3}},
		"two copies":         {[]fault{{"E0119", "a - 3", "a - 4"}}, []int{2, 4, 5, 6, 7, 9}, nil},
		"the unchanged copy": {[]fault{{"E0369", "a - 3", ""}, {"E0119", "a + 3", ""}, {"E0369", "a - 4", ""}}, []int{6, 7, 9}, nil},
		"after bad syntax":   {[]fault{{"E0425", "a - 4", ""}, {"", "a - 3", ""}}, []int{2, 4, 5, 6, 7, 9}, nil},
		"under a macro":      {[]fault{{"E0369", "a - 9", ""}}, []int{2, 3, 4, 5, 6, 7}, nil},
		"elsewhere":          {[]fault{{"E0277", "MOST", "a - 4"}}, []int{2, 3, 5, 6, 7, 9}, nil},
		"a signature":        {[]fault{{"E0493", "plain(a", ""}}, []int{6, 7, 9}, nil},
		"in no function":     {[]fault{{"E0277", "MOST", ""}}, nil, nil},
	} {
		p := instrument(t, sample)
		r := p.Render()
		var errors []Error
		for _, f := range c.faults {
			e := Error{Code: f.code, Message: "no", Primary: find(t, r, f.primary)}
			if f.related != "" {
				e.Related = find(t, r, f.related)
			}
			errors = append(errors, e)
		}
		changed := r.Blame(errors)
		var rejected []int
		for number := range 10 {
			if p.of(number).Rejection != "" {
				rejected = append(rejected, number)
			}
		}
		if !changed || !slices.Equal(p.switched(), c.switched) || !slices.Equal(rejected, c.rejected) {
			t.Errorf("%s: switched are %v and rejected %v", name, p.switched(), rejected)
		}
	}
	if instrument(t, sample).Render().Blame([]Error{{Code: "E0425", Primary: []Place{{"tests/a.rs", 0}}}}) {
		t.Error("an error in another file has changed the program")
	}
}

func TestAConstFnIsCheckedAsOneAndStaysOneWhereItMust(t *testing.T) {
	for message, want := range map[string][]int{
		"cannot call non-const associated function `Size::<u8>::early` in constants": {2, 3, 4, 5, 7, 9},
		"something else": {2, 3, 4, 5, 9},
	} {
		p := instrument(t, sample)
		find(t, p.Render(), "const fn early")
		couldRun := p.CanRun()
		if p.Compiled(); couldRun || strings.Contains(string(p.Render().Files["src/lib.rs"]), "const fn") {
			t.Fatal("the build that checks a const fn is the last")
		}
		r := p.Render()
		r.Blame([]Error{{Code: "E0015", Message: message, Primary: find(t, r, "a - 3")}})
		find(t, p.Render(), "const fn early(a: u32) -> u32 {\n")
		if !slices.Equal(p.switched(), want) || !p.CanRun() {
			t.Errorf("after %q, switched are %v", message, p.switched())
		}
	}
}

func TestWhatMayBypassTheSwitch(t *testing.T) {
	source := &mutators.Source{Text: "f(\n);"}
	removal := &model.Mutant{Source: source, Mutant: mutators.Mutant{End: 5}}
	rename := &model.Mutant{Source: source, Mutant: mutators.Mutant{End: 1, Replacement: "g"}}
	for text, want := range map[string][2]bool{
		`#![doc(html_root_url = "https://docs.rs")]`: {false, false},
		`line!()`:                     {true, false},
		`Location::caller().column()`: {true, true},
		`Command::new(env!("CARGO"))`: {true, true},
		`trybuild::TestCases::new()`:  {true, true},
	} {
		var h Habits
		if h.Read(text, false); [2]bool{h.MayBypass(removal), h.MayBypass(rename)} != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

func TestWhatStateIsShared(t *testing.T) {
	for text, want := range map[string]bool{
		"static mut A: u8 = 0;": true, "static A: std::sync::OnceLock<u8> = x;": true, "static ref A: B = x;": true, "env::set_var(a, b)": true,
		"static A: Registry = Registry::new();": true, "static A: [u8; 2] = [1, 2];": false, "static A: &[&str] = x;": false, "fn f(a: &'static mut u8)": false,
	} {
		var h Habits
		if h.Read(text, false); h.SharesState != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

func TestTheFirstBuildHoldsOnlyTheMutantsThatAreLikelyToRun(t *testing.T) {
	p := instrument(t, "fn f(a: u32) -> u32 { g(a + 1, a + 2, a + 3, a + 4) }")
	p.Settle(map[string]model.VerdictStatus{p.mutants[1].ID: model.Killed, p.mutants[2].ID: model.CompileError, p.mutants[3].ID: model.Survived})
	for want, rendering := range map[string]*Rendering{"34": p.Render(), "1": p.RenderDeferred()} {
		got := ""
		for _, number := range "1234" {
			if strings.Contains(string(rendering.Files["src/lib.rs"+copiesMark+"0"]), "a - "+string(number)) {
				got += string(number)
			}
		}
		if got != want {
			t.Errorf("got the copies %q, want %q", got, want)
		}
	}
}
