package syntax

import (
	"errors"
	"regexp"
	"slices"
	"sync"
)

// A Mask rewrites a valid form that a grammar gets wrong into one that it reads, of the same length and shape.
// It works on plain text, so it must do no harm where it matches inside a string or a comment.
type Mask func(text []byte)

// Replace returns a Mask that writes over the groups of each match, and pads with spaces.
// An alternative without a group leaves a look-alike alone.
func Replace(pattern, with string) Mask {
	return eachGroup(pattern, func(group []byte) {
		Blank(group)
		copy(group, with)
	})
}

// Rename returns a Mask that makes a plain name of the groups of each match, which the grammar takes for keywords.
func Rename(pattern string) Mask {
	return eachGroup(pattern, func(group []byte) { group[0] = '_' })
}

func eachGroup(pattern string, change func(group []byte)) Mask {
	form := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) }) // most runs need no mask
	return func(text []byte) {
		for _, match := range form().FindAllSubmatchIndex(text, -1) {
			for group := range slices.Chunk(match[2:], 2) {
				if group[0] >= 0 {
					change(text[group[0]:group[1]])
				}
			}
		}
	}
}

// Blank turns all but the line ends into spaces.
func Blank(text []byte) {
	for i, b := range text {
		if b != '\n' && b != '\r' {
			text[i] = ' '
		}
	}
}

// A Dialect is a grammar, with what is known of its mistakes.
type Dialect struct {
	*Language
	Masks []Mask
	// Harmless, if set, reports whether a fault can be ignored because it changes no mutant.
	Harmless func(fault *Node) bool
	// Misread, if set, reports whether a tree without faults is wrong all the same, and needs the masks.
	Misread func(*Tree) bool
	// Needless, if set, reports whether a mask wrote a token where the real text was fine. The real text is then restored.
	Needless func(token *Node, original string) bool
}

// Read parses text, under the masks if the grammar cannot do without them. The nodes hold the real text either way.
func (d Dialect) Read(text string) (*Tree, error) {
	tree, err := d.Parse(text)
	isClean := err == nil && d.firstFault(tree) == nil
	if isClean && (d.Misread == nil || !d.Misread(tree)) {
		return tree, nil
	}
	if _, ok := errors.AsType[*Unreadable](err); err != nil && !ok {
		return nil, err
	}
	plain, masked := tree, d.masked(text)
	if masked != text {
		if tree, err = d.Parse(masked); err == nil && d.firstFault(tree) == nil {
			if fewer := d.withoutNeedless(tree, text); fewer != masked {
				masked = fewer
				tree, err = d.Parse(masked)
			}
		}
	}
	var fault *Node
	if err == nil {
		if fault = d.firstFault(tree); fault == nil {
			tree.Unmask(text)
			return tree, nil
		}
	}
	if isClean {
		return plain, nil
	}
	if u, ok := errors.AsType[*Unreadable](err); ok && !u.TooDeep {
		return nil, UnreadableAt(text, d.firstFailure(masked, 0))
	} else if err != nil {
		return nil, err
	}
	u := UnreadableAt(text, min(d.firstFailure(masked, fault.Start), fault.End))
	u.Tree = tree
	return nil, u
}

func (d Dialect) masked(text string) string {
	masked := []byte(text)
	for _, mask := range d.Masks {
		mask(masked)
	}
	return string(masked)
}

func (d Dialect) withoutNeedless(masked *Tree, text string) string {
	if d.Needless == nil {
		return masked.Text
	}
	fewer := []byte(masked.Text)
	masked.Root.Walk(func(n *Node) {
		if !n.Named && n.Text != n.In(text) && d.Needless(n, n.In(text)) {
			copy(fewer[n.Start:], n.In(text))
		}
	})
	return string(fewer)
}

func (d Dialect) firstFault(tree *Tree) *Node {
	if i := slices.IndexFunc(tree.Faults, func(n *Node) bool { return d.Harmless == nil || !d.Harmless(n) }); i >= 0 {
		return tree.Faults[i]
	}
	return nil
}

// Unmask gives the tree of a masked text the real one.
func (t *Tree) Unmask(text string) {
	t.Text, t.Masked = text, t.Text
	t.Root.Walk(func(n *Node) { n.Text = n.In(text) })
}
