package goswitch

import (
	"go/ast"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/model"
	"mutbox/mutators/gosyntax"
)

// bypass matches the means to start a program or to read Go source, and any package from elsewhere that tests programs.
var bypass = regexp.MustCompile(`"(os/exec|go/\w+|plugin|golang\.org/x/tools/.*|.*(testscript|gexec|icmd|cmdtest))"|StartProcess|ForkExec|syscall\.Exec|\.go["\x60]|go:embed.*(\*|\.go)`)

// goTool matches the arguments with which a test has the go tool build something.
var goTool = regexp.MustCompile(`"go",\s*"(build|run|install)"`)

// AddState reads a file of the suite, tests included, for the variables of packages that its functions may change.
func (p *Program) AddState(name, text string) {
	set := token.NewFileSet()
	file, err := gosyntax.Parse(set, name, text)
	// What the parser could not read may do anything.
	p.MayBypass = p.MayBypass || err != nil || bypass.MatchString(text)
	p.movesLines = p.movesLines || lineDirective.MatchString(text)
	if strings.HasSuffix(name, "_test.go") && goTool.MatchString(text) {
		p.MayBypass, p.Builders[path.Dir(name)] = true, true
	}
	for _, declaration := range file.Decls {
		switch d := declaration.(type) {
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				if values, ok := spec.(*ast.ValueSpec); ok && d.Tok == token.VAR {
					for _, variable := range values.Names {
						p.variables[variable.Name] = variable.Name != "_"
					}
				}
			}
		case *ast.FuncDecl:
			if d.Body != nil {
				effects := changed(file, d)
				if body := set.File(d.Pos()); goTool.MatchString(text[body.Offset(d.Pos()):body.Offset(d.End())]) {
					effects = append(effects, startsGoTool)
				}
				for _, setting := range settings(file, d) {
					p.variables[setting], effects = true, append(effects, setting)
				}
				for _, callee := range calleeNames(file, d) {
					p.changedByName[callee] = append(p.changedByName[callee], effects...)
				}
			}
		}
	}
}

// calleeNames returns the names under which calls find a function: .Add for a method, and both Add and shop.Add for any other.
// Many packages have a function that calls the method of the same name on a default value, so the two must be told apart.
func calleeNames(file *ast.File, function *ast.FuncDecl) []string {
	if function.Recv != nil {
		return []string{"." + function.Name.Name}
	}
	return []string{function.Name.Name, file.Name.Name + "." + function.Name.Name}
}

// callsOf returns what a call such as owner.name() may be: that of a method, or of a function in another package.
func callsOf(file *ast.File, owner, name string) []string {
	if owner == "" {
		return []string{callSign + "." + name}
	}
	// An import under another name does not show what its package is called.
	if slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool { return spec.Name.String() == owner }) {
		return []string{callSign + name}
	}
	return []string{owner + callSign + "." + name, callSign + owner + "." + name}
}

// Written returns the variables that a test may change: itself, in the functions that start at these probes, or in any
// that those name.
func (p *Program) Written(test string, probes []model.Probe) []string {
	names := slices.DeleteFunc(p.effects(test, probes), func(name string) bool { return !p.variables[name] })
	slices.Sort(names)
	return slices.Compact(names)
}

// startsGoTool stands among the names that a function changes if it does that.
const startsGoTool = "the go tool"

// Builds reports whether a function, or one that it names, has the go tool build something.
func (p *Program) Builds(function string) bool {
	return slices.Contains(p.effects(function, nil), startsGoTool)
}

func (p *Program) effects(function string, probes []model.Probe) []string {
	names := slices.Clone(p.changedByName[function])
	for _, probe := range probes {
		names = append(names, p.changedAt[int(probe)]...)
	}
	followed := map[string]bool{}
	for i := 0; i < len(names); i++ {
		receiver, callee, isCall := strings.Cut(names[i], callSign)
		more, isOurs := p.changedByName[callee]
		if isCall && isOurs && !followed[names[i]] {
			names, followed[names[i]] = append(append(names, receiver), more...), true
		}
	}
	return names
}

// callSign stands between what a function is called on, if anything, and its name.
const callSign = "→"

// changingMethods are those by which the standard library's shared values change.
var changingMethods = []string{"Do", "Store", "LoadOrStore", "Swap", "CompareAndSwap", "Add", "Delete", "Set", "Reset", "Lock"}

// changed returns the names from outside a function that it assigns to, or may change in another way, and its calls. One that the
// package's initialisation changes is no test's doing.
func changed(file *ast.File, function *ast.FuncDecl) (names []string) {
	if function.Name.Name == "init" {
		return nil
	}
	add := func(target ast.Expr) {
		ast.Inspect(target, func(node ast.Node) bool {
			if index, ok := node.(*ast.IndexExpr); ok {
				ast.Inspect(index.X, func(inner ast.Node) bool { names = appendOuter(names, inner, function); return true })
				return false
			}
			names = appendOuter(names, node, function)
			return true
		})
	}
	ast.Inspect(function.Body, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.AssignStmt:
			for _, target := range node.Lhs {
				add(target)
			}
		case *ast.IncDecStmt:
			add(node.X)
		case *ast.UnaryExpr:
			if _, isNew := node.X.(*ast.CompositeLit); node.Op == token.AND && !isNew {
				add(node.X)
			}
		case *ast.CallExpr:
			if method, ok := node.Fun.(*ast.SelectorExpr); ok {
				if slices.Contains(changingMethods, method.Sel.Name) {
					add(method.X)
				}
				names = append(names, callsOf(file, strings.Join(appendOuter(nil, method.X, function), ""), method.Sel.Name)...)
			} else if name, ok := node.Fun.(*ast.Ident); ok && slices.Contains([]string{"delete", "clear", "copy"}, name.Name) && len(node.Args) > 0 {
				add(node.Args[0])
			} else if ok {
				names = append(names, callSign+name.Name)
			}
		}
		return true
	})
	return names
}

func appendOuter(names []string, node ast.Node, function *ast.FuncDecl) []string {
	name, ok := node.(*ast.Ident)
	if !ok || name.Obj != nil && function.Pos() <= name.Obj.Pos() && name.Obj.Pos() < function.End() {
		return names
	}
	return append(names, name.Name)
}

// setter matches the functions by which libraries take their settings, such as log.SetOutput.
var setter = regexp.MustCompile(`^(Set|Unset|Chdir$|Umask$)`)

// settings returns the variables of imported packages that a function assigns to, and their setters that it calls.
func settings(file *ast.File, function *ast.FuncDecl) (names []string) {
	imported := func(node ast.Expr) (member string, is bool) {
		selector, ok := node.(*ast.SelectorExpr)
		if !ok {
			return "", false
		}
		owner, ok := selector.X.(*ast.Ident)
		return selector.Sel.Name, ok && owner.Obj == nil && slices.ContainsFunc(file.Imports, func(spec *ast.ImportSpec) bool {
			return spec.Name.String() == owner.Name || strings.HasSuffix(spec.Path.Value, owner.Name+`"`)
		})
	}
	ast.Inspect(function.Body, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.AssignStmt:
			for _, target := range node.Lhs {
				if member, is := imported(target); is {
					names = append(names, member)
				}
			}
		case *ast.CallExpr:
			if member, is := imported(node.Fun); is && setter.MatchString(member) {
				names = append(names, member)
			}
		}
		return function.Name.Name != "init"
	})
	return names
}
