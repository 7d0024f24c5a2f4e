package python

import (
	"fmt"
	"strings"

	sitterpython "github.com/tree-sitter/tree-sitter-python/bindings/go"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

type node = syntax.Node

// maxIndents keeps tree-sitter's stack of indents within its fixed buffer. Python itself stops at 100 levels.
const maxIndents = 300

var language = syntax.NewLanguage(sitterpython.Language(), "comment", "line_continuation")

// A reader holds what is known of one file as a whole.
type reader struct {
	g.Collector
	text     string
	imports  map[string]string // local name to dotted name
	loggers  map[string]bool
	shadowed map[string]bool // the names of built-in types that the file binds itself
	keywords map[keyword]bool
	needs    map[*node][]syntax.Span
	tests    map[*node]bool
	clashing map[*node]bool // the mapping patterns in which a changed key could equal another

	callables  map[callable]*node
	signatures g.Memo[*node, *g.Signature]
	platform   *g.Platform
}

func read(text string, build g.Build) (*syntax.Tree, g.Reader, error) {
	if countIndents(text) > maxIndents {
		return nil, nil, fmt.Errorf("%w (over %d depths of indentation)", syntax.ErrTooDeep, maxIndents)
	}
	tree, err := parser.Read(text)
	if err != nil {
		return nil, nil, err
	}
	r := &reader{text: text, imports: map[string]string{}, loggers: map[string]bool{}, shadowed: map[string]bool{}, keywords: map[keyword]bool{}}
	r.clashing, r.callables, r.platform = map[*node]bool{}, map[callable]*node{}, g.NewPlatform(build, asksForSystem)
	r.platform.Also = holdsOnEveryPython
	var invalid *node
	var yields, nonlocals []*node
	tree.Root.Walk(func(n *node) {
		r.regroup(n)
		r.learnNames(n)
		switch {
		case invalid == nil && isInvalid(n):
			invalid = n
		case n.Kind == "yield" && n.Named:
			yields = append(yields, n)
		case n.Kind == "dict_pattern":
			r.clashing[n] = !hasDistinctTextKeys(n)
		case n.Kind == "nonlocal_statement":
			nonlocals = append(nonlocals, n.Parts()...)
		}
	})
	if invalid != nil {
		return nil, nil, syntax.ErrorAt(text, invalid.Start)
	}
	r.needs, r.tests = findNeeds(tree.Root, yields, nonlocals), r.findTests(tree.Root)
	return tree, r, nil
}

func countIndents(text string) int {
	widths := map[int]bool{}
	for line := range strings.Lines(text) {
		indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		widths[len(indent)+7*strings.Count(indent, "\t")] = true
	}
	return len(widths)
}

// isInvalid finds what tree-sitter accepts and Python 3 does not.
func isInvalid(n *node) bool {
	switch n.Kind {
	case "exec_statement", "<>":
		return true
	case "print_statement":
		return !n.First().Is("chevron")
	case "block":
		return n.First() == nil
	case "try_statement":
		return !n.Child("body").NextPart().Is("except_clause", "finally_clause")
	}
	return false
}

// Defines implements grammar.Reader.
func (r *reader) Defines(n *node) (g.Definition, bool) {
	if n.Kind == "decorated_definition" {
		n = n.Child("definition")
	} else if !n.Is("function_definition", "class_definition") || n.Field == "definition" {
		return g.Definition{}, false
	}
	return g.Definition{
		Name: n.Child("name").Text, IsFunction: n.Kind == "function_definition", Keyword: n.Start, Body: n.Child("body"),
	}, true
}

// Sites implements grammar.Reader.
func (r *reader) Sites(n *node) []g.Site {
	g.Find(r, n, byKind, byPlace)
	r.findNoise(n)
	r.unreachable(n)
	return r.Take()
}

// byKind finds the sites that a node is wherever it stands.
var byKind = map[string]func(*reader, *node){
	"binary_operator":      (*reader).binary,
	"boolean_operator":     (*reader).binary,
	"comparison_operator":  (*reader).binary,
	"unary_operator":       (*reader).prefix,
	"not_operator":         (*reader).prefix,
	"augmented_assignment": (*reader).compound,
	"true":                 as(g.Boolean),
	"false":                as(g.Boolean),
	"integer":              (*reader).number,
	"float":                (*reader).number,
	"string":               (*reader).stringLiteral,
	"concatenated_string":  (*reader).stringLiteral,
	"list":                 emptied("[]"),
	"tuple":                emptied("()"),
	"dictionary":           emptied("{}"),
	"set":                  emptied("set()"),
	"call":                 (*reader).callee,
	"break_statement":      as(g.Jump),
	"continue_statement":   as(g.Jump),
	"expression_statement": (*reader).statement,
	"raise_statement":      (*reader).statement,
	"type_alias_statement": (*reader).statement,
	"case_clause":          (*reader).arm,
	"except_clause":        (*reader).handler,
	"decorator":            (*reader).decorator,
	"with_item":            (*reader).lock,
	"delete_statement":     (*reader).deletion,
	"await":                (*reader).await,
}

// byPlace finds the sites that a node is because of where it stands.
var byPlace = map[g.Place]func(*reader, *node){
	{"if_statement", "condition"}:        (*reader).condition,
	{"elif_clause", "condition"}:         (*reader).condition,
	{"if_clause", ""}:                    (*reader).condition,
	{"conditional_expression", ""}:       (*reader).ternaryPart,
	{"if_statement", "consequence"}:      (*reader).consequence,
	{"elif_clause", "consequence"}:       (*reader).consequence,
	{"while_statement", "condition"}:     as(g.LoopCondition),
	{"for_statement", "right"}:           (*reader).loopItems,
	{"except_clause", "value"}:           (*reader).caughtType,
	{"return_statement", ""}:             result(g.Returned),
	{"function_definition", "body"}:      (*reader).body,
	{"assignment", "right"}:              (*reader).assigned,
	{"lambda", "body"}:                   result(g.LambdaBody),
	{"default_parameter", "value"}:       (*reader).defaultValue,
	{"typed_default_parameter", "value"}: (*reader).defaultValue,
	{"argument_list", ""}:                (*reader).argument,
	{"call", "arguments"}:                (*reader).loneGenerator,
	{"slice", ""}:                        (*reader).sliceBound,
	{"list", ""}:                         (*reader).spread,
	{"tuple", ""}:                        (*reader).spread,
	{"set", ""}:                          (*reader).spread,
	{"dictionary", ""}:                   (*reader).spread,
}

func as(role g.Role) func(*reader, *node) {
	return func(r *reader, n *node) { r.Add(siteOf(role, n)) }
}

func siteOf(role g.Role, n *node) g.Site {
	return g.Site{Role: role, Span: n.Span, Token: constantTokens[unwrap(n).Text]}
}

func unwrap(n *node) *node { return n.Inside("parenthesized_expression") }
