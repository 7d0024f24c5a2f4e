package grammar

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"mutbox/mutators/internal/syntax"
)

// WithBlanks returns n with the blanks up to its next sibling, so that its removal leaves no empty line.
func WithBlanks(text string, n *syntax.Node) syntax.Span {
	if next := n.Next(); next != nil && strings.TrimSpace(text[n.End:next.Start]) == "" {
		return syntax.Between(n.Start, next.Start)
	}
	return n.Span
}

// WithComma returns an argument with the comma that goes with it.
func WithComma(text string, n *syntax.Node) syntax.Span {
	comma, before := n.Next(), n.PreviousPart()
	switch {
	case comma.Is(",") && n.NextPart() != nil:
		return syntax.Between(n.Start, WithBlanks(text, comma).End)
	case comma.Is(","):
		return syntax.Between(n.Start, comma.End)
	case before != nil && !strings.Contains(text[before.End:n.Start], "\n"):
		return syntax.Between(before.End, n.End)
	}
	return n.Span
}

// Unescape returns the value of a string literal's content, and for each byte of that and for its end the offset
// in content. escapes matches one escape at the start of a text, and is nil for a raw string.
func Unescape(content string, escapes *regexp.Regexp, meaningOf func(escape string) string) (value string, offsets []int) {
	var out strings.Builder
	for at := 0; at < len(content); {
		_, size := utf8.DecodeRuneInString(content[at:])
		meaning := content[at : at+size]
		if strings.HasPrefix(content[at:], "\r\n") {
			meaning, size = "\n", 2
		} else if meaning == `\` && escapes != nil {
			if escape := escapes.FindString(content[at:]); escape != "" {
				meaning, size = meaningOf(escape), len(escape)
			}
		}
		out.WriteString(meaning)
		offsets = append(offsets, slices.Repeat([]int{at}, len(meaning))...)
		at += size
	}
	return out.String(), append(offsets, len(content))
}
