// Package goswitch writes all mutants of a Go file into it, each behind a switch.
//
// A mutant is a copy of its whole function or first value, as plain text. So the compiler checks what it would check of
// the mutated file, and no type need be known here. Once it is known to compile, a copy of its statement is enough (statements.go).
// A mutant of a constant is a copy of all that names it (constants.go).
package goswitch

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"sort"
	"strings"

	"mutbox/internal/model"
	"mutbox/mutators"
	"mutbox/mutators/gosyntax"
)

// Runtime is the source of the package that instrumented files import, and Folder its place in a module.
//
//go:embed runtime/switch.go
var Runtime []byte

// These must agree with that package.
const (
	Folder = "mutboxswitch"
	// Copies is the mutant number that runs the unchanged copy of each function that has mutants. AllCopies also runs
	// that of each function which only names a constant that has some.
	Copies, AllCopies = -1, -2
	// Misfit is what it prints of a value whose type a mutant has changed.
	Misfit = "mutbox: this mutant cannot be switched"
)

// maxCopiedText bounds the copies of one function. Its other mutants take the plain path.
const maxCopiedText = 2 << 20

// maxInPlaceText bounds the copies of statements in one function, since a huge body is slow to compile. Its other
// mutants keep their function literals.
const maxInPlaceText = 64 << 10

// A Switch says how to turn one mutant on, and where it runs.
type Switch struct {
	// Number is 0 for a mutant that cannot be switched.
	Number int
	// Probe runs whenever the mutant would, and Entry whenever its function does. Probe is -1 if that is unknown.
	Probe, Entry int
	// Deferred says that it is in a second build, which is made only if one of its mutants has to run.
	Deferred bool
	// Rejection is the compiler's error, for a mutant that is certain not to compile.
	Rejection string

	mutant mutators.Mutant
	// compiles says that it needs no check.
	compiles bool
	// statement, unless empty, is all that is copied in the program that runs.
	statement mutators.Span
	// run holds the mutant if it is a constant's, and change is all that follows from that.
	run    *constantRun
	change *change
}

// IsOfAConstant reports whether the mutant is outside the functions that it changes.
func (s Switch) IsOfAConstant() bool { return s.run != nil }

// A Program is the instrumented files of one suite.
type Program struct {
	// Sources names all files in scope, and Files has those that hold a switch.
	Sources []string
	Files   map[string]*File
	// Probes is the number of probes in all files.
	Probes int
	// MayBypass says that the suite may meet the code where the switch is not: in its text, or in another program.
	MayBypass bool
	// Builders has the folders whose tests are seen to start the go tool on some code.
	Builders map[string]bool
	switches map[string]*Switch
	numbers  int
	// variables has the names that packages declare. A function changes some, and is known by its name or its entry.
	variables     map[string]bool
	changedByName map[string][]string
	changedAt     map[int][]string
	// movesLines says that some file has line directives of its own.
	movesLines bool
	// parsed has the files in scope, and ofConstants their mutants that are in no function or variable, until AddConstants.
	parsed      map[string]*File
	ofConstants []mutantInFile
}

type mutantInFile struct {
	mutant mutators.Mutant
	file   *File
}

// A File is a source file, cut into the declarations that hold mutants.
type File struct {
	source *mutators.Source
	// runtime is the import path of the switch's package, and importPath that of its own.
	runtime, importPath string
	syntax              *ast.File
	places              *token.File
	// hasGaps says that syntax lacks a part that could not be parsed.
	hasGaps bool
	// candidates are the functions and variables that could hold a switch, and units those that do.
	candidates, units []*unit
}

// A unit is a function's body, a variable's first value or a const declaration.
type unit struct {
	file       *File
	start, end int
	function   *ast.FuncDecl
	value      ast.Expr
	valueType  ast.Expr
	isConstant bool
	entry      int
	// probes maps the offset of a statement to its probe. It is nil, and there is no entry, if the unit holds no mutant itself.
	probes map[int]int
	// switches has its own mutants, and those of the constants among its mentions. copied is the size of their copies.
	switches []*Switch
	mentions []mention
	copied   int
	// inPlace is the size of the copies of its statements.
	inPlace int
	// awkward is for a function that calls recover, and so cannot be copied. It still has its probes.
	awkward bool
}

// NewProgram has no files yet.
func NewProgram() *Program {
	return &Program{
		Files: map[string]*File{}, Builders: map[string]bool{}, switches: map[string]*Switch{}, parsed: map[string]*File{},
		variables: map[string]bool{}, changedByName: map[string][]string{}, changedAt: map[int][]string{},
	}
}

// Switch returns a mutant's switch.
func (p *Program) Switch(id string) Switch {
	if found := p.switches[id]; found != nil {
		return *found
	}
	return Switch{Probe: -1, Entry: -1}
}

// Add takes a file, whose module has the switch's package at the import path runtime.
func (p *Program) Add(source *mutators.Source, mutants []mutators.Mutant, runtime string) {
	p.Sources = append(p.Sources, source.Path)
	f := parse(source, source.Text, runtime)
	if f == nil {
		if f = parse(source, source.ReadableText(), runtime); f == nil {
			return
		}
		f.hasGaps = true
	}
	p.parsed[source.Path] = f
	imports := f.importUses()
	for _, m := range mutants {
		u := f.unitAround(mutators.Span{Start: m.Start, End: m.End})
		if m.Ignored != "" {
			continue
		} else if u == nil {
			p.ofConstants = append(p.ofConstants, mutantInFile{m, f})
			continue
		}
		p.probe(u)
		probed, copied := f.statementsAround(u, m)
		s := &Switch{Probe: u.entry, Entry: u.entry, mutant: m}
		if size := copied.End - copied.Start; u.inPlace+size <= maxInPlaceText {
			s.statement, u.inPlace = copied, u.inPlace+size
		}
		if offset := probed.Start; offset > 0 {
			if _, has := u.probes[offset]; !has {
				u.probes[offset] = p.newProbe()
			}
			s.Probe = u.probes[offset]
		}
		if !u.awkward && u.copied+u.end-u.start <= maxCopiedText && !imports.mayLoseOne(m) {
			p.numbers++
			s.Number, u.copied = p.numbers, u.copied+u.end-u.start
		}
		p.switches[m.ID], u.switches = s, append(u.switches, s)
	}
}

// parse returns nil for a text that is not Go.
func parse(source *mutators.Source, text, runtime string) *File {
	set := token.NewFileSet()
	syntax, err := gosyntax.Parse(set, source.Path, text)
	if err != nil {
		return nil
	}
	f := &File{source: source, runtime: runtime, syntax: syntax, places: set.File(syntax.Pos())}
	f.candidates = f.findUnits()
	return f
}

func (f *File) unitAround(span mutators.Span) *unit {
	at := sort.Search(len(f.candidates), func(i int) bool { return f.candidates[i].end >= span.End })
	if at == len(f.candidates) || f.candidates[at].start > span.Start {
		return nil
	}
	return f.candidates[at]
}

// instrument has a unit written with a switch, once it has a mutant.
func (p *Program) instrument(u *unit) {
	if f := u.file; len(u.switches) == 0 && !slices.Contains(f.units, u) {
		f.units, p.Files[f.source.Path] = append(f.units, u), f
	}
}

// probe also gives it an entry.
func (p *Program) probe(u *unit) {
	if u.probes == nil {
		p.instrument(u)
		if u.probes, u.entry = map[int]int{}, p.newProbe(); u.function != nil {
			p.changedAt[u.entry] = append(changed(u.file.syntax, u.function), settings(u.file.syntax, u.function)...)
		}
	}
}

func (p *Program) newProbe() int {
	p.Probes++
	return p.Probes - 1
}

// Entries returns the probe at which each function of a file starts, by the offset of its body.
func (p *Program) Entries(name string) map[int]model.Probe {
	entries := map[int]model.Probe{}
	if file := p.Files[name]; file != nil {
		for _, u := range file.units {
			if u.function != nil && u.probes != nil {
				entries[u.start] = model.Probe(u.entry)
			}
		}
	}
	return entries
}

// Regions has one for each probe, since a statement has a probe only if a mutant in it is in scope.
func (p *Program) Regions(nameOf func(*ast.FuncDecl) string) (regions []model.Region) {
	for path, file := range p.Files {
		for _, u := range file.units {
			if u.probes == nil {
				continue
			}
			function := ""
			if u.function != nil {
				function = nameOf(u.function)
			}
			// The first values of variables are told apart by the text before them on their lines.
			start := strings.LastIndexByte(file.source.Text[:u.start], '\n') + 1
			code := fmt.Sprintf("%s %s %x", path, function, sha256.Sum256([]byte(file.source.Text[start:u.end])))
			add := func(offset, probe int) {
				name := fmt.Sprint(code, " ", offset)
				regions = append(regions, model.Region{Span: model.Span{First: model.Probe(probe), Last: model.Probe(probe)}, Name: name, Scope: name, Function: function})
			}
			add(-1, u.entry)
			for offset, probe := range u.probes {
				add(offset-u.start, probe)
			}
		}
	}
	return regions
}

// Settle takes what an earlier run has shown, before the first build. Compiling the copies takes most of a build's time,
// and each round of rejections takes a further one.
func (p *Program) Settle(statuses map[string]model.VerdictStatus) {
	for id, status := range statuses {
		if s := p.switches[id]; s != nil && status == model.CompileError {
			s.Number = 0
		} else if s != nil {
			s.compiles, s.Deferred = true, status.Detected()
		}
	}
}

// SkipChecks takes all mutants to compile.
func (p *Program) SkipChecks() {
	for _, s := range p.switches {
		s.compiles = true
	}
}

// Unchecked names the files whose Rendering ToCheck would hold any mutant.
func (p *Program) Unchecked() (names []string) {
	for name, file := range p.Files {
		if slices.ContainsFunc(file.units, func(u *unit) bool { return slices.ContainsFunc(u.switches, (*Switch).needsCheck) }) {
			names = append(names, name)
		}
	}
	return names
}

func (s *Switch) needsCheck() bool { return s.Number != 0 && !s.compiles }

// Unswitch sends mutants to the plain path, after tests that run these probes have noticed Copies or AllCopies.
func (p *Program) Unswitch(entries map[model.Probe]bool, noticed int) {
	for _, s := range p.switches {
		if entries[model.Probe(s.Entry)] && !s.isInPlace() && (noticed == Copies || s.IsOfAConstant()) {
			s.Number = 0
		}
	}
}

func (f *File) offset(pos token.Pos) int { return f.places.Offset(pos) }

func (f *File) text(node ast.Node) string {
	return f.source.Text[f.offset(node.Pos()):f.offset(node.End())]
}

func (f *File) findUnits() (units []*unit) {
	add := func(node ast.Node, u *unit) {
		u.file, u.start, u.end = f, f.offset(node.Pos()), f.offset(node.End())
		units = append(units, u)
	}
	for _, declaration := range f.syntax.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			if d.Body != nil && !hasRuntimeDirective(d) {
				add(d.Body, &unit{function: d, awkward: recovers(d.Body)})
			}
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				if values, ok := spec.(*ast.ValueSpec); ok && d.Tok == token.VAR && len(values.Names) == len(values.Values) {
					for _, value := range values.Values {
						// The linker's -X sets only a variable that starts as a constant.
						literal, _ := value.(*ast.BasicLit)
						if (literal == nil || literal.Kind != token.STRING) && (values.Type != nil || f.isPure(value)) {
							add(value, &unit{value: value, valueType: values.Type})
						}
					}
				}
			}
		}
	}
	return units
}

func (f *File) span(node ast.Node) mutators.Span {
	return mutators.Span{Start: f.offset(node.Pos()), End: f.offset(node.End())}
}
