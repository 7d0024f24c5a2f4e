package suggest

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mutbox/mutators"
)

// wholeModule stands for all that a module exports, and assignedModule for TypeScript's import a = require("a").
const wholeModule, assignedModule = "*", "="

// globalOfModule stands for a global variable that a module sets as it loads.
const globalOfModule = "global "

// A binding is a name that a file gives to something from another module.
type binding struct{ name, module, export string }

// bindingsIn returns what a file imports at its top level. isModule says that it does so with import statements.
func bindingsIn(root *mutators.Node) (bindings []binding, isModule bool) {
	isModule = root.ChildOfKind("import_statement") != nil
	for _, statement := range root.Parts() {
		if statement.Is("import_statement") && statement.ChildOfKind("type") == nil {
			bindings = append(bindings, imported(statement)...)
		} else if statement.Is("lexical_declaration", "variable_declaration") && !isModule {
			for _, declarator := range statement.Parts() {
				bindings = append(bindings, required(declarator.Child("name"), declarator.Child("value"))...)
			}
		}
	}
	return bindings, isModule
}

// innerBindings returns what a file requires anywhere but in its top-level declarations, with an expression for each.
// It leaves out the tests themselves, since one may require a module to see it fail.
func innerBindings(root *mutators.Node) (bindings []binding, expressions map[binding]string) {
	var visit func(n *mutators.Node)
	visit = func(n *mutators.Node) {
		switch {
		case n.Is("call_expression") && n.FirstToken().Spells("it", "test", "specify"):
			return
		case n.Is("variable_declarator") && n.Parent.Parent != root:
			bindings = append(bindings, required(n.Child("name"), n.Child("value"))...)
		case n.Is("assignment_expression") && n.Child("left").Is("identifier", "object_pattern"):
			bindings = append(bindings, required(n.Child("left"), n.Child("right"))...)
		}
		for _, child := range n.Children {
			visit(child)
		}
	}
	visit(root)
	expressions = map[binding]string{}
	for _, b := range bindings {
		if expressions[b] = fmt.Sprintf("require(%q)", b.module); b.export != wholeModule {
			expressions[b] += "." + b.export
		}
	}
	return bindings, expressions
}

func imported(statement *mutators.Node) (bindings []binding) {
	if clause := statement.ChildOfKind("import_require_clause"); clause != nil {
		return []binding{{clause.First().Text, unquoted(clause.ChildOfKind("string")), assignedModule}}
	}
	module := unquoted(statement.Child("source"))
	for _, part := range statement.ChildOfKind("import_clause").Parts() {
		switch {
		case part.Is("identifier"):
			bindings = append(bindings, binding{part.Text, module, "default"})
		case part.Is("namespace_import"):
			bindings = append(bindings, binding{part.First().Text, module, wholeModule})
		default:
			for _, specifier := range part.Parts() {
				if specifier.Child("name") != nil && specifier.ChildOfKind("type") == nil {
					bindings = append(bindings, binding{specifier.LastChild().Text, module, specifier.Child("name").Text})
				}
			}
		}
	}
	return bindings
}

// required returns the bindings of a name or a pattern that is given the value of a call.
func required(name, call *mutators.Node) (bindings []binding) {
	export := wholeModule
	if call.Is("member_expression") {
		call, export = call.Child("object"), call.Child("property").Text
	}
	module := call.Child("arguments").First()
	if !call.Child("function").Spells("require") || !module.Is("string") {
		return nil
	}
	if name.Is("identifier") {
		return []binding{{name.Text, unquoted(module), export}}
	}
	for _, part := range name.Parts() {
		if part.Is("shorthand_property_identifier_pattern") && export == wholeModule {
			bindings = append(bindings, binding{part.Text, unquoted(module), part.Text})
		} else if part.Is("pair_pattern") && part.Child("value").Is("identifier") && export == wholeModule {
			bindings = append(bindings, binding{part.Child("value").Text, unquoted(module), part.Child("key").Text})
		}
	}
	return bindings
}

func unquoted(literal *mutators.Node) string {
	if !literal.Is("string") {
		return ""
	}
	return literal.Text[1 : len(literal.Text)-1]
}

// moved returns the name by which a file in one folder imports what a file in another imports as module.
func moved(module, from, to string) string {
	if from == to || !strings.HasPrefix(module, ".") {
		return module
	}
	// Both folders are relative to the project's root, so there is always a way.
	way, _ := filepath.Rel(path.Join("/", to), path.Join("/", from))
	if module = path.Join(way, module); module == "." || module == ".." || strings.HasPrefix(module, "../") {
		return module
	}
	return "./" + module
}

// importLines keeps the order of the bindings, and joins the named ones from one module.
func (s Style) importLines(bindings []binding) (lines []string) {
	named := map[string][]string{}
	for _, b := range bindings {
		if !s.isWhole(b) {
			named[b.module] = append(named[b.module], s.specifier(b))
		}
	}
	for _, b := range bindings {
		target := b.name
		if !s.isWhole(b) {
			target = "{ " + strings.Join(named[b.module], ", ") + " }"
		} else if b.export == wholeModule && s.isModule {
			target = "* as " + b.name
		}
		format := "import %s from %s"
		switch {
		case b.export == globalOfModule && s.isModule:
			format = "import %[2]s"
		case b.export == globalOfModule:
			format = "require(%[2]s)"
		case !s.isModule:
			format = "const %s = require(%s)"
		case b.export == assignedModule:
			format = "import %s = require(%s)"
		}
		if line := fmt.Sprintf(format, target, s.Quote+b.module+s.Quote) + s.Semicolon; !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// isWhole reports whether a binding stands outside braces.
func (s Style) isWhole(b binding) bool {
	return b.export == wholeModule || b.export == assignedModule || b.export == globalOfModule || b.export == "default" && s.isModule
}

func (s Style) specifier(b binding) string {
	switch {
	case b.export == b.name:
		return b.name
	case s.isModule:
		return b.export + " as " + b.name
	}
	return b.export + ": " + b.name
}
