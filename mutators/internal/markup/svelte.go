package markup

import (
	"regexp"
	"strings"

	"mutbox/mutators/internal/syntax"
)

// Svelte scans a component.
func Svelte(text string) Component {
	s := &scanner{text: text}
	s.braces = s.svelteBraces
	var open openElements
	for s.untilAny("<{"); !s.isDone(); s.untilAny("<{") {
		if s.takeComment() {
			continue
		}
		if s.text[s.at] == '{' {
			s.svelteBraces("")
			continue
		}
		t, isTag := s.takeTag()
		lang, _ := s.get(t, "lang")
		switch {
		case !isTag:
			s.at++
		case t.closes:
			open.follow(t)
		// A script inside an element is part of the page.
		case t.name == "script" && len(open) == 0:
			context, _ := s.get(t, "context")
			_, isModule := s.get(t, "module")
			s.takeScript(t, !isModule && context != "module")
		case isRaw(t.name), t.name == "template" && lang != "" && lang != "html":
			s.takeContent(t)
		default:
			open.follow(t)
		}
	}
	return s.Component
}

// svelteTags are the forms of what stands in braces. The first that fits counts, and its group is the expression.
// They see the code with all that is nested or quoted hidden.
var svelteTags = []struct {
	form *regexp.Regexp
	use  Use
}{
	{regexp.MustCompile(`(?s)^\s*(?:#if|:else\s+if)\b(.*)`), Condition},
	{regexp.MustCompile(`(?s)^\s*#each\b(.*?)(?:\sas\b|,|$)`), Items},
	{regexp.MustCompile(`(?s)^\s*#await\b(.*?)(?:\s(?:then|catch)\b|$)`), Value},
	{regexp.MustCompile(`(?s)^\s*(?:@const|const|let)\s[^=]*=(.*)`), Value},
	{regexp.MustCompile(`(?s)^\s*(?:@html\b|@render\b|@attach\b|\.\.\.)(.*)`), Value},
	{regexp.MustCompile(`(?s)^(\s*[^\s#:@].*)`), Value},
}

var blockEnd = regexp.MustCompile(`^\{\s*/[a-z]+\s*\}`)

// svelteBraces reads from an opening brace to the one that closes it.
func (s *scanner) svelteBraces(attribute string) {
	if end := blockEnd.FindString(s.rest()); end != "" {
		s.take(end)
		return
	}
	s.at++
	start := s.at
	outline := s.takeCode(0)
	// These take a pattern, or a place to store a value.
	if strings.HasPrefix(attribute, "let:") || strings.HasPrefix(attribute, "bind:") {
		return
	}
	for _, t := range svelteTags {
		if at := t.form.FindSubmatchIndex(outline); at != nil {
			s.add(syntax.Between(start+at[2], start+at[3]), t.use, "")
			return
		}
	}
}
