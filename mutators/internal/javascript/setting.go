package javascript

import (
	"cmp"
	"strings"

	g "mutbox/mutators/internal/grammar"
)

// settingOf takes the innermost setting that is not local to a callback.
func settingOf(n *node) (setting g.Setting) {
	for ; n != nil; n = n.Parent {
		switch {
		case n.Named && n.Is(functionKinds...) && !runsAtOnce(n):
			setting = g.Setting{}
		case setting.Name != "":
		case n.Is("variable_declarator") && n.Child("name").Is("identifier"):
			setting = variableSetBy(n, n.Child("name").Text, n.Child("value"))
		case n.Is("variable_declarator") && len(boundIn(n.Child("name"))) > 0:
			setting = variableSetBy(n, "{ "+strings.Join(boundIn(n.Child("name")), ", ")+" }", n.Child("value"))
		case n.Is("export_statement") && n.Child("value") != nil:
			if exported := withValue(g.Setting{Name: "default", Scope: n.Start}, n.Child("value")); exported.Value.End > 0 {
				setting = exported
			}
		case n.Is("assignment_expression", "augmented_assignment_expression") && isPath(n.Child("left")):
			setting = variableSetBy(n, n.Child("left").Text, n.Child("right"))
		case n.Is("field_definition", "public_field_definition") && n.ChildOfKind("static") != nil:
			setting = staticFieldSetBy(n)
		}
	}
	return setting
}

func variableSetBy(n *node, target string, value *node) g.Setting {
	for !n.Parent.Is("program", "statement_block") {
		n = n.Parent
	}
	return withValue(g.Setting{Name: target, Read: target, Scope: n.Start}, value)
}

// staticFieldSetBy reads the field from within its class, which may have no name and may keep the field private.
func staticFieldSetBy(field *node) g.Setting {
	key, class := cmp.Or(field.Child("property"), field.Child("name")), field.Parent.Parent
	if !key.Is("property_identifier", "private_property_identifier") {
		return g.Setting{}
	}
	owner := cmp.Or(spellName(class.Child("name")), spellName(holderOf(class)), "this")
	setting := g.Setting{Name: owner + "." + key.Text, Read: "this." + key.Text, Scope: field.Parent.Start + 1, InClass: true}
	return withValue(setting, field.Child("value"))
}

// withValue leaves out a class or a function, which would lose the name that it takes from its variable.
func withValue(setting g.Setting, value *node) g.Setting {
	if value != nil && !value.Is(classKinds...) && !value.Is(functionKinds...) {
		setting.Value = value.Span
	}
	return setting
}

// runsAtOnce reports whether a function is called where it stands, or is given to one that is, as a UMD factory is.
func runsAtOnce(function *node) bool {
	n := function
	for n.Parent.Is("parenthesized_expression") || n.Field == "object" && n.Parent.Child("property").Spells("call", "apply") {
		n = n.Parent
	}
	if n.Parent.Is("arguments") {
		return unwrapped(n.Parent.Parent.Child("function")).Is(functionKinds...)
	}
	return n.Field == "function"
}
