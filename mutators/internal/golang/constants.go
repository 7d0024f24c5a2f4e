package golang

import (
	"go/ast"
	"go/constant"
	"go/token"
	"strconv"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

// maxDigits keeps arithmetic on literals quick.
const maxDigits = 1000

// constants holds what the compiler demands of literals, wherever the constants that name them are used.
type constants struct {
	// rivals are the sets of values, the cases of a switch or the keys of a literal, in which a literal must stay unique.
	rivals  map[ast.Expr][]map[string]bool
	nonZero map[ast.Expr]bool
	// unsigned are the lengths, indices, masks and counts of bits.
	unsigned map[ast.Expr]bool
}

func (r *reader) literal(n *ast.BasicLit) {
	span := r.span(n)
	if n.Kind == token.STRING {
		quote := n.Value[:1]
		r.Add(g.Site{Role: g.String, Span: span, Literal: g.NewLiteral(quote, quote, syntax.Between(span.Start+1, span.End-1))})
		r.pattern(n)
	} else if numeral := numeralOf(n.Value); numeral != nil {
		s := g.Site{Role: g.Number, Span: span, Slot: r.slotOf(n), Numeral: numeral}
		if sign, ok := r.parents[n].(*ast.UnaryExpr); ok && sign.Op == token.SUB {
			s.Token = g.Minus
		} else if before := r.text[span.Start-1]; before == '-' || before == '<' {
			s.Slot = g.Tightest
		}
		r.Add(s)
	}
}

// numeralOf returns nil for any text but a number.
func numeralOf(text string) *g.Numeral {
	if text == "" || len(text) > maxDigits || !strings.ContainsRune("0123456789.", rune(text[0])) {
		return nil
	}
	digits, imaginary := strings.CutSuffix(text, "i")
	return g.Notation{LegacyOctal: !imaginary}.Parse(text, digits)
}

func isZeroLiteral(text string) bool { return numeralOf(text).IsZero() }

// valueOf returns one spelling for all literals of one value.
func valueOf(text string) string {
	if n := numeralOf(text); n != nil && n.Integer != nil {
		return n.Integer.String() + n.Suffix
	}
	if strings.HasPrefix(text, "'") {
		return constant.MakeFromLiteral(text, token.CHAR, 0).ExactString()
	}
	if value, err := strconv.Unquote(text); err == nil {
		return strconv.Quote(value)
	}
	return text
}

func (r *reader) learnConstants() {
	r.constants = constants{rivals: map[ast.Expr][]map[string]bool{}, nonZero: map[ast.Expr]bool{}, unsigned: map[ast.Expr]bool{}}
	for n := range ast.Preorder(r.root) {
		switch n := n.(type) {
		case *ast.BinaryExpr:
			r.learnOperand(binaryTokens[n.Op.String()], n.Y)
		case *ast.AssignStmt:
			r.learnOperand(compoundToken(n), n.Rhs[0])
		case *ast.ArrayType:
			r.unsigned[r.definition(n.Len)] = true
			r.forbidZero(n.Len)
		case *ast.IndexExpr:
			r.unsigned[r.definition(n.Index)] = true
		case *ast.SliceExpr:
			r.learnBounds(n.Low, n.High, n.Max)
		case *ast.CallExpr:
			if r.qualified(n.Fun) == "builtin.make" && len(n.Args) > 1 {
				r.learnBounds(n.Args[1:]...)
			}
		case *ast.SwitchStmt:
			var cases []ast.Expr
			for _, arm := range n.Body.List {
				cases = append(cases, arm.(*ast.CaseClause).List...)
			}
			r.learnRivals(cases)
		case *ast.CompositeLit:
			var keys []ast.Expr
			for _, item := range n.Elts {
				if pair, ok := item.(*ast.KeyValueExpr); ok {
					keys = append(keys, pair.Key)
				}
			}
			r.learnRivals(keys)
		}
	}
}

// definition returns the value that a constant of this file is given, and any other expression as it is.
func (r *reader) definition(e ast.Expr) ast.Expr {
	if name, ok := ast.Unparen(e).(*ast.Ident); ok && name.Obj != nil && name.Obj.Kind == ast.Con {
		if value := r.declarations[name.Obj].value; value != nil {
			e = value
		}
	}
	return ast.Unparen(e)
}

func (r *reader) learnOperand(operator g.Token, right ast.Expr) {
	switch operator {
	case g.Divide, g.Remainder:
		r.forbidZero(right)
	case g.ShiftLeft, g.ShiftRight, g.BitAnd, g.BitOr, g.BitXor:
		r.unsigned[r.definition(right)] = true
	}
}

// forbidZero marks the factors of a divisor or of an array's length.
func (r *reader) forbidZero(e ast.Expr) {
	if e = r.definition(e); e == nil || r.nonZero[e] {
		return
	}
	r.nonZero[e] = true
	switch e := e.(type) {
	case *ast.BinaryExpr:
		if e.Op == token.MUL || e.Op == token.SHL {
			r.forbidZero(e.X)
		}
		if e.Op == token.MUL {
			r.forbidZero(e.Y)
		}
	case *ast.UnaryExpr:
		r.forbidZero(e.X)
	case *ast.CallExpr:
		if len(e.Args) == 1 && r.plainZero(e.Fun) == "0" {
			r.forbidZero(e.Args[0])
		}
	}
}

// learnBounds takes values that must not descend.
func (r *reader) learnBounds(bounds ...ast.Expr) {
	positive := false
	for _, bound := range bounds {
		if literal, ok := r.definition(bound).(*ast.BasicLit); ok {
			r.unsigned[literal] = true
			r.nonZero[literal] = r.nonZero[literal] || positive
			positive = positive || !isZeroLiteral(literal.Value)
		}
	}
}

func (r *reader) learnRivals(list []ast.Expr) {
	values := map[string]bool{}
	for _, e := range list {
		e = r.definition(e)
		if literal, ok := e.(*ast.BasicLit); ok && len(literal.Value) <= maxDigits || r.isBoolean(e) {
			values[valueOf(r.textOf(e))] = true
			r.rivals[e] = append(r.rivals[e], values)
		}
	}
}

// allowsConstant reports whether text may stand for a literal.
func (r *reader) allowsConstant(literal ast.Expr, text string) bool {
	value := valueOf(text)
	for _, values := range r.rivals[literal] {
		if values[value] {
			return false
		}
	}
	if strings.HasPrefix(strings.TrimPrefix(text, "("), "-") {
		return !r.unsigned[literal]
	}
	return (!r.nonZero[literal] || !isZeroLiteral(text)) && !overflows(numeralOf(text))
}

// overflows guesses that a mask such as 0xFF fills its type, as the largest values of 64 bits must.
func overflows(n *g.Numeral) bool {
	if n == nil || n.Integer == nil || n.Integer.Sign() == 0 {
		return false
	}
	bits := n.Integer.BitLen() - 1
	isPower := n.Integer.TrailingZeroBits() == uint(bits)
	return isPower && (bits == 63 || bits == 64 || n.Base == 16 && (bits == 8 || bits == 16 || bits == 32))
}
