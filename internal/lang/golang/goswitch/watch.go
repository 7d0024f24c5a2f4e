package goswitch

import (
	"embed"
	"fmt"
	"go/ast"
	"go/token"
	"regexp"
	"strings"

	"mutbox/mutators/gosyntax"
)

// WatchRuntime has the sources of the package that finds what tests leave, and which probes each hits.
//
//go:embed runtime/watch/watch.go runtime/watch/calls.go
var WatchRuntime embed.FS

// WatchFolder is that package's place in a module.
const WatchFolder = "mutboxwatch"

// watchAlias is its name in a test file.
const watchAlias = "_mutboxwatch"

// testName matches the functions that go test runs.
var testName = regexp.MustCompile(`^(Test|Fuzz|Example)(\P{Ll}|$)`)

// Watched returns a test file in which each test first calls that package, at the import path runtime.
// Every line keeps its number. It returns nil for a file that has no tests, or cannot be read.
func Watched(name, text, runtime string) []byte {
	set := token.NewFileSet()
	syntax, err := gosyntax.Parse(set, name, text)
	if err != nil {
		return nil
	}
	var out strings.Builder
	done, found := 0, false
	replace := func(from, to token.Pos, with string) {
		out.WriteString(text[done:set.File(from).Offset(from)] + with)
		done = set.File(to).Offset(to)
	}
	replace(syntax.Name.End(), syntax.Name.End(), fmt.Sprintf("; import %s %q", watchAlias, runtime))
	for _, declaration := range syntax.Decls {
		test, isFunction := declaration.(*ast.FuncDecl)
		if !isFunction || test.Recv != nil || test.Body == nil || !testName.MatchString(test.Name.Name) {
			continue
		}
		var call string
		switch parameters, isExample := test.Type.Params, strings.HasPrefix(test.Name.Name, "Example"); {
		case isExample && parameters.NumFields() == 0:
			call = fmt.Sprintf("defer %s.Begin(%q)();", watchAlias, test.Name.Name)
		case !isExample && parameters.NumFields() == 1 && isTestHandle(parameters.List[0].Type):
			handle, field := watchAlias+"T", parameters.List[0]
			if len(field.Names) > 0 && field.Names[0].Name != "_" {
				handle = field.Names[0].Name
			} else {
				replace(field.Pos(), field.Type.Pos(), handle+" ")
			}
			call = fmt.Sprintf("if %s != nil { %s.Watch(%q, %[1]s) };", handle, watchAlias, test.Name.Name)
		default:
			continue
		}
		replace(test.Body.Lbrace+1, test.Body.Lbrace+1, call)
		found = true
	}
	if !found {
		return nil
	}
	return []byte(out.String() + text[done:])
}

// isTestHandle recognises *testing.T and *testing.F, however the package is imported.
func isTestHandle(parameter ast.Expr) bool {
	pointer, isPointer := parameter.(*ast.StarExpr)
	if !isPointer {
		return false
	}
	name, _ := pointer.X.(*ast.Ident)
	if qualified, is := pointer.X.(*ast.SelectorExpr); is {
		name = qualified.Sel
	}
	return name != nil && (name.Name == "T" || name.Name == "F")
}
