package goswitch

import (
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"mutbox/mutators"
)

// A ProjectFile is a Go file, in scope or not.
type ProjectFile struct {
	Path, Text string
	// ImportPath is that of its folder, and Runtime that of the switch's package in its module.
	ImportPath, Runtime string
	// HasAssembly says that its package has assembly, which can read any constant.
	HasAssembly bool
}

// A mention is a name that may stand for what a package declares. No types are known, so it may also be a field's.
type mention struct {
	mutators.Span
	symbol symbol
	// isQualified says that it follows the name of an import.
	isQualified bool
}

// A mentionIndex says where each symbol is named.
type mentionIndex struct {
	runs    map[*File][]*constantRun
	inRuns  map[symbol][]*constantRun
	inUnits map[symbol][]*unit
	// pinned has the symbols that are named where no copy fits, and pinnedPackages those of which that may hold for all.
	pinned         map[symbol]bool
	pinnedPackages map[string]bool
	// changing has the variables and the functions, whose values a mutant may have changed by the time that they are read.
	changing map[symbol]bool
	// unread has the text of the files that cannot be parsed.
	unread []string
	// packageNames has the names by which an import path may be known.
	packageNames map[string][]string
}

func (x *mentionIndex) isPinned(name symbol) bool {
	return x.pinned[name] || x.pinnedPackages[name.importPath] ||
		slices.ContainsFunc(x.unread, func(text string) bool { return text == "" || strings.Contains(text, name.name) })
}

func (p *Program) findMentions(files []ProjectFile) *mentionIndex {
	x := &mentionIndex{
		runs: map[*File][]*constantRun{}, inRuns: map[symbol][]*constantRun{}, inUnits: map[symbol][]*unit{},
		pinned: map[symbol]bool{}, pinnedPackages: map[string]bool{}, changing: map[symbol]bool{}, packageNames: map[string][]string{},
	}
	var parsed []*File
	for _, file := range files {
		f := p.parsed[file.Path]
		if f == nil {
			f = parse(&mutators.Source{Path: file.Path, Text: file.Text}, file.Text, file.Runtime)
		}
		if f == nil || f.hasGaps {
			// A file that is too large to read has no text, and may name anything.
			if file.Text != "" || !isTestData(file.Path) {
				x.unread = append(x.unread, file.Text)
			}
			continue
		}
		name := f.syntax.Name.Name
		if f.importPath = file.ImportPath; strings.HasSuffix(name, "_test") && strings.HasSuffix(file.Path, "_test.go") {
			f.importPath += " test"
		}
		x.packageNames[f.importPath] = appendNew(x.packageNames[f.importPath], []string{name})
		x.pinnedPackages[f.importPath] = x.pinnedPackages[f.importPath] || file.HasAssembly
		for name, declared := range f.syntax.Scope.Objects {
			x.changing[symbol{f.importPath, name}] = declared.Kind == ast.Var || declared.Kind == ast.Fun
		}
		parsed = append(parsed, f)
	}
	for _, f := range parsed {
		x.add(f)
	}
	return x
}

// isTestData finds the files that a build may embed as text, so that they must stay as they are.
func isTestData(name string) bool {
	return slices.Contains(strings.Split(path.Dir(name), "/"), "testdata")
}

// add notes the mentions of one file.
func (x *mentionIndex) add(f *File) {
	mentionsIn := x.finder(f)
	pin := func(node ast.Node) {
		for _, found := range mentionsIn(node) {
			x.pinned[found.symbol] = true
		}
	}
	for _, declaration := range f.syntax.Decls {
		general, _ := declaration.(*ast.GenDecl)
		switch {
		case general != nil && general.Tok == token.IMPORT:
		case isTestData(f.source.Path):
			pin(declaration)
		case general != nil && general.Tok == token.CONST && !hasLiteral(general):
			x.runs[f] = append(x.runs[f], f.constantRuns(general, mentionsIn)...)
		default:
			for _, found := range mentionsIn(declaration) {
				if u := f.unitAround(found.Span); u == nil || u.awkward {
					x.pinned[found.symbol] = true
				} else {
					u.mentions, x.inUnits[found.symbol] = append(u.mentions, found), appendOnce(x.inUnits[found.symbol], u)
				}
			}
		}
	}
	for _, run := range x.runs[f] {
		for _, found := range run.mentions {
			x.inRuns[found.symbol] = appendOnce(x.inRuns[found.symbol], run)
		}
	}
	for _, u := range f.candidates {
		for _, part := range u.typeMakers() {
			pin(part)
		}
		// With no type written, the original value is worked out too. It must not mix the old constant with new values.
		_, isFunction := u.value.(*ast.FuncLit)
		if u.value != nil && u.valueType == nil && !isFunction && slices.ContainsFunc(mentionsIn(u.value), func(found mention) bool { return x.changing[found.symbol] }) {
			pin(u.value)
		}
	}
}

// appendOnce is for a list that gets all repeats of an item in a row.
func appendOnce[T comparable](list []T, item T) []T {
	if len(list) > 0 && list[len(list)-1] == item {
		return list
	}
	return append(list, item)
}

// hasLiteral finds a constant such as len([...]T{…}), in which a name need not be a constant's.
func hasLiteral(declaration ast.Node) bool {
	for node := range ast.Preorder(declaration) {
		switch node.(type) {
		case *ast.CompositeLit, *ast.FuncLit:
			return true
		}
	}
	return false
}

// typeMakers returns the parts of a variable's first value that may decide its type. The variable keeps that under every
// mutant, so no constant may change there. The linker's -X also needs a string to start as a constant.
func (u *unit) typeMakers() (parts []ast.Node) {
	if name, isName := u.valueType.(*ast.Ident); u.value == nil || u.valueType != nil && (!isName || name.Name != "string") {
		return nil
	}
	value := u.value
	if address, is := value.(*ast.UnaryExpr); is && address.Op == token.AND {
		value = address.X
	}
	switch value := value.(type) {
	case *ast.FuncLit:
		return []ast.Node{value.Type}
	case *ast.CompositeLit:
		if array, is := value.Type.(*ast.ArrayType); is && array.Len != nil {
			return []ast.Node{value}
		}
		return []ast.Node{value.Type}
	case *ast.CallExpr:
		// What a predeclared function returns may follow from its arguments.
		if _, isOfAPackage := value.Fun.(*ast.SelectorExpr); isOfAPackage && u.valueType == nil {
			for node := range ast.Preorder(value) {
				if array, is := node.(*ast.ArrayType); is {
					parts = append(parts, array)
				}
			}
			return parts
		}
	}
	return []ast.Node{value}
}

// finder returns the function that lists the mentions in a part of a file, in their order.
func (x *mentionIndex) finder(f *File) func(ast.Node) []mention {
	imported, bare := map[string]string{}, []string{f.importPath}
	for _, spec := range f.syntax.Imports {
		switch importPath, _ := strconv.Unquote(spec.Path.Value); {
		case spec.Name == nil:
			for _, name := range x.packageNames[importPath] {
				imported[name] = importPath
			}
		case spec.Name.Name == ".":
			bare = append(bare, importPath)
		default:
			imported[spec.Name.Name] = importPath
		}
	}
	return func(root ast.Node) (all []mention) {
		// The names of methods and fields that are declared or selected stand for nothing at the top of a package.
		members := map[*ast.Ident]bool{}
		for node := range ast.Preorder(root) {
			switch node := node.(type) {
			case *ast.FuncDecl:
				members[node.Name] = true
			case *ast.SelectorExpr:
				members[node.Sel] = true
				if qualifier, is := node.X.(*ast.Ident); is && qualifier.Obj == nil && imported[qualifier.Name] != "" {
					found := f.mention(node.Sel, imported[qualifier.Name])
					found.isQualified, members[qualifier] = true, true
					all = append(all, found)
				}
			case *ast.Ident:
				if !members[node] && (node.Obj == nil || node.Obj == f.syntax.Scope.Lookup(node.Name)) {
					for _, importPath := range bare {
						if importPath == f.importPath || node.IsExported() {
							all = append(all, f.mention(node, importPath))
						}
					}
				}
			}
		}
		return all
	}
}

func (f *File) mention(name *ast.Ident, importPath string) mention {
	return mention{Span: f.span(name), symbol: symbol{importPath, name.Name}}
}
