package markup

import (
	"slices"
	"strings"

	"mutbox/mutators/internal/syntax"
)

// A tag opens or closes an element.
type tag struct {
	name       string
	attributes []attribute
	// closes is true for `</a>`, and isEmpty for `<a/>` and for an element that never has content.
	closes, isEmpty bool
}

type attribute struct {
	name  string
	value syntax.Span
	quote string
}

var voidElements = strings.Fields("area base br col embed hr img input link meta param source track wbr")

// takeTag reads a tag, if one comes next.
func (s *scanner) takeTag() (t tag, found bool) {
	start := s.at
	t.closes = s.take("</")
	if !t.closes && !s.take("<") || s.isDone() || !isLetter(s.text[s.at]) {
		s.at = start
		return tag{}, false
	}
	t.name = s.untilAny(spaces + "/>")
	for s.skipSpaces(); !s.isDone() && !s.take(">"); s.skipSpaces() {
		switch {
		case s.take("/>"):
			t.isEmpty = true
			return t, true
		case s.braces != nil && s.take("//"):
			s.until("\n")
		case s.braces != nil && s.take("/*"):
			s.until("*/")
		case s.take("/"):
		case s.braces != nil && s.text[s.at] == '{':
			s.braces("")
		default:
			t.attributes = append(t.attributes, s.takeAttribute(!isRaw(t.name)))
		}
	}
	t.isEmpty = slices.Contains(voidElements, t.name)
	return t, true
}

func (s *scanner) takeAttribute(mayHoldCode bool) attribute {
	a := attribute{name: s.untilAny(spaces + "=/>")}
	if s.skipSpaces(); !s.take("=") {
		return a
	}
	s.skipSpaces()
	ends := spaces + ">"
	if s.take(`"`) || s.take("'") {
		a.quote = s.text[s.at-1 : s.at]
		ends = a.quote
	}
	a.value.Start = s.at
	for !s.isDone() && strings.IndexByte(ends, s.text[s.at]) < 0 && (a.quote != "" || !strings.HasPrefix(s.rest(), "/>")) {
		if mayHoldCode && s.braces != nil && s.text[s.at] == '{' {
			s.braces(a.name)
		} else {
			s.at++
		}
	}
	a.value.End = s.at
	s.take(a.quote)
	return a
}

func isLetter(b byte) bool { return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' }

// isRaw reports whether an element's content is text of another language.
func isRaw(name string) bool { return name == "script" || name == "style" }

// get returns the value of a tag's attribute.
func (s *scanner) get(t tag, name string) (value string, has bool) {
	at := slices.IndexFunc(t.attributes, func(a attribute) bool { return a.name == name })
	if at < 0 {
		return "", false
	}
	return t.attributes[at].value.In(s.text), true
}

// takeContent passes the content of an element in which no tag counts, and its closing tag.
func (s *scanner) takeContent(t tag) syntax.Span {
	if t.isEmpty {
		return syntax.Between(s.at, s.at)
	}
	content := s.until("</" + t.name)
	for !s.isDone() && strings.IndexByte(spaces+">", s.text[s.at]) < 0 {
		content.End = s.until("</" + t.name).End
	}
	s.until(">")
	return content
}

func (s *scanner) takeScript(t tag, perInstance bool) {
	lang, _ := s.get(t, "lang")
	_, isExternal := s.get(t, "src")
	s.Scripts = append(s.Scripts, Script{s.takeContent(t), lang, perInstance, isExternal || t.isEmpty})
}

// openElements has the names of the elements that a scanner is in, outermost first.
type openElements []string

// maxUnclosed bounds the search for the element that a tag closes.
const maxUnclosed = 100

// follow enters or leaves an element. A closing tag also ends the elements inside that were left open, such as `<li>`.
func (open *openElements) follow(t tag) {
	if !t.closes {
		if !t.isEmpty {
			*open = append(*open, t.name)
		}
		return
	}
	for i := len(*open) - 1; i >= max(0, len(*open)-maxUnclosed); i-- {
		if (*open)[i] == t.name {
			*open = (*open)[:i]
			return
		}
	}
}
