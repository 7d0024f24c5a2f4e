package javascript

import (
	"cmp"
	"strings"

	g "mutbox/mutators/internal/grammar"
)

var (
	functionKinds = []string{
		"function_declaration", "generator_function_declaration", "function_expression", "generator_function",
		"arrow_function", "method_definition",
	}
	classKinds = []string{"class_declaration", "abstract_class_declaration", "class"}
)

// Defines implements grammar.Reader. A function or class without a name takes that of what it is assigned to.
func (r *reader) Defines(n *node) (g.Definition, bool) {
	if !n.Is(functionKinds...) && !n.Is(classKinds...) && !n.Is("internal_module", "module") {
		return g.Definition{}, false
	}
	name := spellName(n.Child("name"))
	if name == "" || n.Parent.Is("assignment_expression") {
		name = cmp.Or(spellName(holderOf(n)), name)
	}
	if name == "" && n.Parent.Is("export_statement") {
		name = "default"
	}
	keyword := n.Children[0]
	for keyword.Is("decorator") {
		keyword = keyword.Next()
	}
	d := g.Definition{Name: name, IsFunction: n.Is(functionKinds...), Keyword: keyword.Start, Body: n.Child("body")}
	// `module.exports = class Cart` is known as Cart.
	if own := spellName(n.Child("name")); name == "exports" && own != "" {
		d.Name, d.FirstName = own, name
	}
	return d, name != ""
}

// holderOf returns the variable, field or key that gets the value n, or nil.
func holderOf(n *node) *node {
	switch {
	case n.Parent.Is("assignment_expression") && n.Field == "right":
		return n.Parent.Child("left")
	case n.Field == "value":
		return cmp.Or(n.Parent.Child("name"), n.Parent.Child("property"), n.Parent.Child("key"))
	}
	return nil
}

// spellName writes `Cart.prototype.add` as `Cart.add` and `exports.add` as `add`. It returns "" for what is no name.
func spellName(n *node) string {
	switch {
	case n.Is("member_expression"):
		owner, name := spellName(n.Child("object")), n.Child("property").Text
		switch {
		case name == "prototype":
			return owner
		case owner == "" || owner == "exports" || owner == "module":
			return name
		}
		return owner + "." + name
	case n.Is("string"):
		return strings.Join(strings.Fields(contentOf(n)), " ")
	case n.Is("computed_property_name"):
		return "[" + spellName(n.First()) + "]"
	case n.Is("identifier", "property_identifier", "private_property_identifier", "type_identifier", "nested_identifier", "number"):
		return n.Text
	}
	return ""
}

// lastName returns the name in which a reference ends, or "".
func lastName(n *node) string {
	if n = unwrap(n); n.Is("member_expression") {
		n = n.Child("property")
	}
	if n.Is("identifier", "property_identifier", "private_property_identifier") {
		return n.Text
	}
	return ""
}

// calleeOf returns what a call or a `new` calls, or nil.
func calleeOf(call *node) *node { return cmp.Or(call.Child("function"), call.Child("constructor")) }

// contentOf returns the text between a literal's quotes.
func contentOf(literal *node) string { return literal.Text[1 : len(literal.Text)-1] }
