package goswitch

import (
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"testing"

	"mutbox/internal/model"
	"mutbox/mutators"
)

const sample = `package p

import "errors"

type Stack[T any] struct{ items []T }

const limit, half = 8, limit / 2

var (
	ErrFull     = errors.New("full")
	sizes       = map[string]float64{"small": 1}
	typed uint8 = twice(3)
	counted     = twice(4)
	pushes      int
)

func twice(n uint8) uint8 { return 2 * n }

func (s *Stack[T]) Push(_ int, items ...T) (n int, err error) {
	pushes++
	for _, item := range items {
		switch {
		case len(s.items) >= limit:
			return n, ErrFull
		default:
			s.items = append(s.items, item)
		}
	}
	return len(items), nil
}

func rescue(failed *bool) { *failed = recover() != nil }

func label(text string) string { return text + text }

const (
	first uint8 = 1 << (iota * 7)
	second
	width = 3
)

type row [width]int

func shadow(errors error, n int) (int, error) {
	if n > 0 {
		goto end
	}
	for range second {
		unused := half
		switch n {
		case 0:
			n += unused
			fallthrough
		case 1:
			break
		}
	}
end:
	return n, errors
}
`

type importerFunc func(string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

// errorsIn type-checks a text that may import the switch.
func errorsIn(t *testing.T, text []byte) (all []Error) {
	t.Helper()
	config := types.Config{Error: func(err error) {
		found := err.(types.Error) //nolint:errorlint // go/types gives no other
		if !strings.HasPrefix(found.Msg, "\t") {
			all = append(all, Error{"a.go", found.Fset.Position(found.Pos).Line, found.Msg})
		}
	}}
	check := func(text []byte) (*types.Package, error) {
		set := token.NewFileSet()
		file, err := parser.ParseFile(set, "a.go", text, 0)
		if err != nil {
			t.Fatalf("%v in:\n%s", err, text)
		}
		return config.Check(file.Name.Name, set, []*ast.File{file}, nil)
	}
	config.Importer = importerFunc(func(path string) (*types.Package, error) {
		if path == Folder {
			return check(Runtime)
		}
		return standard.Import(path)
	})
	_, _ = check(text)
	return all
}

var standard = importer.Default()

func instrument(t *testing.T, text string) (*Program, *mutators.Source, []mutators.Mutant) {
	t.Helper()
	source, _ := mutators.Decode("a.go", []byte(text))
	all, _ := mutators.Select([]string{"all"}, nil)
	noise, _ := mutators.SelectNoise([]string{"all"})
	mutants, err := mutators.Mutate(source, mutators.Options{Operators: all, Noise: noise})
	if err != nil {
		t.Fatal(err)
	}
	p := NewProgram()
	p.Add(source, mutants, Folder)
	p.AddState("a.go", text)
	p.AddConstants([]ProjectFile{{Path: "a.go", Text: text, ImportPath: "p", Runtime: Folder}})
	return p, source, mutants
}

// check takes out what does not compile, as the first build does.
func check(t *testing.T, p *Program) {
	t.Helper()
	for {
		rendering := p.Files["a.go"].Render(ToCheck, false)
		if !p.Blame(map[string]*Rendering{"a.go": rendering}, errorsIn(t, rendering.Bytes())) {
			return
		}
	}
}

func TestAMutantIsSwitchedOrRejectedAsItsPlainTextCompiles(t *testing.T) {
	for _, text := range []string{sample, strings.ReplaceAll(sample, "\n", "\r\n")} {
		p, source, mutants := instrument(t, text)
		check(t, p)
		for _, m := range mutants {
			line, _ := source.Position(m.Start)
			// A value that cannot be worked out twice, a function that recovers, and the length of an array.
			awkward := slices.Contains([]int{13, 32, 39}, line)
			s, compiles := p.Switch(m.ID), len(errorsIn(t, source.Apply(m))) == 0
			if compiles && s.Rejection != "" || !compiles && s.Number != 0 || !awkward && s.Number == 0 && s.Rejection == "" || awkward && s.Number != 0 {
				t.Errorf("line %d, %q: got %+v, and compiles is %v", line, m.Replacement, s, compiles)
			}
		}
		for range 2 {
			if found := errorsIn(t, p.Files["a.go"].Render(ToRun, false).Bytes()); len(found) > 0 {
				t.Errorf("the program has errors: %v", found)
			}
			p.CopyWholeFunctions()
		}
	}
}

func TestAnErrorInACopyIsItsMutantsRejection(t *testing.T) {
	for _, c := range []struct{ code, old, replacement, want string }{
		{"func f(\n\ta int,\n) int {\n\tb := 1\n\treturn a + b\n}", "a + b", "a", "a.go:6: declared and not used: b"},
		{"const n = 255\n\nfunc f() byte {\n\treturn n\n}", "255", "256", "a.go:6: cannot use n"},
		// The source assigns to the parameter, which need not be used. Its copy declares a variable.
		{"type row int\n\nfunc f(row row) int {\n\trow, n := 1, 2\n\treturn n + int(row)\n}", "int(row)", "0", ""},
		// A line directive may give an error the line of another copy.
		{"func f() int {\n\tb := 1\n\treturn b\n}\n\n//line a.go:1\nvar last int", "return b", "return 0", ""},
	} {
		text := "package p\n\n" + c.code + "\n"
		source, _ := mutators.Decode("a.go", []byte(text))
		at, p := strings.Index(text, c.old), NewProgram()
		p.Add(source, []mutators.Mutant{{ID: "a", Start: at, End: at + len(c.old), Replacement: c.replacement}}, Folder)
		p.AddState("a.go", text)
		p.AddConstants([]ProjectFile{{Path: "a.go"}})
		check(t, p)
		if got := p.Switch("a"); got.Number != 0 || !strings.HasPrefix(got.Rejection, c.want) || c.want == "" && got.Rejection != "" {
			t.Errorf("got %+v for\n%s", got, text)
		}
	}
}

func TestAMutantThatDeclaresANameGetsACopyOfAllThatMaySeeIt(t *testing.T) {
	const text = "package p\n\nfunc f(n int) int {\n\tm := 1\n\t{\n\t\tn = 2\n\t\tm += n\n\t}\n\treturn m + n\n}\n"
	source, _ := mutators.Decode("a.go", []byte(text))
	at, p := strings.Index(text, "n = 2"), NewProgram()
	p.Add(source, []mutators.Mutant{{ID: "a", Start: at, End: at + len("n ="), Replacement: "n :="}}, Folder)
	if got := p.Files["a.go"].Render(ToRun, false).Bytes(); !strings.Contains(string(got), "n := 2\n\t\tm += n") {
		t.Errorf("got %s", got)
	}
}

func TestTheProgramThatRunsGrowsAsTheFunctionDoes(t *testing.T) {
	size := func(statements int) int {
		p, _, _ := instrument(t, "package p\n\nfunc f(n *int) {\n"+strings.Repeat("\t*n += 2\n", statements)+"}\n")
		return len(p.Files["a.go"].Render(ToRun, false).Bytes())
	}
	if small, large := size(10), size(100); large > 11*small {
		t.Errorf("ten times the statements make %d bytes of %d", large, small)
	}
}

func TestAMutantThatDropsAnImportIsNotSwitched(t *testing.T) {
	source, _ := mutators.Decode("a.go", []byte(sample))
	const call = `errors.New("full")`
	at, p := strings.Index(sample, call), NewProgram()
	if p.Add(source, []mutators.Mutant{{ID: "a", Start: at, End: at + len(call), Replacement: "error(nil)"}}, Folder); p.Switch("a").Number != 0 {
		t.Error("it is")
	}
}

func TestATestWritesWhatItsFunctionsChange(t *testing.T) {
	p, source, mutants := instrument(t, sample)
	at := slices.IndexFunc(mutants, func(m mutators.Mutant) bool { return source.Text[m.Start:m.End] == "++" })
	if got := p.Written("TestPush", []model.Probe{model.Probe(p.Switch(mutants[at].ID).Entry)}); !slices.Equal(got, []string{"pushes"}) {
		t.Errorf("got %q", got)
	}
}

func TestATestWritesTheSettingsOfLibraries(t *testing.T) {
	p := NewProgram()
	p.AddState("around_test.go", `package around
import ("os"; logging "log"; "strings")
func quietly(own struct{ Name string }) { os.Stdin, own.Name = nil, strings.ToUpper(""); logging.SetFlags(0) }
func TestQuietly() { quietly(struct{ Name string }{}) }`)
	if got := p.Written("TestQuietly", nil); !slices.Equal(got, []string{"SetFlags", "Stdin"}) {
		t.Errorf("got %q", got)
	}
}

func TestACallWritesOnlyWhatItsOwnCalleeChanges(t *testing.T) {
	p := NewProgram()
	p.AddState("flags/flags.go", `package flags
var Default, count = &Set{}, 0
var _ = Default
func (s *Set) Parse() {}
func Parse() { Default.Parse() }
func Count() { count++ }`)
	p.AddState("flags/flags_test.go", `package flags_test
import ("strings"; "shop/flags"; other "shop/flags")
func TestMethod() { own := flags.Set{}; own.Parse() }
func TestLibrary() { _ = strings.Count("", "") }
func TestFunction() { flags.Parse() }
func TestRenamed() { other.Count() }`)
	for test, want := range map[string][]string{"TestMethod": nil, "TestLibrary": nil, "TestFunction": {"Default"}, "TestRenamed": {"count"}} {
		if got := p.Written(test, nil); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", test, got, want)
		}
	}
}
