package javascript

import (
	"regexp"
	"strconv"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/regex"
)

func (r *reader) regexLiteral(n *node) {
	body, flags := n.Child("pattern").Text, ""
	if given := n.Child("flags"); given != nil {
		flags = given.Text
	}
	r.pattern(n, body, flags, func(c regex.Change) (string, bool) {
		if changed := c.Apply(body); changed != "" {
			return "/" + changed + "/" + flags, true
		}
		return "/(?:)/" + flags, true // two slashes would start a comment
	})
}

// patternString finds the first argument of RegExp, if it is all literal.
func (r *reader) patternString(n *node) {
	if !n.Parent.Is("arguments") || n.PreviousPart() != nil || !calleeOf(n.Parent.Parent).Spells("RegExp") || n.ChildOfKind("template_substitution") != nil {
		return
	}
	content, quote, flags := contentOf(n), n.Text[:1], ""
	if given := n.NextPart(); given.Is("string") {
		flags = contentOf(given)
	}
	value, offsets := g.Unescape(content, stringEscape, unescape)
	r.pattern(n, value, flags, func(c regex.Change) (string, bool) {
		changed := regex.Change{Start: offsets[c.Start], End: offsets[c.End], Text: strings.ReplaceAll(c.Text, `\`, `\\`)}.Apply(content)
		again, _ := g.Unescape(changed, stringEscape, unescape)
		return quote + changed + quote, again == c.Apply(value) && (quote != "`" || !strings.Contains(changed, "${"))
	})
}

func (r *reader) pattern(n *node, text, flags string, rewrite func(regex.Change) (string, bool)) {
	pattern, ok := regex.ParseECMAScript(text, flags)
	r.Add(g.PatternSite(n.Span, pattern, ok, rewrite))
}

var (
	stringEscape = regexp.MustCompile(`^\\(?s:\r\n|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|u\{[[:xdigit:]]+\}|[0-3][0-7]{0,2}|[4-7][0-7]?|.)`)
	controls     = map[byte]string{'b': "\b", 'f': "\f", 'n': "\n", 'r': "\r", 't': "\t", 'v': "\v", '\n': "", '\r': ""}
)

// unescape returns the meaning of one escape.
func unescape(escape string) string {
	escape = escape[1:]
	if control, ok := controls[escape[0]]; ok {
		return control
	}
	digits, base := escape, 8
	if escape[0] == 'x' || escape[0] == 'u' {
		digits, base = strings.Trim(escape[1:], "{}"), 16
	}
	if code, err := strconv.ParseInt(digits, base, 32); err == nil {
		return string(rune(code))
	}
	return escape
}
