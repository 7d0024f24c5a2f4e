package golang

import (
	"go/ast"
	"go/token"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

// A reader holds what is known of one file as a whole.
type reader struct {
	g.Collector
	*file
	names
	typing
	constants
	// terminating holds the statements at which a function with results ends.
	terminating map[ast.Node]bool
	platform    *g.Platform
}

func read(text string, build g.Build) (*syntax.Tree, g.Reader, error) {
	f, tree, err := parse(text)
	if err != nil {
		return nil, nil, err
	}
	r := &reader{file: f, terminating: map[ast.Node]bool{}, platform: g.NewPlatform(build, asksForSystem)}
	r.learnNames()
	r.learnMembers()
	r.learnConstants()
	for n := range ast.Preorder(f.root) {
		if signature, body := functionOf(n); body != nil && signature.Results.NumFields() > 0 {
			r.markTerminating(body)
		}
	}
	return tree, r, nil
}

// Defines implements grammar.Reader. A method is named after its receiver's type.
func (r *reader) Defines(n *syntax.Node) (g.Definition, bool) {
	d := g.Definition{IsFunction: true, Keyword: n.Start}
	switch original := r.originals[n].(type) {
	case *ast.FuncDecl:
		if d.Name = original.Name.Name; original.Recv.NumFields() > 0 {
			d.Name = lastName(baseType(original.Recv.List[0].Type)) + "." + d.Name
		}
	case *ast.FuncLit:
		spec, ok := r.parents[original].(*ast.ValueSpec)
		if !ok || len(spec.Names) != 1 || r.isLocal(spec) {
			return d, false
		}
		d.Name = spec.Names[0].Name
	default:
		return d, false
	}
	d.Body = n.LastChild()
	return d, true
}

// Sites implements grammar.Reader.
func (r *reader) Sites(copied *syntax.Node) []g.Site {
	switch n := r.originals[copied].(type) {
	case *ast.BinaryExpr:
		r.binary(n)
		r.clauses(n)
	case *ast.UnaryExpr:
		r.prefix(n)
	case *ast.Ident:
		r.boolean(n)
	case *ast.BasicLit:
		r.literal(n)
	case *ast.CompositeLit:
		r.collection(n)
	case *ast.SliceExpr:
		r.sliceBounds(n)
	case *ast.CallExpr:
		r.callee(n)
		r.arguments(n)
		r.wrapper(n)
	case *ast.ValueSpec:
		r.initialValues(n)
	case ast.Stmt:
		r.statement(n)
	}
	r.findNoise(copied)
	r.locks(statementsOf(r.originals[copied]))
	return r.Take()
}

// removable adds a site whose removal puts text in the place of a span, if the rest then still compiles.
func (r *reader) removable(role g.Role, n ast.Node, span syntax.Span, text string) {
	if r.canDrop(span) {
		r.Add(g.Site{Role: role, Span: r.span(n), Removal: g.Edit{Span: span, Text: text}})
	}
}

// nullable adds a site for a value that a zero value may replace. It takes "" for one that is not known.
func (r *reader) nullable(role g.Role, value ast.Expr, zero string) {
	if zero != "" && !r.isZero(value, zero) && r.canDrop(r.span(value)) {
		r.Add(g.Site{Role: role, Span: r.span(value), Spell: spelled(role, zero)})
	}
}

// spelled gives the text of the token that a role's operator puts in.
func spelled(role g.Role, text string) map[g.Token]string {
	if role == g.Predicate {
		return map[g.Token]string{g.True: text}
	}
	return map[g.Token]string{g.Null: text}
}

// fusing are the pairs of characters that would be read as one token.
var fusing = set("++ -- <- && &^ /* //")

// Allows implements grammar.Reader.
func (r *reader) Allows(n *syntax.Node, e g.Edit) bool {
	if e.Text == "" {
		return true
	}
	before, after := r.text[e.Start-1:e.Start], r.text[e.End:min(e.End+1, len(r.text))]
	if fusing[before+e.Text[:1]] || fusing[e.Text[len(e.Text)-1:]+after] {
		return false
	}
	switch original := r.originals[n].(type) {
	case *ast.BasicLit, *ast.Ident:
		return r.allowsConstant(original.(ast.Expr), e.Text)
	}
	return true
}

// functionOf returns the parts of a declared function or a literal one, and nil for any other node.
func functionOf(n ast.Node) (*ast.FuncType, *ast.BlockStmt) {
	switch n := n.(type) {
	case *ast.FuncDecl:
		return n.Type, n.Body
	case *ast.FuncLit:
		return n.Type, n.Body
	}
	return nil, nil
}

// functionAround returns the innermost function that holds n, or nil.
func (r *reader) functionAround(n ast.Node) ast.Node {
	for n != nil && !is[*ast.FuncDecl](n) && !is[*ast.FuncLit](n) {
		n = r.parents[n]
	}
	return n
}

func (r *reader) isLocal(n ast.Node) bool { return r.functionAround(n) != nil }

func (r *reader) isConstant(spec *ast.ValueSpec) bool {
	return r.parents[spec].(*ast.GenDecl).Tok == token.CONST
}
