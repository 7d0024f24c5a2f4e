// Package rustswitch writes all mutants of a Rust file into it, each behind a switch.
//
// A mutant is a copy of its function's whole body, as plain text, in an arm of a match at the top of that function. It has
// the function's own parameters, generics and lifetimes, and shares no local variable with another copy. So the compiler
// checks what it would check of the mutated file, and no type need be known here. Large functions have choices too (choices.go).
package rustswitch

import (
	_ "embed"
	"slices"
	"sort"

	"mutbox/internal/model"
	"mutbox/mutators"
)

// Runtime is the source of the crate that instrumented files call.
//
//go:embed runtime/switch.rs
var Runtime []byte

// Copies is the mutant number that runs every function's unchanged copy.
const Copies = 1

// A Switch says how to turn one mutant on, and where it runs.
type Switch struct {
	// Number is 0 for a mutant that cannot be switched.
	Number int
	// Probe runs whenever the mutant would, and Entry whenever its function does. Both are -1 if that is unknown.
	Probe, Entry model.Probe
	// Rejection is the compiler's error, for a mutant that is certain not to compile.
	Rejection string
	// Deferred says that its kill is likely to be kept, so that only a second build has its copy.
	Deferred bool

	mutant mutators.Mutant
	// isChoice says that it has no copy, and is a choice at this site.
	isChoice bool
	choice   site
}

// A Program is the instrumented files of one suite.
type Program struct {
	Habits
	// Sources names all files in scope.
	Sources []string

	files    []*file
	switches map[string]*Switch
	probes   model.Probe
	// constsChecked says that the copies of each const fn have compiled as such, so that it may now lose that keyword.
	constsChecked bool
	// atCompileTime has the probes that a build has hit.
	atCompileTime []model.Probe
}

type file struct {
	source    *mutators.Source
	functions []*function
}

// NewProgram has no files yet.
func NewProgram() *Program { return &Program{switches: map[string]*Switch{}} }

// Switch returns a mutant's switch.
func (p *Program) Switch(id string) Switch {
	if found := p.switches[id]; found != nil {
		return *found
	}
	return Switch{Probe: -1, Entry: -1}
}

// Add takes a file with its mutants. Those outside functions get no switch.
func (p *Program) Add(source *mutators.Source, mutants []mutators.Mutant) {
	p.Sources = append(p.Sources, source.Path)
	outline := source.Outline()
	if outline == nil {
		return
	}
	functions := findFunctions(outline.Root)
	for _, m := range mutants {
		at := sort.Search(len(functions), func(i int) bool { return functions[i].end > m.End })
		if m.Ignored != "" || at == len(functions) || functions[at].start > m.Start {
			continue
		}
		f := functions[at]
		if len(f.switches) == 0 {
			f.entry = p.newProbe()
		}
		s := &Switch{Number: Copies + 1 + len(p.switches), Probe: f.entry, Entry: f.entry, mutant: m}
		if site, found := probeSite(source.Text, f.body, m); found {
			if _, probed := f.probes[site]; !probed {
				f.probes[site] = p.newProbe()
			}
			s.Probe = f.probes[site]
		}
		p.switches[m.ID], f.switches = s, append(f.switches, s)
	}
	for _, f := range functions {
		if f.takesChoices() {
			for _, s := range f.switches {
				s.choice, s.isChoice = choiceSite(f.body, s.mutant)
			}
		}
		f.limitCopies()
		f.body = nil // so that the syntax tree can be freed
	}
	p.files = append(p.files, &file{source, slices.DeleteFunc(functions, func(f *function) bool { return len(f.switches) == 0 })})
}

func (p *Program) newProbe() model.Probe {
	p.probes++
	return p.probes - 1
}

// Settle takes what an earlier run has shown, before the first build. Compiling the copies takes most of a build's time,
// and each round of rejections takes a further one. A choice stays, since only a build shows whether it must become a copy.
func (p *Program) Settle(statuses map[string]model.VerdictStatus) {
	for id, status := range statuses {
		if s := p.switches[id]; s != nil && status == model.CompileError {
			s.Number = 0
		} else if s != nil {
			s.Deferred = status.Detected() && !s.isChoice
		}
	}
}

// Unswitch sends the mutants of the functions that start at these probes to the plain path.
func (p *Program) Unswitch(probes []model.Probe) {
	for _, s := range p.enteredAt(probes) {
		s.Number = 0
	}
}

// RunAtCompileTime does the same for functions that the build has called. Any test may see their results without reaching them.
func (p *Program) RunAtCompileTime(probes []model.Probe) {
	for _, s := range p.enteredAt(probes) {
		s.Number, s.Probe = 0, -1
	}
	p.atCompileTime = append(p.atCompileTime, probes...)
}

// Entries returns the probe of each function that shows all of its calls, by its file and by where its body starts.
func (p *Program) Entries() map[string]map[int]model.Probe {
	entries := map[string]map[int]model.Probe{}
	for _, file := range p.files {
		entries[file.source.Path] = map[int]model.Probe{}
		for _, f := range file.instrumented() {
			if !f.isConst() && !f.underMacro && !slices.Contains(p.atCompileTime, f.entry) {
				entries[file.source.Path][f.bodyStart] = f.entry
			}
		}
	}
	return entries
}

func (p *Program) enteredAt(probes []model.Probe) (all []*Switch) {
	probes = slices.Sorted(slices.Values(probes))
	for _, s := range p.switches {
		if _, found := slices.BinarySearch(probes, s.Entry); found {
			all = append(all, s)
		}
	}
	return all
}

// functions returns those that are instrumented.
func (p *Program) functions() (all []*function) {
	for _, file := range p.files {
		all = append(all, file.instrumented()...)
	}
	return all
}

func (f *file) instrumented() []*function {
	return slices.DeleteFunc(slices.Clone(f.functions), func(f *function) bool { return f.restored })
}
