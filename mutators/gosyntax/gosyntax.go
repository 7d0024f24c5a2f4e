// Package gosyntax parses Go, including the syntax of releases that are newer than the go/parser in mutbox.
package gosyntax

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
)

// genericMethod is what the parser says of the methods with type parameters that Go 1.27 allows.
const genericMethod = "method must have no type parameters"

// Parse is parser.ParseFile with comments, for a set that holds no other file.
func Parse(set *token.FileSet, name, text string) (*ast.File, error) {
	// Without AllErrors the parser stops at the tenth generic method.
	file, err := parser.ParseFile(set, name, text, parser.ParseComments|parser.AllErrors)
	faults, ok := errors.AsType[scanner.ErrorList](err)
	if !ok {
		return file, err
	}
	if faults = slices.DeleteFunc(faults, func(e *scanner.Error) bool { return e.Msg == genericMethod }); len(faults) > 0 {
		return file, faults
	}
	restoreTypeParameters(file, text)
	return file, nil
}

// restoreTypeParameters gives methods the type parameters that the parser has dropped.
// It gets them by parsing the text again with no receivers, which makes each method a function.
func restoreTypeParameters(file *ast.File, text string) {
	masked := []byte(text)
	for _, declaration := range file.Decls {
		if method, ok := declaration.(*ast.FuncDecl); ok && method.Recv != nil {
			for at := method.Recv.Pos(); at < method.Recv.End(); at++ {
				masked[at-file.FileStart] = ' '
			}
		}
	}
	functions, err := parser.ParseFile(token.NewFileSet(), "", masked, 0)
	if err != nil {
		return
	}
	for i, declaration := range functions.Decls {
		function, ok := declaration.(*ast.FuncDecl)
		if !ok || function.Type.TypeParams == nil {
			continue
		}
		if method, ok := file.Decls[i].(*ast.FuncDecl); ok && method.Recv != nil {
			method.Type.TypeParams = function.Type.TypeParams
			resolveTypeParameters(file, method)
		}
	}
}

// resolveTypeParameters ties the names in a method to its type parameters, unless a local name hides them.
func resolveTypeParameters(file *ast.File, method *ast.FuncDecl) {
	parameters := map[string]*ast.Ident{}
	for _, field := range method.Type.TypeParams.List {
		for _, name := range field.Names {
			parameters[name.Name] = name
		}
	}
	for n := range ast.Preorder(method) {
		name, ok := n.(*ast.Ident)
		if ok && parameters[name.Name] != nil && (name.Obj == nil || name.Obj == file.Scope.Lookup(name.Name)) {
			name.Obj = parameters[name.Name].Obj
		}
	}
}
