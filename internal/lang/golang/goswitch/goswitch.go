// Package goswitch writes all mutants of a Go file into it, each behind a switch.
//
// A mutant is a copy of its whole function or first value, as plain text. So the compiler checks what it would check of
// the mutated file, and no type need be known here.
package goswitch

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"go/ast"
	"go/token"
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
	// Copies is the mutant number that runs every function's unchanged copy.
	Copies = -1
	// Misfit is what it prints of a value whose type a mutant has changed.
	Misfit = "mutbox: this mutant cannot be switched"
)

// maxCopiedText bounds the copies of one function. Its other mutants take the plain path.
const maxCopiedText = 2 << 20

// A Switch says how to turn one mutant on, and where it runs.
type Switch struct {
	// Number is 0 for a mutant that cannot be switched.
	Number int
	// Probe runs whenever the mutant would, and Entry whenever its function does. Probe is -1 if that is unknown.
	Probe, Entry int
	// Deferred says that it is in a second build, which is made only if one of its mutants has to run.
	Deferred bool

	mutant mutators.Mutant
}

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
}

// A File is a source file, cut into the declarations that hold mutants.
type File struct {
	source *mutators.Source
	// runtime is the import path of the switch's package.
	runtime string
	syntax  *ast.File
	places  *token.File
	units   []*unit
}

// A unit is a function's body or a variable's first value.
type unit struct {
	start, end int
	function   *ast.FuncDecl
	value      ast.Expr
	valueType  ast.Expr
	entry      int
	// probes maps the offset of a statement to its probe.
	probes   map[int]int
	switches []*Switch
	// awkward is for a function that calls recover, and so cannot be copied. It still has its probes.
	awkward bool
}

// NewProgram has no files yet.
func NewProgram() *Program {
	return &Program{
		Files: map[string]*File{}, Builders: map[string]bool{}, switches: map[string]*Switch{},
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
	set := token.NewFileSet()
	syntax, err := gosyntax.Parse(set, source.Path, source.Text)
	if err != nil {
		set = token.NewFileSet()
		syntax, err = gosyntax.Parse(set, source.Path, source.ReadableText())
	}
	if err != nil {
		return
	}
	f := &File{source: source, runtime: runtime, syntax: syntax, places: set.File(syntax.Pos())}
	units, imports := f.findUnits(), f.importUses()
	for _, m := range mutants {
		at := sort.Search(len(units), func(i int) bool { return units[i].end >= m.End })
		if m.Ignored != "" || at == len(units) || units[at].start > m.Start {
			continue
		}
		u := units[at]
		if u.probes == nil {
			u.probes, u.entry = map[int]int{}, p.newProbe()
			if f.units = append(f.units, u); u.function != nil {
				p.changedAt[u.entry] = changed(u.function)
			}
		}
		s := &Switch{Probe: u.entry, Entry: u.entry, mutant: m}
		if offset, found := f.statementAround(u, m); found {
			if _, probed := u.probes[offset]; !probed {
				u.probes[offset] = p.newProbe()
			}
			s.Probe = u.probes[offset]
		}
		if !u.awkward && (len(u.switches)+1)*(u.end-u.start) <= maxCopiedText && !imports.mayLoseOne(m) {
			p.numbers++
			s.Number = p.numbers
		}
		p.switches[m.ID], u.switches = s, append(u.switches, s)
	}
	if len(f.units) > 0 {
		p.Files[source.Path] = f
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
			if u.function != nil {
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
			s.Deferred = true
		}
	}
}

// Unswitch sends the mutants of the functions that start at these probes to the plain path.
func (p *Program) Unswitch(entries map[model.Probe]bool) {
	for _, s := range p.switches {
		if entries[model.Probe(s.Entry)] {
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
		u.start, u.end = f.offset(node.Pos()), f.offset(node.End())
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

// statementAround returns the start of the innermost statement that holds a mutant and can have a probe before it.
func (f *File) statementAround(u *unit, m mutators.Mutant) (offset int, found bool) {
	holds := func(node ast.Node) bool { return f.offset(node.Pos()) <= m.Start && m.End <= f.offset(node.End()) }
	var root ast.Node = u.value
	if u.function != nil {
		root = u.function.Body
	}
	ast.Inspect(root, func(node ast.Node) bool {
		if node == nil || !holds(node) {
			return false
		}
		for _, statement := range statementsOf(node) {
			switch statement.(type) {
			case *ast.CaseClause, *ast.CommClause, *ast.LabeledStmt, *ast.DeclStmt: // a goto passes the probe, and a constant acts later
			default:
				if holds(statement) {
					offset, found = f.offset(statement.Pos()), true
				}
			}
		}
		return true
	})
	return offset, found
}

func statementsOf(node ast.Node) []ast.Stmt {
	switch node := node.(type) {
	case *ast.BlockStmt:
		return node.List
	case *ast.CaseClause:
		return node.Body
	case *ast.CommClause:
		return node.Body
	}
	return nil
}
