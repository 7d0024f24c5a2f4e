// Package syntax copies a tree-sitter parse into plain Go values, so that the rest of mutators makes no cgo call.
package syntax

import "slices"

// A Span is a half-open range of byte offsets.
type Span struct{ Start, End int }

// Between returns the span from start up to end.
func Between(start, end int) Span { return Span{start, end} }

// Contains reports whether all of inner lies in s.
func (s Span) Contains(inner Span) bool { return s.Start <= inner.Start && inner.End <= s.End }

// In returns the part of text that s covers.
func (s Span) In(text string) string { return text[s.Start:s.End] }

// A Node is a rule or a token of the grammar. Its methods accept nil, so that look-ups can be chained.
type Node struct {
	Span
	Kind     string
	Field    string // its name in the parent
	Text     string
	Named    bool // false for keywords and punctuation
	Parent   *Node
	Children []*Node // without comments
	index    int
}

// Adopt makes children the children of n, and fits n around them.
func (n *Node) Adopt(text string, children ...*Node) {
	n.Children = children
	for i, child := range children {
		child.Parent, child.index = n, i
	}
	n.Span = Span{children[0].Start, children[len(children)-1].End}
	n.Text = n.In(text)
}

// Is reports whether n has one of the kinds.
func (n *Node) Is(kinds ...string) bool { return n != nil && slices.Contains(kinds, n.Kind) }

// Spells reports whether the text of n is one of texts.
func (n *Node) Spells(texts ...string) bool { return n != nil && slices.Contains(texts, n.Text) }

// Child returns the first child in a field, or nil.
func (n *Node) Child(field string) *Node {
	if n != nil {
		for _, child := range n.Children {
			if child.Field == field {
				return child
			}
		}
	}
	return nil
}

// ChildOfKind returns the first child that has one of the kinds, or nil.
func (n *Node) ChildOfKind(kinds ...string) *Node {
	if n != nil {
		for _, child := range n.Children {
			if child.Is(kinds...) {
				return child
			}
		}
	}
	return nil
}

// Parts returns the children that are neither keywords nor punctuation.
func (n *Node) Parts() []*Node {
	if n == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(n.Children), func(child *Node) bool { return !child.Named })
}

// First returns the first of Parts, or nil.
func (n *Node) First() *Node {
	if n == nil || len(n.Children) == 0 {
		return nil
	}
	if n.Children[0].Named {
		return n.Children[0]
	}
	return n.Children[0].NextPart()
}

// LastChild returns the last child, named or not. n must have one.
func (n *Node) LastChild() *Node { return n.Children[len(n.Children)-1] }

// Next returns the sibling after n, or nil.
func (n *Node) Next() *Node { return n.sibling(1) }

// Previous returns the sibling before n, or nil.
func (n *Node) Previous() *Node { return n.sibling(-1) }

// NextPart returns the named sibling after n, or nil.
func (n *Node) NextPart() *Node { return n.namedSibling(1) }

// PreviousPart returns the named sibling before n, or nil.
func (n *Node) PreviousPart() *Node { return n.namedSibling(-1) }

func (n *Node) sibling(step int) *Node {
	if n == nil || n.Parent == nil || n.index+step < 0 || n.index+step >= len(n.Parent.Children) {
		return nil
	}
	return n.Parent.Children[n.index+step]
}

func (n *Node) namedSibling(step int) *Node {
	for n = n.sibling(step); n != nil && !n.Named; {
		n = n.sibling(step)
	}
	return n
}

// Within returns the nearest ancestor of one of the kinds, or nil.
func (n *Node) Within(kinds ...string) *Node {
	for n = n.Parent; n != nil && !n.Is(kinds...); {
		n = n.Parent
	}
	return n
}

// Inside returns what is left of n without the wrappers of these kinds, such as parentheses.
func (n *Node) Inside(wrappers ...string) *Node {
	for n.Is(wrappers...) {
		n = n.First()
	}
	return n
}

// Outermost returns n together with all the wrappers of these kinds that stand directly around it.
func (n *Node) Outermost(wrappers ...string) *Node {
	for n.Parent.Is(wrappers...) {
		n = n.Parent
	}
	return n
}

// FirstToken returns the token with which n starts. A node of one of the given kinds counts as a single token.
func (n *Node) FirstToken(whole ...string) *Node {
	for len(n.Children) > 0 && !n.Is(whole...) {
		n = n.Children[0]
	}
	return n
}

// Any reports whether n or a node below it passes a test.
func (n *Node) Any(test func(*Node) bool) bool {
	return test(n) || slices.ContainsFunc(n.Children, func(child *Node) bool { return child.Any(test) })
}

// Walk calls visit on n and all below it, in the order of the text.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	for _, child := range n.Children {
		child.Walk(visit)
	}
}
