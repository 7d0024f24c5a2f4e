package markup

import (
	"regexp"
	"strings"

	"mutbox/mutators/internal/syntax"
)

// Vue scans a single-file component. It passes over a template in a language other than HTML.
func Vue(text string) Component {
	s := &scanner{text: text}
	for s.untilAny("<"); !s.isDone(); s.untilAny("<") {
		if s.takeComment() {
			continue
		}
		t, isTag := s.takeTag()
		lang, _ := s.get(t, "lang")
		switch {
		case !isTag:
			s.at++
		case t.closes:
		case t.name == "script":
			_, isSetup := s.get(t, "setup")
			s.takeScript(t, isSetup)
		case t.name == "template" && !t.isEmpty && (lang == "" || lang == "html"):
			s.vueTemplate()
		default:
			s.takeContent(t)
		}
	}
	return s.Component
}

func (s *scanner) vueTemplate() {
	open := openElements{"template"}
	// verbatim is the depth of the element with v-pre that the scanner is in, or 0.
	verbatim := 0
	for len(open) > 0 {
		if s.untilAny("<{"); s.isDone() {
			return
		}
		if s.takeComment() {
			continue
		}
		if verbatim == 0 && s.take("{{") {
			s.addVue(s.until("}}"), Value, "}}")
			continue
		}
		t, isTag := s.takeTag()
		if !isTag {
			s.at++
			continue
		}
		if isRaw(t.name) && !t.closes {
			s.takeContent(t)
			continue
		}
		if _, isVerbatim := s.get(t, "v-pre"); isVerbatim && verbatim == 0 {
			verbatim = len(open) + 1
		}
		if verbatim == 0 {
			for _, a := range t.attributes {
				s.directive(a)
			}
		}
		if open.follow(t); len(open) < verbatim {
			verbatim = 0
		}
	}
}

var (
	// idleDirective matches those that take a pattern or a place to store a value, and those that only guide rendering.
	idleDirective = regexp.MustCompile(`^(v-(slot|model|memo)|(v-bind)?:key)($|[:.])`)
	loopHead      = regexp.MustCompile(`^(?s:.*?)\s(?:in|of)\s`)
	entity        = regexp.MustCompile(`&(lt|gt|amp|quot|apos|#\w+);`)
)

func (s *scanner) directive(a attribute) {
	value := a.value.In(s.text)
	switch name := a.name; {
	case name == "" || a.quote == "" || idleDirective.MatchString(name):
	case name == "v-if" || name == "v-else-if" || name == "v-show":
		s.addVue(a.value, Condition, a.quote)
	case name == "v-for":
		if head := loopHead.FindString(value); head != "" {
			s.addVue(syntax.Between(a.value.Start+len(head), a.value.End), Items, a.quote)
		}
	case (name[0] == '@' || strings.HasPrefix(name, "v-on:")) && strings.Contains(value, ";"):
		s.addVue(a.value, Handler, a.quote)
	case strings.ContainsAny(name[:1], ":.@") || strings.HasPrefix(name, "v-"):
		s.addVue(a.value, Value, a.quote)
	}
}

// addVue leaves out an expression with a character reference, since Vue compiles other text than the file has.
func (s *scanner) addVue(span syntax.Span, use Use, closer string) {
	if !entity.MatchString(span.In(s.text)) {
		s.add(span, use, closer)
	}
}
