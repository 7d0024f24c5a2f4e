package regex

import (
	"slices"
	"strings"
	"unicode"
)

// A Use is what the code around a pattern adds to it.
type Use struct {
	Flags          string // as inline letters
	AtStart, AtEnd bool   // the call itself ties the match there
}

// OnlyFlags returns those of the known flags that are given, in the order of known.
func OnlyFlags(known, given string) (flags string) {
	for _, flag := range known {
		if strings.ContainsRune(given, flag) {
			flags += string(flag)
		}
	}
	return flags
}

// A Pattern is a parsed regular expression.
type Pattern struct {
	Use
	dialect       Dialect
	text          string
	root          *node
	hasReferences bool
}

// A Change replaces the bytes of a pattern from Start to End.
type Change struct {
	Start, End int
	Text       string
}

// Apply returns text with the change made.
func (c Change) Apply(text string) string { return text[:c.Start] + c.Text + text[c.End:] }

// A Rule proposes changes to one node.
type Rule func(p Pattern, n *node) []Change

// Parse reads a pattern. It reports false for one that is malformed, too large or beyond regexp2.
func Parse(d Dialect, text string, use Use) (Pattern, bool) {
	p := Pattern{Use: use, dialect: d, text: text, root: parse(d, text, use.Flags)}
	if p.root == nil || compile(p.root, "", "") == nil {
		return Pattern{}, false
	}
	p.root.walk(func(n *node) { p.hasReferences = p.hasReferences || n.kind == reference || n.opener == "?(" })
	return p, true
}

// String returns the pattern with its flags written in.
func (p Pattern) String() string { return p.With(Change{}) }

// With is String after a change.
func (p Pattern) With(c Change) string {
	if p.Flags == "" {
		return c.Apply(p.text)
	}
	return "(?" + p.Flags + ")" + c.Apply(p.text)
}

// Changes returns those of a rule's changes that leave a valid pattern.
func (p Pattern) Changes(rule Rule) (valid []Change) {
	p.root.walk(func(n *node) {
		for _, c := range rule(p, n) {
			if root := parse(p.dialect, c.Apply(p.text), p.Flags); root != nil && compile(root, "", "") != nil {
				valid = append(valid, c)
			}
		}
	})
	return valid
}

func when(condition bool, start, end int, text string) []Change {
	if condition {
		return []Change{{start, end, text}}
	}
	return nil
}

// RemoveAnchor drops an anchor, unless the call implies it.
func RemoveAnchor(p Pattern, n *node) []Change {
	if n.kind != anchor {
		return nil
	}
	opens := n.char == '^' || n.char == 'A'
	implied := slices.ContainsFunc(p.root.children, func(b *node) bool {
		return len(b.children) > 0 && (opens && p.AtStart && b.children[0] == n || !opens && p.AtEnd && b.children[len(b.children)-1] == n)
	})
	return when(!implied, n.start, n.end, "")
}

// RemoveBoundary drops a test for the edge of a word.
func RemoveBoundary(_ Pattern, n *node) []Change { return when(n.kind == boundary, n.start, n.end, "") }

// NarrowDot makes a dot match only itself.
func NarrowDot(_ Pattern, n *node) []Change { return when(n.kind == dot, n.start, n.end, "[.]") }

// NegateClass turns a class into its complement.
func NegateClass(p Pattern, n *node) []Change {
	if n.kind != class {
		return nil
	}
	if n.negated {
		return p.keepingClass(n, Change{n.start + 1, n.start + 2, ""}, false, len(n.children))
	}
	return p.keepingClass(n, Change{n.start + 1, n.start + 1, "^"}, true, len(n.children))
}

// RemoveClassMember drops one of several members of a class.
func RemoveClassMember(p Pattern, n *node) (changes []Change) {
	if n.kind != class || len(n.children) < 2 {
		return nil
	}
	for _, member := range n.children {
		changes = append(changes, p.keepingClass(n, Change{member.start, member.end, ""}, n.negated, len(n.children)-1)...)
	}
	return changes
}

// keepingClass returns c if the class then reads as meant: a `^` or `-` changes its meaning with its place.
func (p Pattern) keepingClass(n *node, c Change, negated bool, members int) []Change {
	reread := parser{Dialect: p.dialect, text: p.text[n.start:c.Start] + c.Text + p.text[c.End:n.end]}
	after := reread.atom()
	intact := !reread.failed && !reread.more() && after.negated == negated && len(after.children) == members
	return when(intact, c.Start, c.End, c.Text)
}

// NegateShorthand turns \d, \s or \w into its complement, and back.
func NegateShorthand(_ Pattern, n *node) []Change {
	if n.kind != shorthand {
		return nil
	}
	opposite := unicode.ToUpper(n.char)
	if opposite == n.char {
		opposite = unicode.ToLower(n.char)
	}
	return []Change{{n.start, n.end, `\` + string(opposite)}}
}

// RemoveQuantifier makes an item match exactly once.
func RemoveQuantifier(_ Pattern, n *node) []Change {
	return when(n.kind == repetition && !n.behind && (n.min != 1 || n.max != 1), n.start, n.end, "")
}

var otherQuantifier = map[byte]string{'+': "*", '*': "+", '?': "*"}

// ChangeQuantifier moves one bound of a repetition.
func ChangeQuantifier(p Pattern, n *node) []Change {
	if n.kind != repetition || n.behind {
		return nil
	}
	end := n.end - len(n.mode)
	if other, ok := otherQuantifier[p.text[n.start]]; ok {
		return []Change{{n.start, end, other}}
	}
	if n.min == n.max {
		return []Change{{n.start, end, spellBounds(n.min+1, n.max+1)}}
	}
	return slices.Concat(
		when(n.min > 0, n.start, end, spellBounds(n.min-1, n.max)),
		when(true, n.start, end, spellBounds(n.min+1, n.max)),
		when(n.max != unbounded, n.start, end, spellBounds(n.min, n.max+1)),
	)
}

var oppositeLookaround = map[string]string{"?=": "?!", "?!": "?=", "?<=": "?<!", "?<!": "?<="}

// NegateLookaround turns a lookahead or lookbehind into its opposite.
func NegateLookaround(_ Pattern, n *node) []Change {
	opposite, ok := oppositeLookaround[n.opener]
	return when(ok, n.start+1, n.start+1+len(n.opener), opposite)
}

// RemoveAlternative drops one of several branches, unless that would renumber a group that is referred to.
func RemoveAlternative(p Pattern, n *node) (changes []Change) {
	if n.kind != group || len(n.children) < 2 || n.opener == "?(" {
		return nil
	}
	for i, b := range n.children {
		captures := false
		b.walk(func(inner *node) {
			captures = captures || inner.kind == group && strings.TrimPrefix(inner.opener, "?P") == ""
		})
		start, end := b.start-1, b.end
		if i == 0 {
			start, end = b.start, b.end+1
		}
		changes = append(changes, when(!captures || !p.hasReferences, start, end, "")...)
	}
	return changes
}

// StopCapturing makes an unnamed group capture nothing, unless groups are referred to.
func StopCapturing(p Pattern, n *node) []Change {
	return when(n.kind == group && n.opener == "" && !p.hasReferences, n.start+1, n.start+1, "?:")
}
