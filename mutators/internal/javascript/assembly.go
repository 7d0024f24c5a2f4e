package javascript

import (
	"errors"
	"slices"

	"mutbox/mutators/internal/markup"
	"mutbox/mutators/internal/syntax"
)

// useKinds names the node that stands around each expression of a template.
var useKinds = map[markup.Use]string{
	markup.Value: "markup_value", markup.Handler: "markup_value", markup.Condition: "markup_condition", markup.Items: "markup_items",
}

// An assembly gathers the parsed pieces of a component.
type assembly struct {
	text     string
	parts    []*node
	comments []syntax.Span
	// fault is the earliest in the text, and err any error that has no place.
	fault *syntax.Unreadable
	err   error
}

// parse returns the program of a piece of code that stands at an offset, or nil if it has a fault.
func (a *assembly) parse(dialect syntax.Dialect, code string, offset int) *node {
	tree, err := parse(dialect, code)
	if fault, hasPlace := errors.AsType[*syntax.Unreadable](err); hasPlace {
		a.fail(offset+fault.Offset, fault.TooDeep)
	} else if err != nil {
		a.err = err
	}
	if err != nil {
		return nil
	}
	shifted := func(span syntax.Span) syntax.Span { return syntax.Between(span.Start+offset, span.End+offset) }
	tree.Root.Walk(func(n *node) { n.Span = shifted(n.Span) })
	for _, comment := range tree.Comments {
		a.comments = append(a.comments, shifted(comment))
	}
	return tree.Root
}

func (a *assembly) fail(offset int, tooDeep bool) {
	if a.fault == nil || offset < a.fault.Offset {
		a.fault = syntax.UnreadableAt(a.text, offset)
		a.fault.TooDeep = tooDeep
	}
}

// addExpression reports whether the expression could be read.
func (a *assembly) addExpression(dialect syntax.Dialect, e markup.Expression) bool {
	var code *node
	if e.Use == markup.Handler {
		code = a.parse(dialect, e.In(a.text), e.Start)
	} else if program := a.parse(dialect, "("+e.In(a.text)+"\n)", e.Start-1); program != nil {
		// A stray bracket may have closed ours.
		if around := program.First().First(); len(program.Children) == 1 && around.Is("parenthesized_expression") {
			code = around.First()
		}
	}
	if code == nil || !e.Contains(code.Span) {
		if a.fault == nil || a.fault.Offset >= e.Start {
			a.fault = syntax.UnreadableAt(a.text, e.End-1)
		}
		return false
	}
	around := &node{Kind: useKinds[e.Use], Named: true}
	around.Adopt(a.text, code)
	// With the delimiter before it, no edit is taken for the start of a statement.
	around.Span = syntax.Between(e.Start-1, e.End)
	around.Text = around.In(a.text)
	a.parts = append(a.parts, around)
	return true
}

func (a *assembly) tree() (*syntax.Tree, error) {
	if a.err != nil {
		return nil, a.err
	} else if a.fault != nil {
		return nil, a.fault
	}
	root := &node{Kind: "program", Named: true}
	if slices.SortFunc(a.parts, func(x, y *node) int { return x.Start - y.Start }); len(a.parts) > 0 {
		root.Adopt(a.text, a.parts...)
	}
	root.Span, root.Text = syntax.Between(0, len(a.text)), a.text
	slices.SortFunc(a.comments, func(x, y syntax.Span) int { return x.Start - y.Start })
	return &syntax.Tree{Text: a.text, Root: root, Comments: a.comments}, nil
}
