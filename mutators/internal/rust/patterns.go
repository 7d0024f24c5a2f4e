package rust

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/regex"
)

var builderFlags = map[string]string{"case_insensitive": "i", "multi_line": "m", "dot_matches_new_line": "s", "ignore_whitespace": "x"}

// useOf reports whether a literal is the pattern of a Regex, a RegexBuilder or a RegexSet, and with which flags.
func useOf(literal *node) (use regex.Use, ok bool) {
	n, makers := literal, []string{"Regex", "RegexBuilder"}
	if n.Parent.Is("array_expression") {
		n, makers = n.Parent, []string{"RegexSet", "RegexSetBuilder"}
	}
	if n.Parent.Is("reference_expression") {
		n = n.Parent
	}
	call := n.Parent.Parent
	if !n.Parent.Is("arguments") || calledName(call) != "new" || !slices.Contains(makers, lastName(call.Child("function").Child("path"))) {
		return use, false
	}
	for call.Parent.Is("field_expression") && call.Parent.Parent.Is("call_expression") {
		if call = call.Parent.Parent; call.Child("arguments").First().Spells("true") {
			use.Flags += builderFlags[calledName(call)]
		}
	}
	return use, true
}

func (r *reader) pattern(n *node) {
	use, ok := useOf(n)
	if !ok {
		return
	}
	q := quotesOf(n)
	value, offsets := q.decode()
	rewrite := func(c regex.Change) (string, bool) {
		changed, spelled := q, regex.Change{Start: offsets[c.Start], End: offsets[c.End], Text: c.Text}
		if !q.isRaw() {
			spelled.Text = strings.ReplaceAll(c.Text, `\`, `\\`)
		}
		changed.content = spelled.Apply(q.content)
		again, _ := changed.decode()
		return q.open + changed.content + q.close, again == c.Apply(value) && (!q.isRaw() || !strings.Contains(changed.content, q.close))
	}
	pattern, ok := regex.Parse(regex.Rust, value, use)
	r.Add(g.PatternSite(n.Span, pattern, ok, rewrite))
}

func (q quoted) isRaw() bool { return strings.Contains(q.open, "r") }

var stringEscape = regexp.MustCompile(`^\\(?:\r?\n\s*|[\\'"0nrt]|x[[:xdigit:]]{2}|u\{[[:xdigit:]_]+\})`)

// decode returns the value of a literal, and for each byte of that and for its end the offset in the content.
func (q quoted) decode() (value string, offsets []int) {
	if q.isRaw() {
		return g.Unescape(q.content, nil, nil)
	}
	return g.Unescape(q.content, stringEscape, unescape)
}

var controls = map[byte]string{'\r': "", '\n': "", '0': "\x00", 'n': "\n", 'r': "\r", 't': "\t"}

func unescape(escape string) string {
	if meaning, ok := controls[escape[1]]; ok {
		return meaning
	}
	if code, err := strconv.ParseInt(strings.NewReplacer("{", "", "}", "", "_", "").Replace(escape[2:]), 16, 32); err == nil {
		return string(rune(code))
	}
	return escape[1:]
}
