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

const limit = 8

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
`

type importerFunc func(string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

// errorLines type-checks a text that may import the switch.
func errorLines(t *testing.T, text []byte) (lines []int) {
	t.Helper()
	config := types.Config{Error: func(err error) { lines = append(lines, err.(types.Error).Fset.Position(err.(types.Error).Pos).Line) }} //nolint:errorlint // go/types gives no other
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
	return lines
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
	return p, source, mutants
}

func TestASwitchedMutantIsOneThatCompilesAsPlainText(t *testing.T) {
	for _, text := range []string{sample, strings.ReplaceAll(sample, "\n", "\r\n")} {
		p, source, mutants := instrument(t, text)
		unmapped := p.Files["a.go"].Render(false, false)
		rejected := errorLines(t, unmapped.Bytes())
		for _, line := range rejected {
			unmapped.Reject(line)
		}
		if lines := errorLines(t, p.Files["a.go"].Render(true, false).Bytes()); len(lines) > 0 || len(rejected) == 0 {
			t.Fatalf("errors in lines %v, after %v were rejected", lines, rejected)
		}
		for _, m := range mutants {
			line, _ := source.Position(m.Start)
			// A constant, a value that cannot be worked out twice, and a function that recovers.
			awkward := slices.Contains([]int{7, 13, 32}, line)
			compiles := len(errorLines(t, source.Apply(m))) == 0
			if switched := p.Switch(m.ID).Number != 0; switched != (compiles && !awkward) {
				t.Errorf("line %d, %q: switched is %v, and compiles is %v", line, m.Replacement, switched, compiles)
			}
		}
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
