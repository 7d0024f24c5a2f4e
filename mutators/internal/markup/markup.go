// Package markup finds the code in a Vue or Svelte component: its scripts, and the expressions in its template.
// It does not parse that code, and takes any text, however broken.
package markup

import (
	"strings"

	"mutbox/mutators/internal/syntax"
)

// A Component lists what a file holds besides plain markup, each kind in the order of the text.
type Component struct {
	Scripts     []Script
	Expressions []Expression
	Comments    []syntax.Span
}

// A Script is the content of a script element.
type Script struct {
	syntax.Span
	// Lang is the attribute of that name, such as "ts", or "".
	Lang string
	// PerInstance is true if it runs for each instance of the component, and not once as the file loads.
	PerInstance bool
	// External is true if the element only names another file.
	External bool
}

// A Use is what a template does with an expression.
type Use uint8

// The uses. A Handler is not an expression, but a list of statements.
const (
	Value Use = iota
	Condition
	Items
	Handler
)

// An Expression is a piece of code in a template.
type Expression struct {
	syntax.Span
	Use Use
	// Closer is the text that would end it wherever it stood, even inside a string. It is "" if there is none.
	Closer string
}

// A scanner moves through a file once.
type scanner struct {
	Component
	text string
	at   int
	// braces, if set, reads the code that starts at a brace within a tag.
	braces func(attribute string)
}

func (s *scanner) rest() string { return s.text[s.at:] }

func (s *scanner) isDone() bool { return s.at >= len(s.text) }

// take passes a prefix, if it comes next.
func (s *scanner) take(prefix string) bool {
	found := strings.HasPrefix(s.rest(), prefix)
	if found {
		s.at += len(prefix)
	}
	return found
}

// until passes the text before a closer and the closer itself, and returns the first. With no closer it passes all that is left.
func (s *scanner) until(closer string) syntax.Span {
	before, _, _ := strings.Cut(s.rest(), closer)
	passed := syntax.Between(s.at, s.at+len(before))
	s.at = passed.End
	s.take(closer)
	return passed
}

// untilAny stops before the next of these characters.
func (s *scanner) untilAny(characters string) string {
	start := s.at
	for !s.isDone() && strings.IndexByte(characters, s.text[s.at]) < 0 {
		s.at++
	}
	return s.text[start:s.at]
}

const spaces = " \t\r\n\f"

func (s *scanner) skipSpaces() { s.at = len(s.text) - len(strings.TrimLeft(s.rest(), spaces)) }

func (s *scanner) takeComment() bool {
	start := s.at
	if !s.take("<!--") {
		return false
	}
	s.until("-->")
	s.Comments = append(s.Comments, syntax.Between(start, s.at))
	return true
}

func (s *scanner) add(span syntax.Span, use Use, closer string) {
	if strings.TrimSpace(span.In(s.text)) != "" {
		s.Expressions = append(s.Expressions, Expression{span, use, closer})
	}
}
