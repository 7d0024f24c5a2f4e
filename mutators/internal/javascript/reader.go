package javascript

import (
	"slices"
	"strings"
	"unsafe"

	sitterjavascript "github.com/tree-sitter/tree-sitter-javascript/bindings/go"
	sittertypescript "github.com/tree-sitter/tree-sitter-typescript/bindings/go"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

type node = syntax.Node

var (
	extras     = []string{"comment", "html_comment", "hash_bang_line"}
	javascript = dialectOf(sitterjavascript.Language(), scriptMasks, markupMasks)
	typescript = dialectOf(sittertypescript.LanguageTypescript(), scriptMasks, typeMasks)
	tsx        = dialectOf(sittertypescript.LanguageTSX(), scriptMasks, typeMasks, markupMasks)
	flow       = dialectOf(sittertypescript.LanguageTSX(), scriptMasks, flowMasks, typeMasks, markupMasks)
)

func dialectOf(grammar unsafe.Pointer, masks ...[]syntax.Mask) syntax.Dialect {
	return syntax.Dialect{
		Language: syntax.NewLanguage(grammar, extras...), Masks: slices.Concat(masks...),
		Harmless: isHarmless, Misread: comparesWithTemplate, Needless: isNeedless,
	}
}

// A reader holds what is known of one file as a whole.
type reader struct {
	g.Collector
	text string
	// types is nil in JavaScript, where no compiler refuses a mutant.
	types *types
	// loggers are the names that hold a logger; debuggers those that are one, as the debug package makes them.
	loggers, debuggers map[string]bool
	modules            map[string]string // local name to the module that it comes from
	flagAliases        map[string]bool   // the names that stand for a flag such as import.meta.vitest
	misread            map[*node]bool    // the nodes that are not what the parser takes them for

	functions  map[string]*node // by name; nil where several have it
	doubted    map[string]bool  // the names that the code tests for a missing value
	signatures g.Memo[*node, *g.Signature]
	platform   *g.Platform
}

func readJavaScript(text string, build g.Build) (*syntax.Tree, g.Reader, error) {
	tree, err := parse(javascript, text)
	if err != nil && strings.Contains(text, "@flow") { // TypeScript's parser knows most of Flow's annotations
		tree, err = parse(flow, text)
	}
	if err != nil {
		return nil, nil, err
	}
	return tree, newReader(tree, nil, build), nil
}

func readTypeScript(dialect syntax.Dialect) func(string, g.Build) (*syntax.Tree, g.Reader, error) {
	return func(text string, build g.Build) (*syntax.Tree, g.Reader, error) {
		tree, err := parse(dialect, text)
		if err != nil {
			return nil, nil, err
		}
		return tree, newReader(tree, learnTypes(tree.Root), build), nil
	}
}

func parse(dialect syntax.Dialect, text string) (*syntax.Tree, error) {
	tree, err := dialect.Read(text)
	if err == nil {
		regroupAll(text, tree.Root)
	}
	return tree, err
}

// isHarmless finds what the grammar lacks in code that is never mutated: `<in out T>`, `export type *`.
func isHarmless(fault *node) bool {
	return fault.Kind == "ERROR" && !strings.ContainsAny(fault.Text, "(){}[]<>;=\n") &&
		(fault.Within("type_parameters", "interface_declaration", "type_alias_declaration") != nil ||
			fault.Parent.Is("export_statement") && fault.Spells("type"))
}

func newReader(tree *syntax.Tree, known *types, build g.Build) *reader {
	r := &reader{
		text: tree.Text, types: known, flagAliases: map[string]bool{},
		loggers: map[string]bool{}, debuggers: map[string]bool{}, modules: map[string]string{}, misread: map[*node]bool{},
		functions: map[string]*node{}, doubted: map[string]bool{}, platform: g.NewPlatform(build, asksForSystem),
	}
	tree.Root.Walk(r.learnFunctions)
	tree.Root.Walk(r.learnLoggers)
	tree.Root.Walk(r.learnTestNames)
	r.learnFlagAliases(tree.Root)
	tree.Root.Walk(r.learnMisreadings)
	return r
}

// Sites implements grammar.Reader.
func (r *reader) Sites(n *node) []g.Site {
	g.Find(r, n, byKind, byPlace)
	r.findNoise(n)
	sites := r.Take()
	for i := range sites {
		sites[i].IllTyped = sites[i].IllTyped || r.types != nil && r.types.refuses(sites[i], n)
	}
	return slices.DeleteFunc(sites, func(s g.Site) bool { return s.IllTyped && !mattersUnchecked(s, n) })
}

// byKind finds the sites that a node is wherever it stands.
var byKind = map[string]func(*reader, *node){
	"binary_expression":               (*reader).binary,
	"unary_expression":                (*reader).prefix,
	"update_expression":               (*reader).step,
	"augmented_assignment_expression": (*reader).compound,
	"ternary_expression":              (*reader).ternary,
	"true":                            as(g.Boolean),
	"false":                           as(g.Boolean),
	"number":                          (*reader).number,
	"string":                          (*reader).stringLiteral,
	"template_string":                 (*reader).stringLiteral,
	"regex":                           (*reader).regexLiteral,
	"array":                           emptied("[]"),
	"object":                          emptied("{}"),
	"member_expression":               (*reader).optionalChain,
	"subscript_expression":            (*reader).optionalChain,
	"call_expression":                 (*reader).call,
	"if_statement":                    (*reader).ifStatement,
	"do_statement":                    (*reader).doWhile,
	"break_statement":                 (*reader).jump,
	"continue_statement":              (*reader).jump,
	"expression_statement":            (*reader).statement,
	"throw_statement":                 (*reader).statement,
	"statement_block":                 (*reader).body,
	"switch_case":                     (*reader).arm,
	"switch_default":                  (*reader).arm,
	"catch_clause":                    (*reader).handler,
	"decorator":                       (*reader).decorator,
	"await_expression":                (*reader).await,
	"spread_element":                  (*reader).spread,
	"jsx_attribute":                   (*reader).prop,
}

// byPlace finds the sites that a node is because of where it stands.
var byPlace = map[g.Place]func(*reader, *node){
	{"while_statement", "condition"}:       (*reader).loopCondition,
	{"for_statement", "condition"}:         (*reader).loopCondition,
	{"for_in_statement", "right"}:          (*reader).loopItems,
	{"markup_condition", ""}:               (*reader).condition,
	{"markup_items", ""}:                   (*reader).loopItems,
	{"return_statement", ""}:               result(g.Returned),
	{"arrow_function", "body"}:             result(g.LambdaBody),
	{"variable_declarator", "value"}:       (*reader).assigned,
	{"assignment_expression", "right"}:     (*reader).assigned,
	{"field_definition", "value"}:          (*reader).assigned,
	{"public_field_definition", "value"}:   (*reader).assigned,
	{"assignment_pattern", "right"}:        (*reader).defaultValue,
	{"object_assignment_pattern", "right"}: (*reader).defaultValue,
	{"required_parameter", "value"}:        (*reader).defaultValue,
	{"arguments", ""}:                      (*reader).argument,
}

func as(role g.Role) func(*reader, *node) {
	return func(r *reader, n *node) { r.Add(siteOf(role, n)) }
}

func siteOf(role g.Role, n *node) g.Site {
	s := g.Site{Role: role, Span: n.Span}
	if inner := unwrap(n); len(inner.Text) <= len("undefined") { // hashing a long text at every level would not be linear
		s.Token = constantTokens[inner.Text]
	}
	return s
}

// unwrap takes off what does nothing at run time: parentheses and TypeScript's `!`.
func unwrap(n *node) *node { return n.Inside("parenthesized_expression", "non_null_expression") }
