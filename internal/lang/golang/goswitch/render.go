package goswitch

import (
	"fmt"
	"go/ast"
	"maps"
	"slices"
	"strings"
)

// alias is the name of the switch's package in an instrumented file.
const alias = "_mutbox"

// A Rendering is an instrumented file.
type Rendering struct {
	file *File
	text strings.Builder
	// mapped keeps every line at its number in the source. Without that, a compiler's error shows whose it is.
	mapped   bool
	deferred bool
	line     int
	owners   []owner
}

// An owner is the mutant, or else the unit, that some lines belong to.
type owner struct {
	first, last int
	unit        *unit
	only        *Switch
}

// Render writes the file with the mutants that are still switched: those that are deferred, or else the others.
func (f *File) Render(mapped, deferred bool) *Rendering {
	r := &Rendering{file: f, mapped: mapped, deferred: deferred, line: 1}
	done := f.offset(f.syntax.Name.End())
	r.write(f.source.Text[:done])
	if len(f.units) > 0 {
		r.write(fmt.Sprintf("; import %s %q", alias, f.runtime))
	}
	for _, u := range f.units {
		r.write(f.source.Text[done:u.start])
		first := r.line
		if u.function != nil {
			r.function(u)
		} else {
			r.value(u)
		}
		r.owners, done = append(r.owners, owner{first: first, last: r.line, unit: u}), u.end
	}
	r.write(f.source.Text[done:])
	return r
}

// Bytes returns the text.
func (r *Rendering) Bytes() []byte { return []byte(r.text.String()) }

// Reject takes out whatever an unmapped line belongs to: one mutant, or a function's, or the whole file's.
func (r *Rendering) Reject(line int) {
	units := r.file.units
	if at := slices.IndexFunc(r.owners, func(o owner) bool { return o.first <= line && line <= o.last }); at >= 0 {
		if only := r.owners[at].only; only != nil {
			only.Number = 0
			return
		}
		units = []*unit{r.owners[at].unit}
	}
	for _, u := range units {
		for _, s := range u.switches {
			s.Number, s.Probe = 0, -1
		}
	}
	r.file.units = slices.DeleteFunc(slices.Clone(r.file.units), func(u *unit) bool { return slices.Contains(units, u) })
}

func (r *Rendering) write(text string) {
	r.text.WriteString(text)
	r.line += strings.Count(text, "\n")
}

// from says that what follows stands at this offset of the source.
func (r *Rendering) from(offset int) {
	if place := r.file.places.Position(r.file.places.Pos(offset)); r.mapped {
		r.write(fmt.Sprintf("/*line :%d:%d*/", place.Line, max(place.Column, 1)))
	}
}

// cases writes a switch with a copy of the unit for each mutant, between before and after.
func (r *Rendering) cases(u *unit, before, after string) {
	text := r.file.source.Text
	copyAs := func(number int, body string) {
		r.write(fmt.Sprintf("case %d: %s", number, before))
		if r.from(u.start); u.function != nil {
			// A defer keeps the copies from being inlined into one function, which would take long to compile.
			body = "{ if " + alias + ".Active == 0 { defer func() {}() }; " + body[len("{"):]
		}
		r.write(body + after)
	}
	r.write("switch " + alias + ".Active {\n")
	for _, s := range u.switches {
		if m, first := s.mutant, r.line; s.Number != 0 && s.Deferred == r.deferred {
			copyAs(s.Number, text[u.start:m.Start]+m.Replacement+text[m.End:u.end])
			r.owners = append(r.owners, owner{first, r.line, u, s})
			r.write("\n")
		}
	}
	if !u.awkward {
		copyAs(Copies, text[u.start:u.end])
	}
	r.write("\n}; ")
}

// probed writes the source from an offset to the unit's end, with its probes.
func (r *Rendering) probed(u *unit, done int) {
	r.from(done)
	for _, offset := range slices.Sorted(maps.Keys(u.probes)) {
		r.write(r.file.source.Text[done:offset] + fmt.Sprintf("%s.Hit(%d); ", alias, u.probes[offset]))
		done = offset
	}
	r.write(r.file.source.Text[done:u.end])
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
	r.write(fmt.Sprintf("{ %s.Hit(%d); ", alias, u.entry))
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
		r.write(fmt.Sprintf("func() %s { %s.Hit(%d); ", r.file.text(u.valueType), alias, u.entry))
		r.cases(u, "return ", "")
		r.write("return ")
		r.probed(u, u.start)
		r.write(" }()")
	} else {
		r.write(fmt.Sprintf("%s.Swap(%d, ", alias, u.entry))
		r.probed(u, u.start)
		r.write(", func() (interface{}, bool) { ")
		r.cases(u, "return ", ", true")
		r.write("return nil, false })")
	}
	r.from(u.end)
}
