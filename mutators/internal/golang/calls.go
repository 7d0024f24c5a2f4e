package golang

import (
	"go/ast"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

// variadics holds functions of the standard library, each with the position of its first variadic argument.
var variadics = map[string]int{
	"builtin.append": 1, "fmt.Print": 0, "fmt.Println": 0, "fmt.Sprint": 0, "fmt.Sprintln": 0,
	"fmt.Printf": 1, "fmt.Sprintf": 1, "fmt.Errorf": 1, "fmt.Fprint": 1, "fmt.Fprintln": 1, "fmt.Fprintf": 2,
	"fmt.Append": 1, "fmt.Appendf": 2, "errors.Join": 0, "path.Join": 0, "path/filepath.Join": 0, "net/url.JoinPath": 1,
	"io.MultiReader": 0, "io.MultiWriter": 0, "os/exec.Command": 1, "os/exec.CommandContext": 2, "os/signal.Notify": 1,
}

// combiners take any number of arguments but none.
var combiners = set("builtin.min builtin.max cmp.Or slices.Concat")

func (r *reader) callee(call *ast.CallExpr) {
	name := r.qualified(call.Fun)
	switch function := ast.Unparen(call.Fun).(type) {
	case *ast.Ident:
		if other, ok := opposites[name]; ok && !r.mayBeHidden(other, call) && r.topLevel(other) == nil {
			r.Add(g.Site{Role: g.Callee, Span: r.span(function), Name: name})
		}
	case *ast.SelectorExpr:
		if name == "" && len(call.Args) == 1 && r.imports["time"] == "time" {
			name = anyValue + "." + function.Sel.Name
		}
		r.Add(g.Site{Role: g.Callee, Span: r.span(function.Sel), Name: name})
	}
}

func (r *reader) arguments(call *ast.CallExpr) {
	signature, first := r.signatureOf(call), r.firstVariadic(call)
	var parameters []ast.Expr
	if signature != nil && signature.TypeParams == nil {
		parameters = r.typesIn(signature.Params)
	}
	for i, argument := range call.Args {
		if i >= first {
			r.removable(g.Argument, argument, r.withComma(call, i), "")
		} else if i < len(parameters) && len(call.Args) >= len(parameters) && !is[*ast.Ellipsis](parameters[i]) {
			r.nullable(g.ArgumentValue, argument, r.plainZero(parameters[i]))
		}
	}
}

// firstVariadic returns the position from which the call is known to do without an argument.
func (r *reader) firstVariadic(call *ast.CallExpr) int {
	name, signature, count := r.qualified(call.Fun), r.signatureOf(call), len(call.Args)
	if position, ok := variadics[name]; ok {
		return position
	}
	switch {
	case combiners[name] && count > 1:
		return 0
	case combiners[name], signature != nil && signature.TypeParams != nil: // the arguments tell the types
	case call.Ellipsis.IsValid():
		return count - 1
	case signature != nil:
		if parameters := r.typesIn(signature.Params); len(parameters) > 0 && is[*ast.Ellipsis](parameters[len(parameters)-1]) {
			return len(parameters) - 1
		}
	}
	return count
}

// withComma returns an argument with the comma that goes with it.
func (r *reader) withComma(call *ast.CallExpr, i int) syntax.Span {
	span := r.span(call.Args[i])
	if i+1 < len(call.Args) {
		return syntax.Between(span.Start, r.offset(call.Args[i+1].Pos()))
	}
	span.End = r.offset(call.Rparen)
	if i > 0 {
		// Across lines the comma stays, or a comment after it would take in the parenthesis.
		if previous := r.offset(call.Args[i-1].End()); !strings.Contains(r.text[previous:span.Start], "\n") {
			span.Start = previous
		}
	}
	return span
}
