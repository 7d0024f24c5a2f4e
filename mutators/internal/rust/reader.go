package rust

import (
	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

type node = syntax.Node

// A reader holds what is known of one file as a whole.
type reader struct {
	g.Collector
	*file
	names
	types         g.Memo[*node, string]
	integerTypes  g.Memo[*node, string]
	constants     g.Memo[*node, constant]
	discriminants g.Memo[*node, discriminants]
	results       map[*node]*node // the type that an expression is returned as
	ending        map[*node]bool  // the loops that a break without a value leaves
	platform      *g.Platform
}

func read(text string, build g.Build) (*syntax.Tree, g.Reader, error) {
	f, err := parse(text, build)
	if err != nil {
		return nil, nil, err
	}
	r := &reader{file: f, results: map[*node]*node{}, ending: map[*node]bool{}, platform: g.NewPlatform(build, asksForSystem)}
	r.learnNames()
	r.walkBuilt(r.Root, r.learnFlow)
	return f.Tree, r, nil
}

// Defines implements grammar.Reader.
func (r *reader) Defines(n *node) (g.Definition, bool) {
	d := g.Definition{IsFunction: n.Is("function_item"), Keyword: n.Start, Body: n.Child("body")}
	switch {
	case n.Is("function_item", "mod_item", "trait_item", "enum_item"):
		d.Name = n.Child("name").Text
	case n.Is("impl_item"):
		d.Name = typeName(n.Child("type"))
	default:
		return d, false
	}
	return d, true
}

// Inert implements grammar.Reader: tests, code that is not built, attributes, imports, macros and types.
func (r *reader) Inert(n *node) bool {
	switch n.Field {
	case "type", "return_type", "type_arguments", "type_parameters", "parameters", "field":
		return true
	}
	return r.unbuilt[n] || n.Is("attribute_item", "inner_attribute_item", "use_declaration", "macro_definition", "token_tree",
		"extern_modifier", "foreign_mod_item", "where_clause", "trait_bounds", "bracketed_type") || n.Field == "trait"
}

var logLevels = g.Set("trace", "debug", "info", "warn", "error", "log", "event")

// Excluded implements grammar.Reader.
func (r *reader) Excluded(n *node) string {
	switch {
	case r.skipped[n]:
		return "mutants::skip"
	case n.Is("expression_statement") && isLogging(n.First()):
		return g.LoggingReason
	}
	return ""
}

func isLogging(n *node) bool { return logLevels[macroName(n)] }

// Sites implements grammar.Reader.
func (r *reader) Sites(n *node) []g.Site {
	g.Find(r, n, byKind, byPlace)
	if returned := r.results[n]; returned != nil {
		r.returned(n, returned)
	}
	r.findNoise(n)
	return r.Take()
}

// byKind finds the sites that a node is wherever it stands.
var byKind = map[string]func(*reader, *node){
	"binary_expression":        (*reader).binary,
	"unary_expression":         (*reader).prefix,
	"compound_assignment_expr": (*reader).compound,
	"assignment_expression":    (*reader).bareAssignment,
	"boolean_literal":          (*reader).boolean,
	"integer_literal":          (*reader).number,
	"float_literal":            (*reader).number,
	"string_literal":           (*reader).stringLiteral,
	"raw_string_literal":       (*reader).stringLiteral,
	"array_expression":         (*reader).array,
	macroCall:                  (*reader).vector,
	"call_expression":          (*reader).callee,
	"range_expression":         (*reader).slice,
	"break_expression":         (*reader).jump,
	"continue_expression":      (*reader).jump,
	"expression_statement":     (*reader).statement,
	"if_expression":            (*reader).branches,
	"match_arm":                (*reader).arm,
	"let_declaration":          (*reader).lock,
}

// byPlace finds the sites that a node is because of where it stands.
var byPlace = map[g.Place]func(*reader, *node){
	{"if_expression", "condition"}:     (*reader).condition,
	{"match_pattern", "condition"}:     (*reader).condition,
	{"while_expression", "condition"}:  (*reader).loopCondition,
	{"for_expression", "value"}:        (*reader).loopItems,
	{"function_item", "body"}:          (*reader).body,
	{"let_declaration", "value"}:       (*reader).assigned,
	{"const_item", "value"}:            (*reader).assigned,
	{"static_item", "value"}:           (*reader).assigned,
	{"assignment_expression", "right"}: (*reader).assigned,
	{"closure_expression", "body"}:     (*reader).closureBody,
	{"arguments", ""}:                  (*reader).argument,
}

func unwrap(n *node) *node { return n.Inside("parenthesized_expression") }

// lastName returns the name in which a path or a chain of fields ends.
func lastName(n *node) string {
	switch {
	case n == nil:
		return ""
	case n.Is("scoped_identifier", "scoped_type_identifier"):
		return n.Child("name").Text
	case n.Is("field_expression"):
		return n.Child("field").Text
	case n.Is("generic_function"):
		return lastName(n.Child("function"))
	case n.Is("generic_type"):
		return lastName(n.Child("type"))
	}
	return n.Text
}

// calledName returns the name of the function or method that n calls, or "".
func calledName(n *node) string {
	if !n.Is("call_expression") {
		return ""
	}
	return lastName(n.Child("function"))
}
