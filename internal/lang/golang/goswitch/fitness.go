package goswitch

import (
	"go/ast"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mutbox/mutators"
)

// recovers reports whether a function calls recover itself, which does nothing a frame further down.
func recovers(body *ast.BlockStmt) (found bool) {
	ast.Inspect(body, func(node ast.Node) bool {
		name, isName := node.(*ast.Ident)
		found = found || isName && name.Name == "recover"
		_, isLiteral := node.(*ast.FuncLit)
		return !isLiteral
	})
	return found
}

var runtimeDirective = regexp.MustCompile(`^//go:(nosplit|norace|nocheckptr|uintptr|systemstack)`)

func hasRuntimeDirective(function *ast.FuncDecl) bool {
	return function.Doc != nil && slices.ContainsFunc(function.Doc.List, func(comment *ast.Comment) bool { return runtimeDirective.MatchString(comment.Text) })
}

var (
	purePackages  = []string{"errors", "regexp", "strings", "bytes", "strconv", "math", "math/big", "unicode", "unicode/utf8", "reflect", "path"}
	pureFunctions = regexp.MustCompile(`^(make|new|len|cap|min|max|string|byte|rune|u?int\d*|float\d+|fmt\.(Errorf|Sprint\w*)|time\.(Date|Duration|Unix))$`)
)

// isPure reports whether working a value out twice does no harm. Without a type to declare, the original must be
// worked out too.
func (f *File) isPure(value ast.Expr) bool {
	pure := true
	ast.Inspect(value, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncLit:
			return false
		case *ast.UnaryExpr:
			pure = pure && node.Op.String() != "<-"
		case *ast.CallExpr:
			pure = pure && f.isPureCall(node.Fun)
		}
		return pure
	})
	return pure
}

func (f *File) isPureCall(callee ast.Expr) bool {
	if _, isConversion := callee.(*ast.ArrayType); isConversion || pureFunctions.MatchString(f.text(callee)) {
		return true
	}
	selector, ok := callee.(*ast.SelectorExpr)
	if !ok {
		return false
	}
	// A method of a value that was only just made, as in new(big.Int).Mul, or a function of a package.
	receiver := strings.TrimPrefix(strings.TrimLeft(f.text(selector.X), "(&"), "new(")
	qualifier, _, _ := strings.Cut(receiver, ".")
	return slices.ContainsFunc(f.syntax.Imports, func(spec *ast.ImportSpec) bool {
		imported, _ := strconv.Unquote(spec.Path.Value)
		return spec.Name == nil && path.Base(imported) == qualifier && slices.Contains(purePackages, imported)
	})
}

// importUses has, for each name that stands before a dot, the first and the last place where it may be an import's.
type importUses struct {
	spans map[string][2]int
	// dotted imports have no name to look for.
	dotted bool
}

func (f *File) importUses() importUses {
	uses := importUses{spans: map[string][2]int{}}
	for _, spec := range f.syntax.Imports {
		uses.dotted = uses.dotted || spec.Name != nil && spec.Name.Name == "."
	}
	ast.Inspect(f.syntax, func(node ast.Node) bool {
		if selector, ok := node.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok && name.Obj == nil {
				span, seen := uses.spans[name.Name]
				if span[1] = f.offset(name.End()); !seen {
					span[0] = f.offset(name.Pos())
				}
				uses.spans[name.Name] = span
			}
		}
		return true
	})
	return uses
}

// mayLoseOne reports whether a mutant may drop the last use of an import. That is the one error which the original,
// beside the copy, would hide from the compiler.
func (u importUses) mayLoseOne(m mutators.Mutant) bool {
	for name, span := range u.spans {
		if m.Start <= span[0] && span[1] <= m.End && !strings.Contains(m.Replacement, name+".") {
			return true
		}
	}
	return u.dotted && len(m.Replacement) < m.End-m.Start
}
