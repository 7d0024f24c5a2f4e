package markup

import (
	"bytes"
	"strings"

	"mutbox/mutators/internal/syntax"
)

// hidden stands in an outline for each byte that is nested or quoted.
const hidden = '~'

// beforeOperand has the characters after which a slash starts a regular expression.
const beforeOperand = "(,=:?&|!;>"

// takeCode passes JavaScript up to and with the bracket that closes it. It returns an outline of the code before
// that bracket: a text of the same length, with comments blank and all that is nested or quoted hidden.
func (s *scanner) takeCode(depth int) (outline []byte) {
	if depth > syntax.MaxDepth {
		s.at = len(s.text)
	}
	// last is the latest character of code. It tells a division from the start of a regular expression.
	last := byte('(')
	for !s.isDone() {
		start, next := s.at, s.text[s.at]
		s.at++
		shown := byte(hidden)
		switch {
		case strings.IndexByte(")]}", next) >= 0:
			return outline
		case strings.IndexByte("([{", next) >= 0:
			s.takeCode(depth + 1)
		case next == '/' && s.take("/"):
			s.untilAny("\n")
			shown = ' '
		case next == '/' && s.take("*"):
			s.until("*/")
			shown = ' '
		case next == '"' || next == '\'' || next == '`' || next == '/' && strings.IndexByte(beforeOperand, last) >= 0:
			s.takeQuoted(next, depth)
		default:
			shown = next
		}
		// An exclamation mark after a value is TypeScript's, and leaves a value.
		if strings.IndexByte(spaces, shown) < 0 && (shown != '!' || strings.IndexByte(beforeOperand, last) >= 0) {
			last = shown
		}
		if depth == 0 {
			if outline = append(outline, bytes.Repeat([]byte{shown}, s.at-start)...); opensBlock(outline) {
				last = '('
			}
		}
	}
	return outline
}

// opensBlock reports whether an outline ends with the words of a block that an expression follows.
func opensBlock(outline []byte) bool {
	return bytes.HasSuffix(outline, []byte("#if")) || bytes.HasSuffix(outline, []byte(" if"))
}

// takeQuoted passes the rest of a string, a template or a regular expression.
func (s *scanner) takeQuoted(quote byte, depth int) {
	inClass := false
	for !s.isDone() {
		next := s.text[s.at]
		s.at++
		switch {
		case next == '\\':
			s.at = min(s.at+1, len(s.text))
		case next == quote && !inClass, next == '\n' && quote != '`':
			return
		case quote == '/' && (next == '[' || next == ']'):
			inClass = next == '['
		case quote == '`' && next == '$' && s.take("{"):
			s.takeCode(depth + 1)
		}
	}
}
