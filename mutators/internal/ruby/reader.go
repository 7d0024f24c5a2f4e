package ruby

import (
	"slices"
	"sort"
	"strings"

	sitterruby "github.com/tree-sitter/tree-sitter-ruby/bindings/go"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

type node = syntax.Node

// statements is the kind of node that gatherStatements adds.
const statements = "statements"

var language = syntax.NewLanguage(sitterruby.Language(), "comment")

// A reader holds what is known of one file as a whole.
type reader struct {
	g.Collector
	text     string
	heredocs []heredoc // in order
	// pinned are the assignments of locals that a pattern refers to as `^name`, in order.
	pinned []syntax.Span

	methods    map[string]*node // by name; nil where several differ in their parameters
	signatures g.Memo[*node, *g.Signature]
	platform   *g.Platform
}

func read(text string, build g.Build) (*syntax.Tree, g.Reader, error) {
	masked, err := maskFalseOpeners(maskRemainders(text))
	if err != nil {
		return nil, nil, err
	}
	tree, err := parser.Read(masked)
	if err != nil {
		return nil, nil, err
	}
	tree.Text = text
	r := &reader{text: text, methods: map[string]*node{}, platform: g.NewPlatform(build, asksForSystem)}
	if tree.Masked != "" {
		if err := r.restoreEndlessMethods(tree.Root); err != nil {
			return nil, nil, err
		}
	}
	if err := r.joinHeredocs(tree.Root); err != nil {
		return nil, nil, err
	}
	tree.Root.Walk(r.gatherStatements)
	tree.Root.Walk(r.learnMethod)
	r.pinned = findPinned(tree.Root)
	return tree, r, nil
}

// adopt gives n other children and leaves its span alone.
func (r *reader) adopt(n *node, children ...*node) {
	span := n.Span
	n.Adopt(r.text, children...)
	n.Span, n.Text = span, span.In(r.text)
}

// gatherStatements gives a run of statements a node of its own, apart from the keywords and clauses around it.
func (r *reader) gatherStatements(n *node) {
	if !n.Named || !n.Is("body_statement", "block_body", "then", "else", "ensure", "do", "begin") {
		return
	}
	first, last := -1, -1
	for i, child := range n.Children {
		if child.Named && !child.Is("rescue", "else", "ensure", "empty_statement") {
			if last = i; first < 0 {
				first = i
			}
		}
	}
	if first >= 0 {
		run := &node{Kind: statements, Named: true}
		run.Adopt(r.text, slices.Clone(n.Children[first:last+1])...)
		r.adopt(n, slices.Concat(n.Children[:first], []*node{run}, n.Children[last+1:])...)
	}
}

// codeOf returns the statements of a body or a clause, or nil.
func codeOf(n *node) *node { return n.ChildOfKind(statements) }

func findPinned(root *node) (spans []syntax.Span) {
	names := map[string]bool{}
	var assigned []*node
	root.Walk(func(n *node) {
		switch {
		case !n.Is("identifier"):
		case n.Parent.Is("variable_reference_pattern"):
			names[n.Text] = true
		case n.Parent.Is("left_assignment_list", "destructured_left_assignment", "rest_assignment", "exception_variable"),
			n.Field == "left" && n.Parent.Is("assignment", "operator_assignment"):
			assigned = append(assigned, n)
		}
	})
	for _, n := range assigned {
		if names[n.Text] {
			spans = append(spans, n.Span)
		}
	}
	slices.SortFunc(spans, func(a, b syntax.Span) int { return a.Start - b.Start })
	return spans
}

// Allows implements grammar.Reader.
func (r *reader) Allows(n *node, e g.Edit) bool {
	if e.Keeps {
		return true
	}
	// `^name` does not compile without its local, unless it goes too.
	i := sort.Search(len(r.pinned), func(i int) bool { return r.pinned[i].Start >= e.Start })
	if i < len(r.pinned) && e.Contains(r.pinned[i]) && !strings.Contains(e.In(r.text), "^"+r.pinned[i].In(r.text)) {
		return false
	}
	return !r.splitsHeredoc(e.Span) || (n.Is(heredocOpener) && strings.HasPrefix(e.Text, n.Text))
}

// Defines implements grammar.Reader.
func (r *reader) Defines(n *node) (g.Definition, bool) {
	switch {
	case n.Is("method", "singleton_method", "class", "module"):
		return g.Definition{
			Name: n.Child("name").Text, IsFunction: !n.Is("class", "module"), Keyword: n.Start, Body: n.Child("body"),
		}, true
	case n.Is("call") && n.Child("method").Spells("define_method") && n.Child("arguments").First().Is("simple_symbol"):
		name, body := n.Child("arguments").First().Text[1:], n.Child("block")
		return g.Definition{Name: name, IsFunction: true, Keyword: n.Start, Body: body}, body != nil
	}
	return g.Definition{}, false
}

// Sites implements grammar.Reader.
func (r *reader) Sites(n *node) []g.Site {
	g.Find(r, n, byKind, byPlace)
	if n.Parent != nil {
		r.statement(n)
	}
	r.findNoise(n)
	return r.Take()
}

// byKind finds the sites that a node is wherever it stands.
var byKind = map[string]func(*reader, *node){
	"binary":              (*reader).binary,
	"range":               (*reader).interval,
	"unary":               (*reader).prefix,
	"operator_assignment": (*reader).compound,
	"conditional":         (*reader).ternaryArms,
	"true":                as(g.Boolean),
	"false":               as(g.Boolean),
	"integer":             (*reader).number,
	"float":               (*reader).number,
	"rational":            (*reader).number,
	"complex":             (*reader).number,
	"string":              (*reader).stringLiteral,
	"chained_string":      (*reader).stringLiteral,
	heredocOpener:         (*reader).heredocText,
	"regex":               (*reader).pattern,
	"array":               emptied("[]"),
	"string_array":        emptied("[]"),
	"symbol_array":        emptied("[]"),
	"hash":                emptied("{}"),
	"call":                (*reader).call,
	"return":              (*reader).jump,
	"break":               (*reader).jump,
	"next":                (*reader).jump,
	"when":                (*reader).arm,
	"in_clause":           (*reader).arm,
	"else":                (*reader).otherwise,
	"rescue":              (*reader).handler,
	"rescue_modifier":     (*reader).trailingHandler,
	"simple_symbol":       (*reader).symbol,
	"splat_argument":      (*reader).spread,
	"hash_splat_argument": (*reader).spread,
}

// byPlace finds the sites that a node is because of where it stands.
var byPlace = map[g.Place]func(*reader, *node){
	{"if", "condition"}:              (*reader).condition,
	{"unless", "condition"}:          (*reader).condition,
	{"elsif", "condition"}:           (*reader).condition,
	{"if_modifier", "condition"}:     (*reader).condition,
	{"unless_modifier", "condition"}: (*reader).condition,
	{"if_guard", "condition"}:        (*reader).condition,
	{"unless_guard", "condition"}:    (*reader).condition,
	{"conditional", "condition"}:     (*reader).condition,
	{"while", "condition"}:           (*reader).loopCondition,
	{"until", "condition"}:           (*reader).loopCondition,
	{"while_modifier", "condition"}:  (*reader).loopCondition,
	{"until_modifier", "condition"}:  (*reader).loopCondition,
	{"in", ""}:                       as(g.LoopItems),
	{"method", "body"}:               (*reader).body,
	{"singleton_method", "body"}:     (*reader).body,
	{"assignment", "right"}:          (*reader).assigned,
	{"optional_parameter", "value"}:  (*reader).defaultValue,
	{"keyword_parameter", "value"}:   (*reader).defaultValue,
	{"argument_list", ""}:            (*reader).argument,
}

func as(role g.Role) func(*reader, *node) {
	return func(r *reader, n *node) { r.Add(r.siteOf(role, n)) }
}

// siteOf describes an expression that a constant may replace.
func (r *reader) siteOf(role g.Role, n *node) g.Site {
	s := g.Site{Role: role, Span: n.Span, Token: constantTokens[unwrap(n).Text]}
	if strings.HasPrefix(r.text[n.End:], "?") { // `(a)? b : c` must not call `true?`
		s.Spell = padded
	}
	return s
}

// nullable adds a site at which only null is put, and which takes the bodies of its heredocs along.
func (r *reader) nullable(s g.Site) {
	if whole, kept := r.withBodies(s.Span); whole != s.Span {
		s.Span, s.Spell = whole, map[g.Token]string{g.Null: spell[g.Null] + kept}
	}
	r.Add(s)
}

// removable adds a site whose removal takes the bodies of its heredocs along.
func (r *reader) removable(role g.Role, n *node, span syntax.Span, text string) {
	span, kept := r.withBodies(span)
	r.Removable(role, n, span, text+kept)
}

func unwrap(n *node) *node {
	for n.Is("parenthesized_statements") && len(n.Children) == 3 && n.First() != nil {
		n = n.First()
	}
	return n
}
