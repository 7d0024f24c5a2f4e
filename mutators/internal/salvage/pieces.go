package salvage

import (
	"regexp"
	"slices"
	"sort"
	"strings"

	"mutbox/mutators/internal/syntax"
)

// piecesAround returns what might be blanked to get rid of a fault, the smallest first.
// A tree with faults is often wrong about where things end, and indentation is of no use in packed code, so braces are used too.
func (s *salvager) piecesAround(text string, fault *syntax.Unreadable) (pieces []syntax.Span) {
	// The parser may see only at the next token that it has gone wrong.
	before := len(strings.TrimRight(text[:fault.Offset], " \t\r\n")) - 1
	for _, offset := range []int{fault.Offset, before} {
		if offset < 0 || offset >= len(text) {
			continue
		}
		pieces = append(pieces, s.indentedAround(text, offset)...)
		pieces = append(pieces, s.bracedAround(text, offset)...)
		if fault.Tree != nil {
			pieces = append(pieces, s.statementsAround(fault.Tree.Root, offset)...)
		}
	}
	slices.SortStableFunc(pieces, func(a, b syntax.Span) int { return (a.End - a.Start) - (b.End - b.Start) })
	return slices.DeleteFunc(slices.Compact(pieces), func(piece syntax.Span) bool {
		return piece.Start == piece.End || !scan(piece.In(text), s.Comment).isBalanced && !pairsUp(fault.Tree, piece)
	})
}

// bracedAround returns what is in the braces that open and close around an offset on its line.
func (s *salvager) bracedAround(text string, offset int) (pieces []syntax.Span) {
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	code, _, _ := strings.Cut(text[start:], "\n")
	for _, inner := range scan(code, s.Comment).braced {
		if piece := (syntax.Span{Start: start + inner.Start, End: start + inner.End}); piece.Start <= offset && offset < piece.End {
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

// statementsAround returns the statements that hold an offset and share their first line with other code.
func (s *salvager) statementsAround(n *syntax.Node, offset int) (pieces []syntax.Span) {
	root := n
	for {
		i := slices.IndexFunc(n.Children, func(child *syntax.Node) bool { return child.Start <= offset && offset < child.End })
		if i < 0 {
			return pieces
		}
		n = n.Children[i]
		if n.Named && !n.Is("ERROR") && n.Parent.Is(s.Blocks...) && sharesLine(root, n) {
			pieces = append(pieces, n.Span)
		}
	}
}

// sharesLine reports whether a sibling of n is on its first or its last line.
func sharesLine(root, n *syntax.Node) bool {
	isJoined := func(a, b *syntax.Node) bool {
		return a != nil && b != nil && !a.Is("ERROR") && !b.Is("ERROR") && a.End <= b.Start && b.Start <= root.End &&
			!strings.Contains(root.Text[a.End-root.Start:b.Start-root.Start], "\n")
	}
	return isJoined(n.PreviousPart(), n) || isJoined(n, n.NextPart())
}

var (
	// closing starts a line that belongs to the statement above, although it is not indented further.
	closing = regexp.MustCompile(`^(?:[)\]}>{]|\|}|(?:end|else|elif|elsif|except|finally|catch|rescue|ensure|when|where)\b)`)
	// decoration starts a line that belongs to the statement below.
	decoration = regexp.MustCompile(`^@[\w.]+(?:\(|\s*$)`)
)

// A line is the code on one, without the space around it.
type line struct {
	syntax.Span
	indent int
}

// indentedAround returns the line at an offset with all that is indented under it, and the same for each header above it.
func (s *salvager) indentedAround(text string, offset int) (pieces []syntax.Span) {
	lines := s.codeLines(text)
	at := sort.Search(len(lines), func(i int) bool { return lines[i].Start > offset }) - 1
	continues := func(l line, indent int) bool {
		return l.indent > indent || l.indent == indent && closing.MatchString(l.In(text))
	}
	for last := at; at >= 0; {
		indent := lines[at].indent
		for at > 0 && continues(lines[at], indent) {
			at--
		}
		for last+1 < len(lines) && continues(lines[last+1], indent) {
			last++
		}
		first := at
		for above := first - 1; above >= 0 && lines[above].indent >= indent; above-- {
			if !continues(lines[above], indent) {
				if !decoration.MatchString(lines[above].In(text)) {
					break
				}
				first = above
			}
		}
		pieces = append(pieces, syntax.Span{Start: lines[first].Start, End: lines[last].End})
		for at >= 0 && lines[at].indent >= indent {
			at--
		}
	}
	return pieces
}

// codeLines leaves out empty lines and comments. A line that starts within a string counts as part of the one before.
func (s *salvager) codeLines(text string) (lines []line) {
	offset, quoted := 0, scan(text, s.Comment).longStrings
	for whole := range strings.Lines(text) {
		code := strings.TrimLeft(whole, " \t")
		start := offset + len(whole) - len(code)
		end := start + len(strings.TrimRight(code, " \t\r\n"))
		for len(quoted) > 0 && quoted[0].End <= offset {
			quoted = quoted[1:]
		}
		switch {
		case start >= end:
		case len(quoted) > 0 && quoted[0].Start < offset && len(lines) > 0:
			lines[len(lines)-1].End = end
		case !strings.HasPrefix(code, s.Comment):
			lines = append(lines, line{syntax.Span{Start: start, End: end}, start - offset})
		}
		offset += len(whole)
	}
	return lines
}
