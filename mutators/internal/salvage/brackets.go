package salvage

import (
	"strings"

	"mutbox/mutators/internal/syntax"
)

// A shape is what can be told of code without a grammar. Patterns and markup can mislead it.
type shape struct {
	// isBalanced is true if brackets pair up, and strings of several lines end.
	isBalanced bool
	// isOneStatement is true if no code follows a semicolon outside brackets.
	isOneStatement bool
	longStrings    []syntax.Span
	// braced has what stands between each pair of braces.
	braced []syntax.Span
}

const openers, closers = "([{", ")]}"

// A nesting follows brackets.
type nesting struct {
	open     []int
	mismatch bool
}

func (n *nesting) take(char byte) {
	if kind := strings.IndexByte(openers, char); kind >= 0 {
		n.open = append(n.open, kind)
	} else if kind := strings.IndexByte(closers, char); kind >= 0 {
		if last := len(n.open) - 1; last >= 0 && n.open[last] == kind {
			n.open = n.open[:last]
		} else {
			n.mismatch = true
		}
	}
}

func (n *nesting) isBalanced() bool { return len(n.open) == 0 && !n.mismatch }

// scan reads code in which comment starts one that runs to the end of the line.
func scan(code, comment string) shape {
	found := shape{isOneStatement: true}
	var brackets nesting
	var braces []int
	ended := false
	for at := 0; at < len(code); {
		rest, size := code[at:], 1
		switch char := rest[0]; {
		case strings.HasPrefix(rest, comment):
			text, _, _ := strings.Cut(rest, "\n")
			size = len(text)
		case comment == "//" && strings.HasPrefix(rest, "/*"):
			text, _, _ := strings.Cut(rest[2:], "*/")
			size = len(text) + len("/**/")
		case char == '"' || char == '\'' || char == '`':
			if size = quotedSize(rest); size == 0 {
				brackets.mismatch, size = true, 3
			} else if strings.Contains(rest[:size], "\n") {
				found.longStrings = append(found.longStrings, syntax.Span{Start: at, End: at + size})
			}
		case char == '\\':
			size = 2
		case char > ' ':
			brackets.take(char)
			if last := len(braces) - 1; char == '}' && last >= 0 {
				found.braced, braces = append(found.braced, syntax.Span{Start: braces[last], End: at}), braces[:last]
			} else if char == '{' {
				braces = append(braces, at+1)
			}
			found.isOneStatement = found.isOneStatement && !ended
			ended = char == ';' && len(brackets.open) == 0
		}
		at += size
	}
	found.isBalanced = brackets.isBalanced()
	return found
}

// quotedSize returns the length of the string that starts a text. It returns 1 for a quote that its line
// does not close, such as an apostrophe, and 0 for a string of several lines that never ends.
func quotedSize(text string) int {
	quote := text[:1]
	if triple := strings.Repeat(quote, 3); quote != "`" && strings.HasPrefix(text, triple) {
		quote = triple
	}
	isLong := len(quote) == 3 || quote == "`"
	for at := len(quote); at < len(text) && (isLong || text[at] != '\n'); at++ {
		if strings.HasPrefix(text[at:], quote) {
			return at + len(quote)
		}
		if text[at] == '\\' {
			at++
		}
	}
	if isLong {
		return 0
	}
	return 1
}

// pairsUp reports whether a piece starts and ends with a token of a tree, which may be nil, and the brackets among its tokens pair up.
func pairsUp(tree *syntax.Tree, piece syntax.Span) bool {
	if tree == nil {
		return false
	}
	var brackets nesting
	starts, isCut := false, false
	var visit func(n *syntax.Node)
	visit = func(n *syntax.Node) {
		if n.End <= piece.Start || piece.End <= n.Start {
			return
		}
		for _, child := range n.Children {
			visit(child)
		}
		if len(n.Children) > 0 || n.Text == "" {
			return
		}
		starts, isCut = starts || n.Start == piece.Start, isCut || !piece.Contains(n.Span)
		if !n.Named || n.Is("ERROR") {
			for i := range len(n.Text) {
				brackets.take(n.Text[i])
			}
		}
	}
	visit(tree.Root)
	return starts && !isCut && brackets.isBalanced()
}
