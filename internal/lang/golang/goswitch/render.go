package goswitch

import (
	"fmt"
	"go/ast"
	"iter"
	"maps"
	"slices"
	"strings"

	"mutbox/mutators"
)

// alias is the name of the switch's package in an instrumented file.
const alias = "_mutbox"

// A Purpose is what a file is written for.
type Purpose int

// The purposes.
const (
	// ToRun keeps every line at its number in the source.
	ToRun Purpose = iota
	// ToBlame has the same code, but a compiler's error shows whose it is.
	ToBlame
	// ToCheck also shows that. It has each mutant's whole function in dead code, which the compiler checks and then drops.
	ToCheck
)

// A Rendering is an instrumented file.
type Rendering struct {
	file     *File
	text     strings.Builder
	purpose  Purpose
	deferred bool
	line     int
	owners   []owner
}

// An owner is the mutant, or else the unit, that some lines belong to.
type owner struct {
	first, last int
	unit        *unit
	only        *Switch
	// copyLine is the line on which a mutant's copy starts, and offset is where that is in the source.
	copyLine, offset int
}

// Render writes the file with the mutants that are still switched: those that are deferred, or else the others.
func (f *File) Render(purpose Purpose, deferred bool) *Rendering {
	r := &Rendering{file: f, purpose: purpose, deferred: deferred, line: 1}
	done := f.offset(f.syntax.Name.End())
	r.write(f.source.Text[:done])
	if len(f.units) > 0 {
		r.write(fmt.Sprintf("; import %s %q", alias, f.runtime))
	}
	for _, u := range f.units {
		r.write(f.source.Text[done:u.start])
		first := r.line
		switch {
		case u.function != nil:
			r.function(u)
		case u.isConstant:
			r.constants(u)
		default:
			r.value(u)
		}
		r.owners, done = append(r.owners, owner{first: first, last: r.line, unit: u}), u.end
	}
	r.write(f.source.Text[done:])
	return r
}

// Bytes returns the text.
func (r *Rendering) Bytes() []byte { return []byte(r.text.String()) }

func (r *Rendering) write(text string) {
	r.text.WriteString(text)
	r.line += strings.Count(text, "\n")
}

// from says that what follows stands at this offset of the source.
func (r *Rendering) from(offset int) {
	if place := r.file.places.Position(r.file.places.Pos(offset)); r.purpose == ToRun {
		r.write(fmt.Sprintf("/*line :%d:%d*/", place.Line, max(place.Column, 1)))
	}
}

// cases writes a switch with a copy of the unit for each mutant, between before and after.
func (r *Rendering) cases(u *unit, before, after string) {
	text := r.file.source.Text
	copyAs := func(label, body string) (copyLine int) {
		r.write("case " + label + before)
		if r.from(u.start); u.function != nil {
			// A defer keeps the copies from being inlined into one function, which would take long to compile.
			body = "{ if " + alias + ".Active == 0 { defer func() {}() }; " + body[len("{"):]
		}
		copyLine = r.line
		r.write(body + after)
		return copyLine
	}
	r.write(fmt.Sprintf("if %t { switch %s.Active {\n", r.purpose != ToCheck, alias))
	for s := range r.switchesOf(u) {
		if r.isInPlace(s) {
			continue
		}
		o := owner{first: r.line, unit: u, only: s, offset: u.start}
		if m := s.mutant; s.IsOfAConstant() {
			declarations, body := s.user(u)
			o.copyLine = copyAs(fmt.Sprintf("%d: %s", s.Number, declarations), body)
		} else {
			o.copyLine = copyAs(fmt.Sprintf("%d: ", s.Number), text[u.start:m.Start]+m.Replacement+text[m.End:u.end])
		}
		r.endLineOf(o)
	}
	switch needsCopy := func(s *Switch) bool { return s.Number != 0 && !s.isInPlace() }; {
	case u.awkward, r.purpose == ToCheck && !slices.ContainsFunc(u.switches, (*Switch).needsCheck), r.purpose != ToCheck && !slices.ContainsFunc(u.switches, needsCopy):
	case u.probes == nil:
		copyAs(fmt.Sprintf("%d: ", AllCopies), text[u.start:u.end])
	default:
		copyAs(fmt.Sprintf("%d, %d: ", Copies, AllCopies), text[u.start:u.end])
	}
	r.write("\n}}; ")
}

func (r *Rendering) isInPlace(s *Switch) bool { return r.purpose != ToCheck && s.isInPlace() }

// switchesOf gives the mutants for which a unit has a copy in this build.
func (r *Rendering) switchesOf(u *unit) iter.Seq[*Switch] {
	return func(yield func(*Switch) bool) {
		for _, s := range u.switches {
			if s.Number != 0 && s.Deferred == r.deferred && (r.purpose != ToCheck || s.needsCheck()) && !yield(s) {
				return
			}
		}
	}
}

// endLineOf ends a mutant's copy, which shares no line with any other code.
func (r *Rendering) endLineOf(o owner) {
	o.last = r.line
	r.owners = append(r.owners, o)
	r.write("\n")
}

// hit returns the statement that notes a unit's start.
func (u *unit) hit() string {
	if u.probes == nil {
		return ""
	}
	return fmt.Sprintf("%s.Hit(%d); ", alias, u.entry)
}

// constants writes a const declaration, and after it those of the mutants. Its probe runs as the package loads.
func (r *Rendering) constants(u *unit) {
	r.write(r.file.source.Text[u.start:u.end] + "; var _ = func() int { " + u.hit() + "return " + alias + ".Active }()\n")
	for s := range r.switchesOf(u) {
		for _, run := range s.change.runs {
			if run.unit == u {
				o := owner{first: r.line, copyLine: r.line, unit: u, only: s, offset: run.Start}
				r.write(s.redeclared(run))
				r.endLineOf(o)
			}
		}
	}
	// The source may go on with a semicolon.
	r.write("const ()")
	r.from(u.end)
}

// probed writes the source from an offset to the unit's end, with its probes and the copies of its statements.
func (r *Rendering) probed(u *unit, start int) {
	inPlace := map[int][]*Switch{}
	for s := range r.switchesOf(u) {
		if r.isInPlace(s) {
			inPlace[s.statement.Start] = append(inPlace[s.statement.Start], s)
		}
	}
	offsets := slices.AppendSeq(slices.Collect(maps.Keys(u.probes)), maps.Keys(inPlace))
	slices.Sort(offsets)
	r.statements(u, mutators.Span{Start: start, End: u.end}, slices.Compact(offsets), inPlace)
}

// statements writes a part of a unit. It takes the offsets at which something is added, and returns those past that part.
func (r *Rendering) statements(u *unit, part mutators.Span, offsets []int, inPlace map[int][]*Switch) []int {
	text, done := r.file.source.Text, part.Start
	r.from(done)
	for len(offsets) > 0 && offsets[0] < part.End {
		at := offsets[0]
		r.write(text[done:at])
		if probe, has := u.probes[at]; has {
			r.write(fmt.Sprintf("%s.Hit(%d); ", alias, probe))
		}
		if done, offsets = at, offsets[1:]; len(inPlace[at]) == 0 {
			continue
		}
		// A switch statement would catch a break.
		for _, s := range inPlace[at] {
			r.write(fmt.Sprintf("if %s.Active == %d { ", alias, s.Number))
			r.from(at)
			r.write(text[at:s.mutant.Start] + s.mutant.Replacement + text[s.mutant.End:s.statement.End] + "\n} else ")
		}
		r.write("{ ")
		statement := inPlace[at][0].statement
		offsets, done = r.statements(u, statement, offsets, inPlace), statement.End
		r.write(" }")
	}
	r.write(text[done:part.End])
	return offsets
}

// function makes each copy a literal with the same parameters and results, so that all scopes are as they were.
func (r *Rendering) function(u *unit) {
	var parameters, arguments []string
	for _, list := range []*ast.FieldList{u.function.Recv, u.function.Type.Params} {
		for _, field := range fieldsOf(list) {
			for _, name := range field.Names {
				if name.Name == "_" {
					continue
				}
				parameters, arguments = append(parameters, name.Name+" "+r.file.text(field.Type)), append(arguments, name.Name)
				if _, variadic := field.Type.(*ast.Ellipsis); variadic {
					arguments[len(arguments)-1] += "..."
				}
			}
		}
	}
	signature, call := "func("+strings.Join(parameters, ", ")+") ", "("+strings.Join(arguments, ", ")+")"
	if results := u.function.Type.Results; results.NumFields() > 0 {
		signature = "return " + signature + r.file.text(results) + " "
	} else {
		call += "; return"
	}
	// A parameter may have the name of a type or a package in the signature, as in url *url.URL.
	if shadowsItsTypes(u.function) {
		signature, call = strings.Replace(signature, strings.Join(parameters, ", "), "", 1), strings.Replace(call, strings.Join(arguments, ", "), "", 1)
	}
	r.write("{ " + u.hit())
	r.cases(u, signature, call)
	r.probed(u, u.start+len("{"))
}

func fieldsOf(list *ast.FieldList) []*ast.Field {
	if list == nil {
		return nil
	}
	return list.List
}

// shadowsItsTypes reports whether a parameter's type cannot be written in the body. Its copies then use the parameters
// where they are.
func shadowsItsTypes(function *ast.FuncDecl) (shadows bool) {
	fields := slices.Concat(fieldsOf(function.Recv), fieldsOf(function.Type.Params))
	names := map[string]bool{}
	for _, field := range slices.Concat(fields, fieldsOf(function.Type.Results)) {
		for _, name := range field.Names {
			names[name.Name] = true
		}
	}
	for _, field := range fields {
		ast.Inspect(field.Type, func(node ast.Node) bool {
			name, isName := node.(*ast.Ident)
			shadows = shadows || isName && names[name.Name]
			return true
		})
	}
	return shadows
}

func (r *Rendering) value(u *unit) {
	if u.valueType != nil {
		r.write("func() " + r.file.text(u.valueType) + " { " + u.hit())
		r.cases(u, "return ", "")
		r.write("return ")
		r.probed(u, u.start)
		r.write(" }()")
	} else {
		r.write(alias + ".Swap(")
		r.probed(u, u.start)
		r.write(", func() (interface{}, bool) { " + u.hit())
		r.cases(u, "return ", ", true")
		r.write("return nil, false })")
	}
	r.from(u.end)
}
