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
	"mutbox/mutators/gosyntax"
)

var (
	// notOwn matches the files that may be data, or belong to another module.
	notOwn = regexp.MustCompile(`(^|/)(vendor|testdata)/`)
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
		Lists:  regexp.MustCompile(`\b(MethodByName|NumMethod)\(`),
		// Only the use of an import reaches from one body to another.
		Rejects: func(message string) bool { return !strings.Contains(message, "imported") },
	}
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

// splitTests gives each piece of a test file the file's head, which says when it is built and what else is loaded.
func splitTests(importPath, text string, called map[string]bool) (frame string, units []lang.Unit) {
	set := token.NewFileSet()
	file, err := gosyntax.Parse(set, "", text)
	if err != nil {
		return "", nil
	}
	offset, splitter := set.File(file.Pos()).Offset, lang.NewSplitter(text, nil)
	done := offset(file.Name.End())
	head, setup := text[:done]+bindImports(splitter, file), lang.Unit{Kind: lang.Setup, Name: importPath}
	for _, declaration := range file.Decls {
		code := text[done:offset(declaration.End())]
		done = offset(declaration.End())
		function, isFunction := declaration.(*ast.FuncDecl)
		switch other, _ := declaration.(*ast.GenDecl); {
		case other != nil && other.Tok == token.IMPORT:
		case isFunction && isTest(function) && !called[function.Name.Name]:
			units = append(units, lang.Unit{Kind: lang.Test, Name: importPath + "." + function.Name.Name, Code: head + splitter.WithOrigins(text[offset(function.Pos()):done])})
		default:
			setup.Code += splitter.WithOrigins(strings.TrimSpace(code)) + "\n"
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
