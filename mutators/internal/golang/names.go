package golang

import (
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"mutbox/mutators/internal/syntax"
)

// An object is what the parser ties a name to.
type object = ast.Object //nolint:staticcheck // its successor needs the whole package, and is not linear on hostile text

// builtin stands in the place of a package before a predeclared name.
const builtin = "builtin"

type names struct {
	imports      map[string]string // local name to path
	declarations map[*object]declaration
	// locals are the names declared within each declaration of the file.
	locals map[local]bool
	// needs are sorted by their first use.
	needs []need
}

// A declaration holds what the syntax says of a variable or a constant. Either part may be nil.
type declaration struct{ typ, value ast.Expr }

type local struct {
	within ast.Node
	name   string
}

// A need is a local variable, a label or an import, which the compiler refuses if nothing uses it.
type need struct {
	declared int
	uses     syntax.Span // from the first to the last
}

func (r *reader) learnNames() {
	r.names = names{imports: map[string]string{}, declarations: map[*object]declaration{}, locals: map[local]bool{}}
	for _, spec := range r.root.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		if spec.Name == nil {
			r.imports[packageName(path)] = path
		} else if spec.Name.Name != "_" {
			r.imports[spec.Name.Name] = path
		}
	}
	u := usage{declared: map[*object]int{}, objects: map[*object]syntax.Span{}, qualifiers: map[string]syntax.Span{}}
	for _, top := range r.root.Decls {
		for n := range ast.Preorder(top) {
			r.learnDeclaration(n)
			if name, ok := n.(*ast.Ident); ok {
				r.learnUse(u, name, top)
			}
		}
	}
	r.needs = r.needsOf(u)
}

var packageAffixes = regexp.MustCompile(`^go-|[-.]go$|[./]v\d+$`)

// packageName guesses by convention, since only the package itself tells its name.
func packageName(path string) string {
	path = packageAffixes.ReplaceAllString(path, "")
	return packageAffixes.ReplaceAllString(path[strings.LastIndexByte(path, '/')+1:], "")
}

func (r *reader) learnDeclaration(n ast.Node) {
	declare := func(name ast.Expr, d declaration) {
		if name, ok := name.(*ast.Ident); ok && name.Obj != nil && name.Obj.Decl == n {
			r.declarations[name.Obj] = d
		}
	}
	switch n := n.(type) {
	case *ast.Field:
		for _, name := range n.Names {
			declare(name, declaration{typ: n.Type})
		}
	case *ast.ValueSpec:
		for i, name := range n.Names {
			declare(name, declaration{n.Type, pairedValue(n.Values, i, len(n.Names))})
		}
	case *ast.AssignStmt:
		for i, name := range n.Lhs {
			declare(name, declaration{value: pairedValue(n.Rhs, i, len(n.Lhs))})
		}
	}
}

func pairedValue(values []ast.Expr, i, names int) ast.Expr {
	if len(values) != names {
		return nil
	}
	return values[i]
}

// A usage gathers where names stand.
type usage struct {
	declared   map[*object]int
	objects    map[*object]syntax.Span
	qualifiers map[string]syntax.Span // names before a dot that the file does not declare
}

func (r *reader) learnUse(u usage, name *ast.Ident, top ast.Node) {
	span := r.span(name)
	if name.Obj == nil {
		if selector, ok := r.parents[name].(*ast.SelectorExpr); ok && selector.X == name {
			extend(u.qualifiers, name.Name, span)
		}
		return
	}
	if r.topLevel(name.Name) == name.Obj {
		return
	}
	r.locals[local{top, name.Name}] = true
	_, isParameter := name.Obj.Decl.(*ast.Field)
	if isParameter || name.Obj.Kind != ast.Var && name.Obj.Kind != ast.Lbl {
		return
	}
	if r.isUse(name) {
		extend(u.objects, name.Obj, span)
	} else if _, seen := u.declared[name.Obj]; !seen {
		u.declared[name.Obj] = span.Start
	}
}

func extend[K comparable](spans map[K]syntax.Span, key K, next syntax.Span) {
	if earlier, ok := spans[key]; ok {
		next.Start = earlier.Start
	}
	spans[key] = next
}

// isUse is false where a name is declared or assigned, or may be that of a field.
func (r *reader) isUse(name *ast.Ident) bool {
	switch parent := r.parents[name].(type) {
	case *ast.AssignStmt:
		return name.Pos() > parent.TokPos || parent.Tok != token.ASSIGN && parent.Tok != token.DEFINE
	case *ast.RangeStmt:
		return parent.X == name
	case *ast.ValueSpec:
		return name.Pos() > parent.Names[len(parent.Names)-1].Pos()
	case *ast.LabeledStmt:
		return false
	case *ast.KeyValueExpr:
		literal, ok := r.parents[parent].(*ast.CompositeLit)
		return parent.Value == name || ok && is[*ast.MapType](literal.Type)
	}
	return true
}

func (r *reader) needsOf(u usage) (needs []need) {
	for o, uses := range u.objects {
		needs = append(needs, need{u.declared[o], uses})
	}
	misnamed := false // then any qualifier may be the name of a package
	for name, path := range r.imports {
		_, used := u.qualifiers[name]
		misnamed = misnamed || !used && name != "." && path != "C"
	}
	for name, uses := range u.qualifiers {
		if misnamed || r.imports[name] != "" {
			needs = append(needs, need{uses: uses})
		}
	}
	slices.SortFunc(needs, func(a, b need) int { return a.uses.Start - b.uses.Start })
	return needs
}

// canDrop reports whether all that is declared outside a span keeps a use without it.
func (r *reader) canDrop(span syntax.Span) bool { return r.canKeepOnly(span, syntax.Span{}) }

// canKeepOnly is like canDrop, for a span of which one part stays.
func (r *reader) canKeepOnly(span, kept syntax.Span) bool {
	first := sort.Search(len(r.needs), func(i int) bool { return r.needs[i].uses.Start >= span.Start })
	for _, n := range r.needs[first:] {
		if n.uses.Start >= span.End {
			break
		}
		isKept := kept.Contains(syntax.Between(n.uses.Start, n.uses.Start+1)) || kept.Contains(syntax.Between(n.uses.End-1, n.uses.End))
		if span.Contains(n.uses) && !isKept && (n.declared < span.Start || n.declared >= span.End) {
			return false
		}
	}
	return true
}

// topLevel returns what the file declares under a name outside its functions, or nil.
func (r *reader) topLevel(name string) *object { return r.root.Scope.Lookup(name) }

// mayBeHidden reports whether a name could mean something local at n.
func (r *reader) mayBeHidden(name string, n ast.Node) bool {
	for r.parents[n] != r.root {
		n = r.parents[n]
	}
	return r.locals[local{n, name}]
}

// qualified returns "path/filepath.Join" or "builtin.len" for a name from outside the file, and "" for anything else.
func (r *reader) qualified(e ast.Expr) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if e.Obj == nil {
			return builtin + "." + e.Name
		}
	case *ast.SelectorExpr:
		if path := r.importOf(e.X); path != "" {
			return path + "." + e.Sel.Name
		}
	}
	return ""
}

// importOf returns the path of the package that e names, or "".
func (r *reader) importOf(e ast.Expr) string {
	if name, ok := e.(*ast.Ident); ok && name.Obj == nil {
		return r.imports[name.Name]
	}
	return ""
}

func lastName(e ast.Expr) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}
