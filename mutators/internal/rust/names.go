package rust

import (
	"sort"

	g "mutbox/mutators/internal/grammar"
)

// names is what the file says of its own items and variables.
type names struct {
	// items, fields and functions hold declarations by name; nil stands for several that disagree on the type.
	items, fields, functions map[string]*node
	ownTypes, imported       map[string]bool
	locals                   map[localName][]*local
	// divisors and lengths are the names whose value the compiler checks: against zero, and against a list of items.
	divisors, lengths map[string]bool
}

type localName struct {
	function *node
	name     string
}

// A local is one binding of a variable.
type local struct {
	from        int   // the offset at which it comes into scope
	declaration *node // a let or a parameter; nil within a pattern
	deferred    bool  // declared without a value
	// passed is true if the whole variable goes somewhere that may tell its type.
	passed bool
}

func (r *reader) learnNames() {
	r.names = names{
		items: map[string]*node{}, fields: map[string]*node{}, functions: map[string]*node{},
		ownTypes: map[string]bool{}, imported: map[string]bool{}, locals: map[localName][]*local{},
		divisors: map[string]bool{}, lengths: map[string]bool{},
	}
	r.walkBuilt(r.Root, r.learnName)
	for _, bindings := range r.locals {
		sort.SliceStable(bindings, func(i, j int) bool { return bindings[i].from < bindings[j].from })
	}
	r.walkBuilt(r.Root, r.learnUse)
}

func (r *reader) learnName(n *node) {
	switch n.Kind {
	case "const_item", "static_item":
		declare(r.items, n, "type")
	case "field_declaration":
		declare(r.fields, n, "type")
	case "function_item", "function_signature_item":
		declare(r.functions, n, "return_type")
	case "struct_item", "enum_item", "type_parameter":
		r.ownTypes[n.Child("name").Text] = true
	case "use_declaration":
		n.Walk(func(name *node) { r.imported[name.Text] = true })
	case "identifier", "shorthand_field_identifier":
		r.bind(n)
	}
}

func declare(table map[string]*node, n *node, typeField string) {
	name := n.Child("name").Text
	if other, seen := table[name]; seen && (other == nil || typeName(other.Child(typeField)) != typeName(n.Child(typeField))) {
		n = nil
	}
	table[name] = n
}

// patternOf returns the whole pattern that n is a part of, or nil.
func patternOf(n *node) *node {
	n = n.Outermost("tuple_pattern", "tuple_struct_pattern", "struct_pattern", "field_pattern", "slice_pattern", "ref_pattern", "mut_pattern",
		"reference_pattern", "captured_pattern", "or_pattern", "range_pattern", "negative_literal")
	if n.Field == "pattern" || n.Parent.Is("closure_parameters") || n.Parent.Is("match_pattern") && n.Field == "" {
		return n
	}
	return nil
}

func (r *reader) bind(name *node) {
	pattern := patternOf(name)
	if pattern == nil || name.Field == "type" {
		return
	}
	l := &local{from: pattern.End, deferred: pattern.Parent.Is("let_declaration") && pattern.Parent.Child("value") == nil}
	if pattern.Parent.Is("let_declaration", "let_condition") {
		l.from = pattern.Parent.End
	}
	if pattern == name && pattern.Parent.Is("let_declaration", "parameter") {
		l.declaration = pattern.Parent
	}
	key := localName{name.Within("function_item"), name.Text}
	r.locals[key] = append(r.locals[key], l)
}

// localOf returns the latest binding of a name in its function, or nil.
func (r *reader) localOf(name *node) *local {
	if !name.Is("identifier") {
		return nil
	}
	bindings := r.locals[localName{name.Within("function_item"), name.Text}]
	if i := sort.Search(len(bindings), func(i int) bool { return bindings[i].from > name.Start }); i > 0 {
		return bindings[i-1]
	}
	return nil
}

// declarationOf returns the let, parameter, constant or field that an expression names, or nil.
func (r *reader) declarationOf(n *node) *node {
	if l := r.localOf(n); l != nil {
		return l.declaration
	}
	switch {
	case n.Is("identifier"), n.Is("scoped_identifier") && n.Child("path").Spells("Self"):
		return r.items[lastName(n)]
	case n.Is("field_expression"):
		return r.fields[lastName(n)]
	}
	return nil
}

func (r *reader) learnUse(n *node) {
	switch {
	case n.Field == "right" && n.Parent.Child("operator").Is("/", "%", "/=", "%="):
		for n = unwrap(n); n.Is("type_cast_expression"); {
			n = unwrap(n.Child("value"))
		}
		r.divisors[lastName(n)] = true
	case n.Is("array_type") && n.Child("length") != nil && n.Parent.Child("value").Child("length") == nil:
		n.Child("length").Walk(func(name *node) { r.lengths[name.Text] = true })
	case n.Is("identifier") && patternOf(n) == nil:
		name := n
		if n.Parent.Is("reference_expression") {
			n = n.Parent
		}
		isPassed := n.Parent.Is("block", "return_expression", "tuple_expression", "field_initializer", "shorthand_field_initializer") ||
			n.Parent.Is("arguments") && n.Parent.Parent.Is("call_expression")
		if l := r.localOf(name); l != nil && isPassed {
			l.passed = true
		}
	}
}

// untypedValue returns the value of a `let` without a type, or nil.
func (l *local) untypedValue() *node {
	if l == nil || l.declaration.Child("type") != nil {
		return nil
	}
	return l.declaration.Child("value")
}

// isFilledLater finds `let v = Vec::new()`, whose type comes from what is then put into it.
func (l *local) isFilledLater() bool {
	value := l.untypedValue()
	return value.Spells("None", "vec![]") ||
		value.Is("call_expression") && containers[lastName(value.Child("function").Child("path"))] &&
			value.Child("function").Child("path").Child("type_arguments") == nil && calledName(value) != "from"
}

// polymorphic holds the functions that return whichever type is asked of them.
var polymorphic = g.Set("collect", "parse", "into", "try_into", "sum", "product", "default", "unzip", "transmute", "zeroed")

// takesTypeFromUse finds `let v = items.collect()`, whose type comes from where it goes.
func (l *local) takesTypeFromUse() bool {
	value := l.untypedValue()
	for {
		switch name := calledName(value); {
		case value.Is("try_expression", "unsafe_block", "block"):
			value = value.First()
		case name == "unwrap" || name == "expect" || name == "ok" || name == "map_err":
			value = value.Child("function").Child("value")
		default:
			return polymorphic[name] && !value.Child("function").Is("generic_function")
		}
	}
}
