package rustswitch

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mutbox/mutators"
)

// crate is the name under which the compiler is given the Runtime.
const crate = "mutbox_switch"

// A Rendering is the text of a program, with the mutants that were still switched when it was made.
type Rendering struct {
	// Files has the instrumented files, and beside each a file of copies for each of its functions. So no line of the source moves.
	Files map[string][]byte

	program  *Program
	deferred bool
	// owners has, for each of Files, the inner owners before the outer ones.
	owners map[string][]owner
}

// An owner is a part of a rendered file: a mutant's copy, or else something of a function, or else of a file.
type owner struct {
	mutators.Span
	file     *file
	function *function
	mutant   *Switch
	// isSource says that it is in the function's own body, where choice is the site of one, or empty.
	isSource bool
	choice   site
	// isSignature says that it is in no body. A copy that a macro must see counts as that too.
	isSignature bool
}

var inLine = regexp.MustCompile(`[^\r\n]`)

// Render writes the program as it stands, without the deferred mutants.
func (p *Program) Render() *Rendering { return p.render(false) }

// RenderDeferred writes it with copies for those alone.
func (p *Program) RenderDeferred() *Rendering { return p.render(true) }

func (p *Program) render(deferred bool) *Rendering {
	r := &Rendering{Files: map[string][]byte{}, program: p, deferred: deferred, owners: map[string][]owner{}}
	for _, file := range p.files {
		functions := file.instrumented()
		if len(functions) == 0 {
			continue
		}
		name, done := file.source.Path, 0
		for _, f := range functions {
			// An inlined function would be compiled with all its copies at each call, and so in each copy of each caller.
			if at := f.inlining; at.End > at.Start {
				r.write(name, file.source.Text[done:at.Start]+inLine.ReplaceAllString(at.In(file.source.Text), " "))
				done = at.End
			}
			r.write(name, file.source.Text[done:f.Start])
			r.owned(name, owner{file: file, function: f, isSignature: true}, func() { r.function(file, f) })
			done = f.End
		}
		r.write(name, file.source.Text[done:])
		r.owners[name] = append(r.owners[name], owner{Span: mutators.Span{End: len(r.Files[name])}, file: file})
	}
	return r
}

func (r *Rendering) write(name, text string) { r.Files[name] = append(r.Files[name], text...) }

// owned gives an owner what a function writes.
func (r *Rendering) owned(name string, o owner, write func()) {
	o.Start = len(r.Files[name])
	write()
	o.End = len(r.Files[name])
	r.owners[name] = append(r.owners[name], o)
}

func (r *Rendering) function(file *file, f *function) {
	name, text := file.source.Path, file.source.Text
	condition, active, wrappers := fmt.Sprintf("%s::enter(%d)", crate, f.entry), crate+"::active()", f.wrappers(text)
	// A const fn cannot call the switch. It gets copies that never run, for the compiler to check.
	if f.isConst() && !r.program.constsChecked {
		condition, active, wrappers = "false", "0", nil
	}
	signature := text[f.Start:f.start]
	if f.isConst() && r.program.constsChecked {
		signature = text[f.Start:f.constness.Start] + strings.Repeat(" ", len("const")) + text[f.constness.End:f.start]
	}
	r.write(name, signature+" if "+condition+" { ")
	switch {
	case !f.canBeCopied:
	case f.underMacro:
		r.copies(name, active, file, f)
	default:
		beside := fmt.Sprintf("%s%s%d", name, copiesMark, f.entry)
		r.owned(beside, owner{file: file, function: f}, func() { r.copies(beside, active, file, f) })
		r.write(name, "include!("+strconv.Quote(path.Base(beside))+");")
	}
	r.write(name, " };")
	own := owner{file: file, function: f, isSource: true}
	r.owned(name, own, func() { r.wrapped(own, site{Start: f.start, End: f.end}, wrappers) })
	r.write(name, text[f.end:f.End])
}

func (r *Rendering) copies(name, active string, file *file, f *function) {
	text, taken := file.source.Text, ""
	for _, parameter := range f.parameters {
		taken += "let _ = &" + parameter + "; "
	}
	arm := func(number int, body string) {
		if body = "{" + body + "}"; f.usesClosures() {
			// The closure takes each parameter whole, and not just the fields that it uses, and so drops them as the function would.
			body = fmt.Sprintf("%s::call(move || -> %s { %sreturn %s })", crate, f.returns, taken, body)
		}
		r.write(name, fmt.Sprintf("%d => return %s,\n", number, body))
	}
	r.write(name, "match "+active+" {\n")
	arm(Copies, text[f.start:f.end])
	for _, s := range f.switches {
		if m := s.mutant; s.Number != 0 && !s.isChoice && s.Deferred == r.deferred {
			r.owned(name, owner{file: file, function: f, mutant: s}, func() { arm(s.Number, text[f.start:m.Start]+m.Replacement+text[m.End:f.end]) })
		}
	}
	r.write(name, "_ => {} }")
}

// A wrapper is the text that a probe or a choice puts around a site.
type wrapper struct {
	site
	before, after string
	isChoice      bool
}

// wrappers returns those of a body in their order, the outer before the inner.
func (f *function) wrappers(text string) (all []wrapper) {
	for at, probe := range f.probes {
		hit := wrapper{site: at, before: fmt.Sprintf(" %s::hit(%d); ", crate, probe)}
		if at.End > at.Start {
			hit.before, hit.after = "{"+hit.before, " }"
		}
		all = append(all, hit)
	}
	arms := map[site]string{}
	for _, s := range f.switches {
		if m := s.mutant; s.Number != 0 && s.isChoice {
			arms[s.choice] += fmt.Sprintf("%d => %s, ", s.Number, text[s.choice.Start:m.Start]+m.Replacement+text[m.End:s.choice.End])
		}
	}
	for at, mutants := range arms {
		all = append(all, wrapper{at, "(match " + crate + "::active() { " + mutants + "_ => ", " })", true})
	}
	slices.SortFunc(all, func(a, b wrapper) int {
		// A probe before a statement comes first, and one around an arm comes before a choice of the same site.
		return cmp.Or(a.Start-b.Start, min(a.End-a.Start, 1)-min(b.End-b.Start, 1), b.End-a.End, cmp.Compare(b.before, a.before))
	})
	return all
}

// wrapped writes a part of the source with the wrappers that start in it, and returns the others.
func (r *Rendering) wrapped(own owner, part site, wrappers []wrapper) []wrapper {
	name, text, done := own.file.source.Path, own.file.source.Text, part.Start
	for len(wrappers) > 0 && wrappers[0].Start < part.End {
		w := wrappers[0]
		r.write(name, text[done:w.Start])
		write := func() {
			r.write(name, w.before)
			wrappers = r.wrapped(own, w.site, wrappers[1:])
			r.write(name, w.after)
		}
		if inner := own; w.isChoice {
			inner.choice = w.site
			r.owned(name, inner, write)
		} else {
			write()
		}
		done = w.End
	}
	r.write(name, text[done:part.End])
	return wrappers
}

// copiesMark stands between the name of a source file and the number of a function, in the name of a file of copies.
const copiesMark = ".mutbox-"

// HoldsCopies reports whether a path is that of a file of copies.
func HoldsCopies(name string) bool { return strings.Contains(path.Base(name), copiesMark) }
