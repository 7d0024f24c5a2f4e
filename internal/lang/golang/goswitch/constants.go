package goswitch

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"iter"
	"maps"
	"slices"
	"strings"

	"mutbox/mutators"
)

// A constant cannot change while a program runs. So its mutant declares a second constant under another name, and one for
// each constant that follows from it. Every function and variable that names any of them gets a copy, which sees the new ones:
//
//	const Day = 24 * time.Hour; const (Mutbox7_Day = 25 * time.Hour)
//	func Days(d time.Duration) int { switch Active { case 7: const Day = Mutbox7_Day; return func(…) { the same body }(d) } … }
//
// A constant that is also named where no copy fits, as in a type, leaves its mutants to the plain path.

// maxUsersText bounds the copies for one mutant of a constant. Past it, a build of its own is about as cheap.
const maxUsersText = 256 << 10

// maxPackageText bounds those for all constants of one package, since each copy is compiled in full.
const maxPackageText = 4 << 20

// A symbol is a name that a package declares.
type symbol struct{ importPath, name string }

// A constantRun is one line of a const declaration, with the lines after it that repeat its values.
type constantRun struct {
	mutators.Span
	unit *unit
	// skipped is the value of iota on its first line, or 0 if it does not use that.
	skipped int
	// declares has the names on the left, and mentions those on the right.
	declares, mentions []mention
}

// A change is all that the mutants of one constantRun alter.
type change struct {
	symbols map[symbol]bool
	// runs are declared again, and users are copied.
	runs  []*constantRun
	users []*unit
}

// AddConstants switches the mutants of constants. It comes after the last Add, and needs every Go file of the project,
// because any may name a constant.
func (p *Program) AddConstants(files []ProjectFile) {
	if len(p.ofConstants) == 0 {
		return
	}
	index := p.findMentions(files)
	changes, imports := map[*constantRun]*change{}, map[*File]importUses{}
	copied := map[string]int{}
	for _, found := range p.ofConstants {
		m, f := found.mutant, found.file
		runs := index.runs[f]
		at := slices.IndexFunc(runs, func(run *constantRun) bool { return run.Start <= m.Start && m.End <= run.End })
		if at < 0 {
			continue
		}
		run := runs[at]
		if _, known := changes[run]; !known {
			changes[run] = index.changeOf(run)
		}
		if _, known := imports[f]; !known {
			imports[f] = f.importUses()
		}
		c := changes[run]
		if c != nil && c.hasRoom(maxPackageText-copied[f.importPath]) && !imports[f].mayLoseOne(m) && !c.renamesIn(run, m) {
			copied[f.importPath] += c.size()
			p.switchConstant(run, c, m)
		}
	}
	for _, f := range p.Files {
		slices.SortFunc(f.units, func(a, b *unit) int { return cmp.Compare(a.start, b.start) })
	}
	p.ofConstants, p.parsed = nil, nil
}

func (p *Program) switchConstant(run *constantRun, c *change, m mutators.Mutant) {
	p.probe(run.unit)
	p.numbers++
	s := &Switch{Number: p.numbers, Probe: run.unit.entry, Entry: run.unit.entry, mutant: m, change: c, run: run}
	p.switches[m.ID] = s
	for _, u := range c.units() {
		p.instrument(u)
		u.switches, u.copied = append(u.switches, s), u.copied+c.textIn(u)
	}
}

// renamesIn reports whether a mutant's own text has a name that must be changed, as in const a, b = 1, -a.
func (c *change) renamesIn(run *constantRun, m mutators.Mutant) bool {
	return slices.ContainsFunc(slices.Concat(run.declares, run.mentions), func(name mention) bool {
		return c.symbols[name.symbol] && name.Start < m.End && m.Start < name.End
	})
}

// units returns each unit that the change adds text to, once.
func (c *change) units() []*unit {
	all := slices.Clone(c.users)
	for _, run := range c.runs {
		all = appendNew(all, []*unit{run.unit})
	}
	return all
}

// textIn returns how much text one mutant adds to a unit.
func (c *change) textIn(u *unit) (size int) {
	if !u.isConstant {
		return u.end - u.start
	}
	for _, run := range c.runs {
		if run.unit == u {
			size += run.End - run.Start + run.skipped*len(skippedLine)
		}
	}
	return size
}

// size returns how much text one mutant adds in all.
func (c *change) size() (total int) {
	for _, u := range c.units() {
		total += c.textIn(u)
	}
	return total
}

func (c *change) hasRoom(leftInPackage int) bool {
	return c.size() <= min(maxUsersText, leftInPackage) &&
		!slices.ContainsFunc(c.units(), func(u *unit) bool { return u.copied+c.textIn(u) > maxCopiedText })
}

// changeOf follows a run to all that names it. It returns nil if some of that cannot be copied.
func (x *mentionIndex) changeOf(first *constantRun) *change {
	c := &change{symbols: map[symbol]bool{}, runs: []*constantRun{first}}
	for i := 0; i < len(c.runs); i++ {
		for _, declared := range c.runs[i].declares {
			name := declared.symbol
			if name.name == "_" {
				continue
			}
			if x.isPinned(name) {
				return nil
			}
			c.symbols[name] = true
			c.runs, c.users = appendNew(c.runs, x.inRuns[name]), appendNew(c.users, x.inUnits[name])
		}
	}
	// Another module has a switch of its own, or none.
	if slices.ContainsFunc(c.units(), func(u *unit) bool { return u.file.runtime != first.unit.file.runtime }) {
		return nil
	}
	return c
}

func appendNew[T comparable](list, more []T) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Users gives the file of each declaration that a constant's mutant changes, with the function if it is one.
func (s Switch) Users() iter.Seq2[string, *ast.FuncDecl] {
	return func(yield func(string, *ast.FuncDecl) bool) {
		if s.change == nil {
			return
		}
		for _, u := range s.change.units() {
			if !yield(u.file.source.Path, u.function) {
				return
			}
		}
	}
}

// HasExportedConstants reports whether a mutant is switched that changes a constant which other modules could name.
func (p *Program) HasExportedConstants() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(p.switches)), func(s *Switch) bool {
		return s.Number != 0 && s.changesExport(func(string) bool { return true })
	})
}

// UnswitchExports sends to the plain path the mutants that change an exported constant of these packages.
func (p *Program) UnswitchExports(matches func(importPath string) bool) {
	for _, s := range p.switches {
		if s.changesExport(matches) {
			s.Number = 0
		}
	}
}

func (s *Switch) changesExport(matches func(importPath string) bool) bool {
	if s.change != nil {
		for name := range s.change.symbols {
			if token.IsExported(name.name) && matches(name.importPath) {
				return true
			}
		}
	}
	return false
}

// prefix starts the names of the constants that a mutant declares. They are exported, since another package may need them.
func (s *Switch) prefix() string { return fmt.Sprintf("Mutbox%d_", s.Number) }

// skippedLine moves iota on by one.
const skippedLine = "_ = 0; "

// redeclared returns a run as the mutant has it.
func (s *Switch) redeclared(run *constantRun) string {
	text, done := run.unit.file.source.Text, run.Start
	var out strings.Builder
	out.WriteString("const (" + strings.Repeat(skippedLine, run.skipped))
	pending := run == s.run
	copyUpTo := func(offset int) {
		if m := s.mutant; pending && m.Start <= offset {
			out.WriteString(text[done:m.Start] + m.Replacement)
			done, pending = m.End, false
		}
		out.WriteString(text[done:offset])
		done = offset
	}
	names := slices.SortedFunc(slices.Values(slices.Concat(run.declares, run.mentions)), func(a, b mention) int { return a.Start - b.Start })
	for _, name := range names {
		if s.change.symbols[name.symbol] {
			copyUpTo(name.Start)
			out.WriteString(s.prefix())
		}
	}
	copyUpTo(run.End)
	return out.String() + ")"
}

// user returns the copy of a unit for a mutant of a constant, and the declarations that must come before it. A bare name
// is hidden by a local constant, which leaves it to the compiler to tell a constant from a field of the same name.
func (s *Switch) user(u *unit) (declarations, copied string) {
	text, done, hidden := u.file.source.Text, u.start, map[string]bool{}
	for _, found := range u.mentions {
		switch name := found.symbol.name; {
		case !s.change.symbols[found.symbol]:
		case found.isQualified:
			copied, done = copied+text[done:found.Start]+s.prefix(), found.Start
		case !hidden[name]:
			declarations, hidden[name] = declarations+"const "+name+" = "+s.prefix()+name+"; ", true
		}
	}
	return declarations, copied + text[done:u.end]
}

// constantRuns divides a const declaration.
func (f *File) constantRuns(declaration *ast.GenDecl, mentionsIn func(ast.Node) []mention) (runs []*constantRun) {
	u := &unit{file: f, start: f.offset(declaration.Pos()), end: f.offset(declaration.End()), isConstant: true}
	for line, spec := range declaration.Specs {
		values, ok := spec.(*ast.ValueSpec)
		if !ok {
			continue
		}
		if len(values.Values) > 0 || len(runs) == 0 {
			run := &constantRun{unit: u, Span: mutators.Span{Start: f.offset(values.Pos())}}
			if strings.Contains(f.text(values), "iota") {
				run.skipped = line
			}
			for _, value := range values.Values {
				run.mentions = append(run.mentions, mentionsIn(value)...)
			}
			runs = append(runs, run)
		}
		run := runs[len(runs)-1]
		run.End = f.offset(values.End())
		for _, name := range values.Names {
			run.declares = append(run.declares, f.mention(name, f.importPath))
		}
	}
	return runs
}
