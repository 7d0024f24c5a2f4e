package gotest

import (
	"go/ast"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/lang"
	"mutbox/mutators"
	"mutbox/mutators/gosyntax"
)

var (
	// directive matches a comment that the compiler may read.
	directive = regexp.MustCompile(`^/[/*](\w| \+build)`)
	// functionDirective matches one that belongs to the function after it.
	functionDirective = regexp.MustCompile(`^//(go:(no|link|wasm|uintptr|fix)|export )`)
	// hookMethod matches the methods that the standard library looks for in any value, also on paths that only a mutant takes.
	hookMethod = regexp.MustCompile(`\.((Go)?String|Error|Format|Is|As|Unwrap|Timeout|Temporary|(Log)?Value|Scan|Close|Flush|IsZero|(Marshal|Unmarshal|Gob|Read|Write)\w*)$`)
	// inertPackage matches the standard packages that register nothing as they load.
	inertPackage = regexp.MustCompile(`^"(bufio|bytes|cmp|container/\w+|context|encoding/\w+|errors|fmt|io(/fs)?|iter|log(/slog)?|maps|math(/big|/bits|/rand)?|` +
		`net(/url|/netip)?|os|path(/filepath)?|reflect|regexp|runtime|slices|sort|strconv|strings|sync(/atomic)?|testing|time|unicode(/\w+)?)"$`)
)

// A codeFile is a file of production code that can be cut into units.
type codeFile struct {
	mutators.Outline
	syntax *ast.File
	offset func(token.Pos) int
}

// outline finds the declared functions and the comments of a file of code, or returns nil. Under cgo, comments are code.
func outline(name, text string) *codeFile {
	if path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || notOwn.MatchString(name) {
		return nil
	}
	set, text := token.NewFileSet(), strings.TrimPrefix(text, "\uFEFF")
	syntax, err := gosyntax.Parse(set, name, text)
	if err != nil || slices.ContainsFunc(syntax.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` }) {
		return nil
	}
	file := &codeFile{mutators.Outline{Text: text}, syntax, set.File(syntax.Pos()).Offset}
	for _, group := range syntax.Comments {
		for _, comment := range group.List {
			file.Comments = append(file.Comments, file.spanOf(comment))
		}
	}
	for _, declaration := range syntax.Decls {
		if f, isFunction := declaration.(*ast.FuncDecl); isFunction && f.Body != nil {
			span := file.spanOf(f)
			file.Functions = append(file.Functions, mutators.Function{Name: qualifiedName(f), Start: span.Start, Body: file.offset(f.Body.Pos()), End: span.End})
		}
	}
	return file
}

func (f *codeFile) spanOf(node ast.Node) mutators.Span {
	return mutators.Span{Start: f.offset(node.Pos()), End: f.offset(node.End())}
}

func splitCode(name string, raw []byte) (frame string, units []lang.Unit) {
	file := outline(name, string(raw))
	if file == nil {
		return "", nil
	}
	splitter := lang.NewSplitter(file.Text, lang.CutComments(file.Text, file.Comments, directive.MatchString))
	hasDirectives := slices.ContainsFunc(file.Comments, func(comment mutators.Span) bool { return functionDirective.MatchString(comment.In(file.Text)) })
	for _, f := range file.Functions {
		switch _, method, isMethod := strings.Cut(f.Name, "."); {
		case hasDirectives || f.Name == "init" || f.Name == "main" || hookMethod.MatchString(f.Name):
			splitter.AddBody(f)
		case isMethod && token.IsExported(method):
			// Only such a method can be found by reflection, or fit a library's interface.
			splitter.AddWhole(f, lang.Method, splitter.Code(f.Start, f.Body), true)
		default:
			splitter.AddWhole(f, lang.Header, splitter.Code(f.Start, f.Body), false)
		}
	}
	for _, declaration := range file.syntax.Decls {
		if other, is := declaration.(*ast.GenDecl); is && (other.Tok == token.IMPORT || file.splitDeclaration(splitter, other)) {
			splitter.Remove(file.offset(other.Pos()), file.offset(other.End()))
		}
	}
	splitter.Keep(bindImports(splitter, file.syntax))
	if frame, units = splitter.Finish(); frame == "package "+file.syntax.Name.Name && len(units) > 0 {
		return "", units
	}
	return frame, units
}

// splitDeclaration makes units of types, or of constants that are all plain literals. It reports whether it did.
func (f *codeFile) splitDeclaration(splitter *lang.Splitter, declaration *ast.GenDecl) bool {
	var units []lang.Unit
	for _, spec := range declaration.Specs {
		code := splitter.Code(f.offset(spec.Pos()), f.offset(spec.End()))
		if named, isType := spec.(*ast.TypeSpec); isType {
			units = append(units, lang.Unit{Kind: lang.Declaration, Name: named.Name.Name, Code: code})
		} else if value, _ := spec.(*ast.ValueSpec); declaration.Tok == token.CONST && len(value.Values) == 1 && isLiteral(value.Values[0]) {
			units = append(units, lang.Unit{Kind: lang.Constant, Name: value.Names[0].Name, Code: code})
		} else {
			return false
		}
	}
	for _, unit := range units {
		splitter.Add(unit.Kind, unit.Name, unit.Code)
	}
	return true
}

func isLiteral(expression ast.Expr) bool {
	_, is := expression.(*ast.BasicLit)
	return is
}

// bindImports returns the imports that may matter to code which does not name them.
func bindImports(splitter *lang.Splitter, file *ast.File) (others string) {
	for _, spec := range file.Imports {
		if spec.Name == nil && inertPackage.MatchString(spec.Path.Value) {
			splitter.Bind(path.Base(strings.Trim(spec.Path.Value, `"`)), "import "+spec.Path.Value)
		} else {
			others += "\nimport " + spec.Name.String() + " " + spec.Path.Value
		}
	}
	return others
}
