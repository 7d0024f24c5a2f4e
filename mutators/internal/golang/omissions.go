package golang

import (
	"go/ast"
	"go/token"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

// unwrapped holds the functions that return the type of their first argument.
var unwrapped = set(`strings.TrimSpace strings.Trim strings.TrimLeft strings.TrimRight strings.TrimPrefix strings.TrimSuffix strings.ToLower
	strings.ToUpper strings.Replace strings.ReplaceAll bytes.TrimSpace bytes.Trim bytes.TrimPrefix bytes.TrimSuffix bytes.ToLower bytes.ToUpper
	bytes.ReplaceAll bytes.Clone slices.Clone slices.Compact slices.DeleteFunc maps.Clone path.Clean path.Base path/filepath.Clean
	path/filepath.Base html.EscapeString net/url.QueryEscape net/url.PathEscape regexp.QuoteMeta math.Abs math.Floor math.Ceil math.Round`)

// idlers has, for some packages, a function that changes nothing. It stands in for a call that is the last use of the import.
var idlers = map[string]string{"strings": "Clone", "slices": "Clip"}

// wrapper finds the calls that can be left out of an expression.
func (r *reader) wrapper(call *ast.CallExpr) {
	name := r.qualified(call.Fun)
	method, isSelector := call.Fun.(*ast.SelectorExpr)
	switch parent := r.parents[call]; {
	case is[*ast.ExprStmt](parent) || is[*ast.GoStmt](parent) || is[*ast.DeferStmt](parent) || call.Ellipsis.IsValid():
	case unwrapped[name] && len(call.Args) > 0:
		r.unwrapTo(call, call.Args[0])
	case len(call.Args) == 2 && (name == "builtin.min" || name == "builtin.max" || name == "math.Min" || name == "math.Max"):
		r.unwrapTo(call, call.Args[0])
		r.unwrapTo(call, call.Args[1])
	case name == "" && isSelector && len(call.Args) == 0 && (method.Sel.Name == "UTC" || method.Sel.Name == "Clone"):
		r.removable(g.Wrapper, method.Sel, syntax.Between(r.offset(method.X.End()), r.offset(call.End())), "")
	}
}

func (r *reader) unwrapTo(call *ast.CallExpr, kept ast.Expr) {
	// A constant has no type of its own, and the brace of a literal could open a block.
	if is[*ast.BasicLit](r.definition(kept)) || is[*ast.CompositeLit](kept) {
		return
	}
	slot := r.slotOf(call)
	switch r.parents[call].(type) {
	case *ast.SelectorExpr, *ast.IndexExpr, *ast.SliceExpr:
		slot = g.Tightest
	}
	if r.canKeepOnly(r.span(call), r.span(kept)) {
		r.Add(g.Site{Role: g.Wrapper, Span: r.span(call), Removal: g.Edit{Span: r.span(call), Text: g.Fit(r.textOf(kept), bindingOf(kept), slot)}})
	} else if function, ok := call.Fun.(*ast.SelectorExpr); ok && idlers[r.importOf(function.X)] != "" {
		if rest := syntax.Between(r.offset(function.Sel.Pos()), r.offset(call.End())); r.canKeepOnly(rest, r.span(kept)) {
			r.Add(g.Site{Role: g.Wrapper, Span: rest, Removal: g.Edit{Span: rest, Text: idlers[r.importOf(function.X)] + "(" + r.textOf(kept) + ")"}})
		}
	}
}

// clauses drops each operand of `&&` and `||`. One that holds the last use of something stays, but no longer decides.
func (r *reader) clauses(n *ast.BinaryExpr) {
	neutral, isLogical := map[token.Token]string{token.LAND: "(true || ", token.LOR: "(false && "}[n.Op]
	if !isLogical {
		return
	}
	drop := func(operand ast.Expr, removal g.Edit) {
		if span := r.span(operand); !r.canDrop(span) {
			removal = g.Edit{Span: span, Text: neutral + r.textOf(operand) + ")"}
		}
		r.Add(g.Site{Role: g.Clause, Span: r.span(operand), Removal: removal})
	}
	if chain, ok := n.X.(*ast.BinaryExpr); !ok || chain.Op != n.Op {
		drop(n.X, g.Edit{Span: r.span(n), Text: r.textOf(n.Y)})
	}
	drop(n.Y, g.Edit{Span: syntax.Between(r.offset(n.X.End()), r.offset(n.End()))})
}

// maxLocked bounds the statements between a Lock and its Unlock.
const maxLocked = 20

// locks drops a Lock together with its Unlock. To drop either alone only hangs or crashes.
func (r *reader) locks(list []ast.Stmt) {
	for i, first := range list {
		subject, locks := strings.CutSuffix(r.textOf(first), "Lock()")
		if !locks || !is[*ast.ExprStmt](first) {
			continue
		}
		unlock := subject + "Unlock()"
		for _, last := range list[i+1 : min(len(list), i+1+maxLocked)] {
			if text := r.textOf(last); text == unlock || text == "defer "+unlock {
				r.dropPair(first, last)
				break
			} else if strings.Contains(text, unlock) {
				break
			}
		}
	}
}

func (r *reader) dropPair(first, last ast.Stmt) {
	span, between := syntax.Between(r.offset(first.Pos()), r.offset(last.End())), syntax.Between(r.offset(first.End()), r.offset(last.Pos()))
	if r.canKeepOnly(span, between) {
		r.Add(g.Site{Role: g.Lock, Span: r.span(first), Removal: g.Edit{Span: span, Text: strings.TrimLeft(between.In(r.text), "; \t\r\n")}})
	}
}
