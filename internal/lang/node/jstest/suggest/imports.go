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
				bindings = append(bindings, required(declarator)...)
			}
		}
	}
	return bindings, isModule
}

// groupBindings returns what a file requires inside its outermost groups of tests, with an expression for each.
func groupBindings(root *mutators.Node) (bindings []binding, expressions map[binding]string) {
	expressions = map[binding]string{}
	for _, statement := range root.Parts() {
		if call := statement.First(); call.Child("function").Spells("describe", "suite") {
			for _, argument := range call.Child("arguments").Parts() {
				inner, _ := bindingsIn(argument.Child("body"))
				bindings = append(bindings, inner...)
			}
		}
	}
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

func required(declarator *mutators.Node) (bindings []binding) {
	name, call, export := declarator.Child("name"), declarator.Child("value"), wholeModule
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
		if !s.isModule {
			format = "const %s = require(%s)"
		} else if b.export == assignedModule {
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
	return b.export == wholeModule || b.export == assignedModule || b.export == "default" && s.isModule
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
