package golang

import (
	"go/ast"
	"regexp"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

var (
	asksForSystem = regexp.MustCompile(`^runtime\.GOOS`)
	// errorMaker matches the functions of the standard library and of the usual error packages that take a message.
	errorMaker = regexp.MustCompile(`^builtin\.panic$|\.Errorf$|errors\.(New|Newf|Wrap|Wrapf|WithMessage|WithMessagef)$|/status\.Error$`)
)

// findNoise notes the regions of noise that a node makes.
func (r *reader) findNoise(copied *syntax.Node) {
	switch n := r.originals[copied].(type) {
	case *ast.IfStmt:
		r.platform.Choose(&r.Collector, r.outline(n.Cond), r.outline(n.Body), r.outline(n.Else))
	case *ast.CaseClause:
		if choice, ok := r.parents[r.parents[n]].(*ast.SwitchStmt); ok && choice.Tag != nil && len(n.List) > 0 {
			r.Noisy(r.span(n), r.platform.Case(r.textOf(choice.Tag), r.text[r.offset(n.List[0].Pos()):r.offset(n.Colon)]))
		}
	case *ast.ValueSpec:
		if len(n.Names) == 1 && len(n.Values) == 1 && !r.isLocal(n) {
			r.Noisy(r.span(n), r.platform.Learn(n.Names[0].Name, r.textOf(n.Values[0])))
		}
	case *ast.FuncDecl:
		if n.Body != nil && len(n.Body.List) == 1 && r.isPanic(n.Body.List[0]) && g.Unimplemented.MatchString(r.textOf(n.Body)) {
			r.Noisy(r.span(n), g.Stub)
		}
	case *ast.CallExpr:
		if errorMaker.MatchString(r.qualified(n.Fun)) {
			r.message(n.Args)
		}
	}
}

// message takes the text of an error and what fills it in. An error that it wraps is more than wording.
func (r *reader) message(arguments []ast.Expr) {
	var format string
	for _, argument := range arguments {
		if format == "" && r.isString(argument) {
			format = r.textOf(argument)
		}
		if format != "" && (!strings.Contains(format, "%w") || !errorName.MatchString(lastName(argument)) && !strings.HasPrefix(lastName(argument), "Err")) {
			r.Noisy(r.span(argument), g.Wording)
		}
	}
}

// outline returns a node with only the span and the text of n, or nil.
func (r *reader) outline(n ast.Node) *syntax.Node {
	if n == nil {
		return nil
	}
	return &syntax.Node{Span: r.span(n), Text: r.textOf(n)}
}
