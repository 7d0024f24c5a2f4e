package grammar

import "mutbox/mutators/internal/syntax"

// A Place is the kind of a node's parent, and its field there.
type Place [2]string

// Find calls what a reader has for a node's kind, and then for its place.
func Find[R any](r R, n *syntax.Node, byKind map[string]func(R, *syntax.Node), byPlace map[Place]func(R, *syntax.Node)) {
	if find, ok := byKind[n.Kind]; ok {
		find(r, n)
	}
	if n.Parent != nil {
		if find, ok := byPlace[Place{n.Parent.Kind, n.Field}]; ok {
			find(r, n)
		}
	}
}
