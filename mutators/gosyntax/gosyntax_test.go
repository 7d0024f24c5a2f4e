package gosyntax

import (
	"go/ast"
	"go/token"
	"strings"
	"testing"
)

func TestAMethodKeepsItsTypeParameters(t *testing.T) {
	file, err := Parse(token.NewFileSet(), "a.go", "package p\ntype T int\n"+strings.Repeat("func (L) Map[T any](a T) {}\n", 12))
	if err != nil {
		t.Fatal(err)
	}
	for _, declaration := range file.Decls[1:] {
		signature := declaration.(*ast.FuncDecl).Type
		if declared, used := signature.TypeParams.List[0].Names[0], signature.Params.List[0].Type.(*ast.Ident); used.Obj != declared.Obj {
			t.Errorf("the T at %d is not the method's own", used.Pos())
		}
	}
}

func TestOtherFaultsRemain(t *testing.T) {
	if _, err := Parse(token.NewFileSet(), "a.go", "package p\nfunc (L) Map[T any]() {}\nvar = 1\n"); err == nil || !strings.HasPrefix(err.Error(), "a.go:3:") {
		t.Errorf("got %v", err)
	}
}
