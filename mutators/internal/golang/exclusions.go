package golang

import (
	"go/ast"
	"regexp"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

// Inert implements grammar.Reader. The length of an array is code, and other types hold no sites.
func (r *reader) Inert(copied *syntax.Node) bool {
	switch n := r.originals[copied].(type) {
	case *ast.ImportSpec, *ast.InterfaceType:
		return true
	case *ast.BasicLit:
		return is[*ast.Field](r.parents[n]) // a struct's tag
	case *ast.BinaryExpr:
		return is[*ast.Field](r.parents[n]) // a union of types
	}
	return false
}

var (
	levelMethod = regexp.MustCompile(`^(?:(?:Trace|Debug|Info|Notice|Warn|Warning|Error|Print|Log|Msg)(?:f|ln|w|S|Context|Attrs)?|Send)$`)
	// fatalMethod also ends the program, which a test can be asked to notice.
	fatalMethod = regexp.MustCompile(`^(?:Fatal|Panic)(?:f|ln|w)?$`)
	loggerName  = regexp.MustCompile(`(?i:(?:^|_)log|logger)$|[a-z]Log$`)

	logLibraries = set("log slog logrus zap zerolog glog klog logr hclog log15")
)

// Excluded implements grammar.Reader.
func (r *reader) Excluded(copied *syntax.Node) string {
	n := r.originals[copied]
	if call, ok := r.parents[n].(*ast.CallExpr); ok && n != call.Fun && r.isLogging(call, fatalMethod) {
		return g.LoggingReason
	}
	switch statement := n.(type) {
	case *ast.ExprStmt:
		n = statement.X
	case *ast.DeferStmt:
		n = statement.Call
	case *ast.GoStmt:
		n = statement.Call
	}
	if call, ok := n.(*ast.CallExpr); ok && r.isLogging(call, levelMethod) {
		return g.LoggingReason
	}
	return ""
}

func (r *reader) isLogging(call *ast.CallExpr, methods *regexp.Regexp) bool {
	method, ok := call.Fun.(*ast.SelectorExpr)
	return ok && methods.MatchString(method.Sel.Name) && r.isLogger(method.X)
}

func (r *reader) isLogger(e ast.Expr) bool {
	if call, ok := e.(*ast.CallExpr); ok {
		method, ok := call.Fun.(*ast.SelectorExpr)
		return loggerName.MatchString(lastName(call.Fun)) || ok && r.isLogger(method.X)
	}
	if path := r.importOf(e); path != "" && logLibraries[packageName(path)] {
		return true
	}
	return loggerName.MatchString(lastName(e)) || lastName(baseType(r.typeOf(e))) == "Logger"
}
