package gotest

import (
	"go/ast"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/modfile"

	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/internal/project"
	"mutbox/mutators"
	"mutbox/mutators/gosyntax"
)

var (
	// notOwn matches the files that may be data, or belong to another module.
	notOwn = regexp.MustCompile(`(^|/)(vendor|testdata)/`)
	// directive matches a comment that the compiler may read.
	directive = regexp.MustCompile(`^/[/*](\w| \+build)`)
	// functionDirective matches one that belongs to the function after it.
	functionDirective = regexp.MustCompile(`^//(go:(no|link|wasm|uintptr|fix)|export )`)
	// testName matches the name of a function that only go test should call.
	testName = regexp.MustCompile(`\b(Test|Example|Fuzz|Benchmark)\w*`)
)

// unitsOf returns the cache's rules for a project. A package's tests share one Setup, as they share a process.
func unitsOf(tree *project.Tree) lang.Units {
	calledTests := sync.OnceValue(func() map[string]bool { return testsThatAreCalled(tree) })
	return lang.Units{
		Split: func(name string, raw []byte) (string, []lang.Unit) {
			dir := tree.Nearest(path.Dir(name), "go.mod")
			if !strings.HasSuffix(name, "_test.go") || notOwn.MatchString(name) || dir == "" {
				return splitCode(name, raw)
			}
			inModule := strings.TrimPrefix(path.Dir(name)+"/", dir+"/")
			return splitTests(path.Join(modfile.ModulePath([]byte(tree.Text(dir, "go.mod"))), inModule), string(raw), calledTests())
		},
		OfTest: func(test model.Test) (setup, unit string) { return test.File, test.File + "." + test.Name },
		// Only the use of an import reaches from one body to another.
		Rejects: func(message string) bool { return !strings.Contains(message, "imported") },
	}
}

func splitCode(name string, raw []byte) (frame string, units []lang.Unit) {
	file := outline(name, string(raw))
	if file == nil {
		return "", nil
	}
	hasDirectives := slices.ContainsFunc(file.Comments, func(comment mutators.Span) bool { return functionDirective.MatchString(comment.In(file.Text)) })
	return lang.SplitFunctions(file.Text, file.Functions, lang.CutComments(file.Text, file.Comments, directive.MatchString), func(f mutators.Function) bool {
		// Reflection finds only methods.
		return !strings.Contains(f.Name, ".") && f.Name != "init" && f.Name != "main" && !hasDirectives
	})
}

// outline finds the declared functions and the comments of a file of code, or returns nil. Under cgo, comments are code.
func outline(name, text string) *mutators.Outline {
	if path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || notOwn.MatchString(name) {
		return nil
	}
	set, found := token.NewFileSet(), &mutators.Outline{Text: strings.TrimPrefix(text, "\uFEFF")}
	file, err := gosyntax.Parse(set, name, found.Text)
	if err != nil || slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` }) {
		return nil
	}
	offset := set.File(file.Pos()).Offset
	for _, group := range file.Comments {
		for _, comment := range group.List {
			found.Comments = append(found.Comments, mutators.Span{Start: offset(comment.Pos()), End: offset(comment.End())})
		}
	}
	for _, declaration := range file.Decls {
		if f, isFunction := declaration.(*ast.FuncDecl); isFunction && f.Body != nil {
			found.Functions = append(found.Functions, mutators.Function{Name: qualifiedName(f), Start: offset(f.Pos()), Body: offset(f.Body.Pos()), End: offset(f.End())})
		}
	}
	return found
}

// qualifiedName is the one that a mutant has for its function.
func qualifiedName(function *ast.FuncDecl) string {
	if function.Recv.NumFields() > 0 {
		for node := range ast.Preorder(function.Recv.List[0].Type) {
			if receiver, isName := node.(*ast.Ident); isName {
				return receiver.Name + "." + function.Name.Name
			}
		}
	}
	return function.Name.Name
}

// testsThatAreCalled returns the names of the tests that some test file calls or passes on.
func testsThatAreCalled(tree *project.Tree) map[string]bool {
	called := map[string]bool{}
	for _, name := range tree.Files {
		if !strings.HasSuffix(name, "_test.go") || notOwn.MatchString(name) {
			continue
		}
		text := tree.Text(name)
		for _, at := range testName.FindAllStringIndex(text, -1) {
			if before := text[:at[0]]; !strings.HasSuffix(before, "func ") && !strings.HasSuffix(before, "// ") {
				called[text[at[0]:at[1]]] = true
			}
		}
	}
	return called
}

// splitTests gives each piece of a test file the file's head, which says when it is built and what its names mean.
func splitTests(importPath, text string, called map[string]bool) (frame string, units []lang.Unit) {
	set := token.NewFileSet()
	file, err := gosyntax.Parse(set, "", text)
	if err != nil {
		return "", nil
	}
	offset := set.File(file.Pos()).Offset
	head, setup := text[:offset(file.Name.End())], lang.Unit{Kind: lang.Setup, Name: importPath}
	done := len(head)
	for _, declaration := range file.Decls {
		code := text[done:offset(declaration.End())]
		done = offset(declaration.End())
		function, isFunction := declaration.(*ast.FuncDecl)
		switch other, _ := declaration.(*ast.GenDecl); {
		case other != nil && other.Tok == token.IMPORT:
			head += code
		case isFunction && isTest(function) && !called[function.Name.Name]:
			units = append(units, lang.Unit{Kind: lang.Test, Name: importPath + "." + function.Name.Name, Code: head + text[offset(function.Pos()):done]})
		default:
			setup.Code += strings.TrimSpace(code) + "\n"
		}
	}
	forItsEffect := func(spec *ast.ImportSpec) bool { return spec.Name != nil && spec.Name.Name == "_" }
	if setup.Code != "" || slices.ContainsFunc(file.Imports, forItsEffect) {
		setup.Code = head + setup.Code
	}
	return "", append(units, setup)
}

// declaredTests returns the names of a file's tests, as far as it can be read.
func declaredTests(text string) (names []string) {
	file, _ := gosyntax.Parse(token.NewFileSet(), "", text)
	for _, declaration := range file.Decls {
		if function, isFunction := declaration.(*ast.FuncDecl); isFunction && isTest(function) {
			names = append(names, function.Name.Name)
		}
	}
	return names
}

func isTest(function *ast.FuncDecl) bool {
	name := function.Name.Name
	return function.Recv == nil && name != "TestMain" && testName.FindString(name) == name
}
