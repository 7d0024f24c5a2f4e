package golang

import (
	"go/ast"
	"go/token"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

// maxQuoted bounds the code that a mutant repeats in order to spell a zero value.
const maxQuoted = 500

// plainZero returns the zero value of a type if a literal spells it, or else "".
func (r *reader) plainZero(typ ast.Expr) string {
	switch typ := underlying(typ).(type) {
	case *ast.StarExpr, *ast.MapType, *ast.ChanType, *ast.FuncType, *ast.InterfaceType, *ast.Ellipsis:
		return "nil"
	case *ast.ArrayType:
		if typ.Len == nil {
			return "nil"
		}
	case *ast.SelectorExpr:
		if r.qualified(typ) == "time.Duration" {
			return "0"
		}
	case *ast.Ident:
		switch name := typ.Name; {
		case typ.Obj != nil:
		case name == "error" || name == "any":
			return "nil"
		case name == "string":
			return `""`
		case name == "bool":
			return "false"
		case numberTypes[name]:
			return "0"
		}
	}
	return ""
}

// resultZero returns the zero value of one of a function's result types, or "" if it cannot be written in its body.
func (r *reader) resultZero(typ ast.Expr) string {
	if zero := r.plainZero(typ); zero != "" {
		return zero
	}
	text := r.textOf(typ)
	if len(text) > maxQuoted || strings.Contains(text, "\n") {
		return ""
	}
	for n := range ast.Preorder(typ) {
		if name, ok := n.(*ast.Ident); ok && !isTypeParameter(name) && r.mayBeHidden(name.Name, typ) {
			return ""
		}
	}
	switch underlying(typ).(type) {
	case *ast.StructType, *ast.ArrayType:
		return text + "{}"
	}
	if r.mayBeHidden("new", typ) {
		return ""
	}
	return "*new(" + text + ")"
}

func isTypeParameter(name *ast.Ident) bool {
	if name.Obj == nil {
		return false
	}
	_, declared := name.Obj.Decl.(*ast.TypeSpec)
	return name.Obj.Kind == ast.Typ && !declared
}

// resultZeros returns the zero values of all of a function's results, or "".
func (r *reader) resultZeros(function ast.Node) string {
	return r.returns.Get(function, r.spellResults)
}

func (r *reader) spellResults(function ast.Node) string {
	signature, _ := functionOf(function)
	var zeros []string
	for _, typ := range r.typesIn(signature.Results) {
		zero := r.resultZero(typ)
		if zero == "" {
			return ""
		}
		zeros = append(zeros, zero)
	}
	return strings.Join(zeros, ", ")
}

// isZero reports whether a value plainly is the given zero value already. An interface that holds 0 is not nil.
func (r *reader) isZero(value ast.Expr, zero string) bool {
	switch value := ast.Unparen(value).(type) {
	case *ast.BasicLit:
		return zero != "nil" && (isZeroLiteral(value.Value) || value.Kind == token.STRING && len(value.Value) == len(`""`))
	case *ast.CompositeLit:
		return len(value.Elts) == 0 && value.Type != nil &&
			(zero == r.textOf(value.Type)+"{}" || zero == "*new("+r.textOf(value.Type)+")")
	case *ast.Ident:
		return value.Name == "nil" || value.Name == "false" && zero != "nil"
	}
	return r.textOf(value) == zero
}

func (r *reader) returned(n *ast.ReturnStmt) {
	function := r.functionAround(n)
	signature, body := functionOf(function)
	roles := []g.Role{g.Returned}
	if is[*ast.FuncLit](function) && len(body.List) == 1 && body.List[0] == n {
		roles = append(roles, g.LambdaBody)
	}
	types := r.typesIn(signature.Results)
	for _, role := range roles {
		if len(n.Results) == len(types) {
			for i, value := range n.Results {
				zero := r.resultZero(types[i])
				if r.returnedValue(role, n, value, zero); zero == "false" && role == g.Returned && !r.isBoolean(value) {
					r.returnedValue(g.Predicate, n, value, "true")
				}
			}
		} else if len(n.Results) == 1 {
			r.nullable(role, n.Results[0], r.resultZeros(function))
		}
	}
}

// returnedValue assigns the value to the blank name first, if it holds the last use of something.
func (r *reader) returnedValue(role g.Role, n *ast.ReturnStmt, value ast.Expr, zero string) {
	span := r.span(value)
	if r.canDrop(span) {
		r.nullable(role, value, zero)
	} else if zero != "" && !r.isZero(value, zero) && len(r.textOf(n)) <= maxQuoted {
		start := r.offset(n.Pos())
		text := "_ = " + r.textOf(value) + "; " + r.text[start:span.Start]
		if strings.HasSuffix(text, "return") {
			text += " "
		}
		r.Add(g.Site{Role: role, Span: syntax.Between(start, span.End), Spell: spelled(role, text+zero)})
	}
}

func (r *reader) body(function ast.Node, first ast.Stmt) {
	signature, _ := functionOf(function)
	text := "return"
	if results := signature.Results; results.NumFields() > 0 && len(results.List[0].Names) == 0 {
		text += " " + r.resultZeros(function)
	}
	if text == "return " || r.textOf(first) == text {
		text = ""
	}
	start, spellings := r.offset(first.Pos()), map[g.Token]string{g.Return: text}
	if !r.isPanic(first) && r.textOf(first) != "return" {
		spellings[g.Escape] = `panic("mutbox")`
	}
	r.Add(g.Site{Role: g.Body, Span: syntax.Between(start, start), Separator: "; ", Spell: spellings})
}

func (r *reader) assigned(n *ast.AssignStmt) {
	if len(n.Lhs) != len(n.Rhs) {
		return
	}
	for i, value := range n.Rhs {
		zero := r.plainZero(r.typeOf(n.Lhs[i]))
		if zero == "" && r.plainZero(r.typeOf(value)) == "nil" { // whatever takes such a value takes nil too
			zero = "nil"
		}
		if lastName(n.Lhs[i]) != "_" {
			r.nullable(g.Assigned, value, zero)
		}
	}
}

func (r *reader) initialValues(spec *ast.ValueSpec) {
	if r.isConstant(spec) || len(spec.Names) != len(spec.Values) {
		return
	}
	for i, value := range spec.Values {
		if spec.Names[i].Name != "_" {
			r.nullable(g.Assigned, value, r.plainZero(spec.Type))
		}
	}
}
