package golang

import (
	"go/ast"
	"go/token"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

func bindingOf(e ast.Expr) g.Binding {
	switch e := e.(type) {
	case *ast.BinaryExpr:
		return g.Binding(e.Op.Precedence())
	case *ast.UnaryExpr, *ast.StarExpr:
		return token.UnaryPrec
	}
	return g.Tightest
}

func (r *reader) slotOf(e ast.Expr) g.Binding {
	switch parent := r.parents[e].(type) {
	case *ast.BinaryExpr:
		if e == parent.Y {
			return bindingOf(parent) + 1
		}
		return bindingOf(parent)
	case *ast.UnaryExpr, *ast.StarExpr:
		return token.UnaryPrec
	}
	return token.LowestPrec // what else binds tightly can hold an operation only in parentheses
}

func (r *reader) operand(e ast.Expr) g.Operand {
	return g.Operand{Span: r.span(e), Binding: bindingOf(e), Slot: r.slotOf(e)}
}

func (r *reader) binary(n *ast.BinaryExpr) {
	if n.Op == token.ADD && (r.joined[n] || r.isString(n)) {
		r.join(n.X)
		r.join(n.Y)
		return
	}
	s := g.Site{
		Role: g.Binary, Span: r.tokenAt(n.OpPos, n.Op), Token: binaryTokens[n.Op.String()], Slot: r.slotOf(n),
		Operands: []g.Operand{r.operand(n.X), r.operand(n.Y)},
	}
	if strings.IndexByte("+-*/&^", r.text[s.End]) >= 0 { // `a+-b` must not become `a--b`
		s.Spell = g.Padded(spell)
	}
	if !r.wouldDivideByZero(n) {
		r.Add(s)
	}
}

// wouldDivideByZero finds `a * 0`, and the `2 * kilo` or `1 << 8` of a divisor, whose swap gives 0.
func (r *reader) wouldDivideByZero(n *ast.BinaryExpr) bool {
	if n.Op == token.MUL && isZeroLiteral(r.textOf(r.definition(n.Y))) {
		return true
	}
	return (n.Op == token.MUL || n.Op == token.SHL) && r.nonZero[n] &&
		is[*ast.BasicLit](r.definition(n.X)) && is[*ast.BasicLit](r.definition(n.Y))
}

// join notes that a value is a string. The walker comes to it afterwards.
func (r *reader) join(e ast.Expr) { r.joined[ast.Unparen(e)] = true }

func (r *reader) prefix(n *ast.UnaryExpr) {
	if meaning, ok := prefixTokens[n.Op.String()]; ok && (n.Op == token.XOR || !isZeroLiteral(r.textOf(n.X))) {
		r.Add(g.Site{
			Role: g.Prefix, Span: r.tokenAt(n.OpPos, n.Op), Token: meaning, Slot: r.slotOf(n), Operands: []g.Operand{r.operand(n.X)},
		})
	}
}

func (r *reader) compound(n *ast.AssignStmt) {
	s := g.Site{Role: g.Compound, Span: r.tokenAt(n.TokPos, n.Tok), Token: compoundToken(n), Spell: map[g.Token]string{}}
	target, value := n.Lhs[0], ast.Unparen(n.Rhs[0])
	if r.isString(target) || r.isString(value) {
		s.Spell[g.Subtract] = ""
		r.join(value)
	}
	if isZeroLiteral(r.textOf(value)) {
		s.Spell[g.Divide] = ""
	}
	countsBits := s.Token == g.ShiftLeft || s.Token == g.ShiftRight // and so may have another type
	if countsBits && !is[*ast.BasicLit](value) || is[*ast.Ident](target) && !r.canDrop(r.span(target)) {
		s.Spell[g.Assign] = ""
	}
	r.Add(s)
}

func (r *reader) isBoolean(e ast.Expr) bool { return r.truthOf(e) != g.Other }

func (r *reader) truthOf(e ast.Expr) g.Token {
	if name, ok := ast.Unparen(e).(*ast.Ident); ok && name.Obj == nil {
		return constantTokens[name.Name]
	}
	return g.Other
}

func (r *reader) boolean(n *ast.Ident) {
	if r.isBoolean(n) && !is[*ast.SelectorExpr](r.parents[n]) {
		r.Add(g.Site{Role: g.Boolean, Span: r.span(n), Token: r.truthOf(n)})
	}
}

// collection leaves out `[...]T{a}`, whose items make its type.
func (r *reader) collection(n *ast.CompositeLit) {
	if array, ok := n.Type.(*ast.ArrayType); len(n.Elts) > 0 && (!ok || !is[*ast.Ellipsis](array.Len)) {
		r.removable(g.Collection, n, syntax.Between(r.offset(n.Lbrace), r.offset(n.End())), "{}")
	}
}

// sliceBounds leaves alone a bound that says what leaving it out would.
func (r *reader) sliceBounds(n *ast.SliceExpr) {
	if n.Low != nil && r.textOf(n.Low) != "0" {
		r.removable(g.SliceBound, n.Low, r.span(n.Low), "")
	}
	switch {
	case n.Max != nil && n.High != nil:
		r.removable(g.SliceBound, n.Max, syntax.Between(r.offset(n.High.End()), r.offset(n.Max.End())), "")
	case n.High != nil && r.textOf(n.High) != "len("+r.textOf(n.X)+")":
		r.removable(g.SliceBound, n.High, r.span(n.High), "")
	}
}
