package python

import (
	"regexp"
	"strconv"
	"strings"

	g "mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/regex"
	"mutbox/mutators/internal/syntax"
)

// flagsPosition lists the functions that take a pattern first, and where they take their flags.
var flagsPosition = map[string]int{
	"re.compile": 1, "re.match": 2, "re.fullmatch": 2, "re.search": 2, "re.findall": 2, "re.finditer": 2,
	"re.split": 3, "re.sub": 4, "re.subn": 4,
}

var flagLetters = map[string]string{
	"A": "a", "ASCII": "a", "I": "i", "IGNORECASE": "i", "M": "m", "MULTILINE": "m",
	"S": "s", "DOTALL": "s", "X": "x", "VERBOSE": "x",
}

// useOf reports whether a literal is the pattern of a call into re, and how that call uses it.
func (r *reader) useOf(literal *node) (regex.Use, bool) {
	n := literal.Outermost("parenthesized_expression", "keyword_argument")
	if !n.Parent.Is("argument_list") {
		return regex.Use{}, false
	}
	call := n.Parent.Parent
	function := r.resolve(call.Child("function"))
	position, ok := flagsPosition[function]
	if !ok || unwrap(argumentOf(call, 0, "pattern")) != literal {
		return regex.Use{}, false
	}
	use := regex.Use{AtStart: strings.HasSuffix(function, "match"), AtEnd: function == "re.fullmatch"}
	if flags := argumentOf(call, position, "flags"); flags != nil {
		flags.Walk(func(n *node) {
			if letter := flagLetters[n.Text]; n.Is("identifier") && !strings.Contains(use.Flags, letter) {
				use.Flags += letter
			}
		})
	}
	return use, true
}

func (r *reader) pattern(n *node) {
	use, ok := r.useOf(n)
	if !ok {
		return
	}
	literal := patternLiteral{text: r.text, span: n.Span, pieces: piecesOf(n)}
	for _, p := range literal.pieces {
		value, offsets, ok := p.decode(p.content.In(r.text))
		if !ok {
			return
		}
		literal.values, literal.offsets = append(literal.values, value), append(literal.offsets, offsets)
	}
	pattern, ok := regex.Parse(dialect, strings.Join(literal.values, ""), use)
	r.Add(g.PatternSite(n.Span, pattern, ok, literal.rewrite))
}

// A patternLiteral ties the bytes of a string's value to the text that spells them.
type patternLiteral struct {
	text    string
	span    syntax.Span
	pieces  []piece
	values  []string
	offsets [][]int
}

// rewrite makes a change in the pieces that it touches, and leaves the author's spelling elsewhere.
func (l patternLiteral) rewrite(c regex.Change) (string, bool) {
	var out strings.Builder
	done, pending := l.span.Start, c.Text
	for i, p := range l.pieces {
		value, content := l.values[i], p.content.In(l.text)
		local := regex.Change{Start: max(c.Start, 0), End: min(c.End, len(value)), Text: pending}
		if local.Start < local.End || (c.Start == c.End && local.Start == local.End) {
			spelled := regex.Change{Start: l.offsets[i][local.Start], End: l.offsets[i][local.End], Text: pending}
			if !strings.Contains(p.prefix, "r") {
				spelled.Text = strings.ReplaceAll(pending, `\`, `\\`)
			}
			content, pending = spelled.Apply(content), ""
			if again, _, ok := p.decode(content); !ok || again != local.Apply(value) || !p.holds(content) {
				return "", false
			}
		}
		out.WriteString(l.text[done:p.content.Start] + content)
		done = p.content.End
		c.Start, c.End = c.Start-len(value), c.End-len(value)
	}
	return out.String() + l.text[done:l.span.End], true
}

// holds reports whether the quotes would close right after content.
func (p piece) holds(content string) bool {
	quoted := content + p.quote
	for i := 0; i <= len(content); i++ {
		if strings.HasPrefix(quoted[i:], p.quote) {
			return i == len(content)
		}
		if quoted[i] == '\\' {
			i++
		}
	}
	return false
}

var stringEscape = regexp.MustCompile(`^\\(?:\r?\n|[\\'"abfnrtvN]|[0-7]{1,3}|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8})`)

// decode returns the value of content, and for each byte of that and for its end the offset in content.
// It gives up on interpolations and named characters.
func (p piece) decode(content string) (value string, offsets []int, ok bool) {
	if strings.ContainsAny(p.prefix, "ft") {
		return "", nil, false
	}
	escapes, ok := stringEscape, true
	if strings.Contains(p.prefix, "r") {
		escapes = nil
	}
	value, offsets = g.Unescape(content, escapes, func(escape string) string {
		meaning, known := p.unescape(escape)
		ok = ok && known
		return meaning
	})
	return value, offsets, ok
}

func (p piece) unescape(escape string) (string, bool) {
	switch letter := escape[1]; {
	case letter == '\r' || letter == '\n':
		return "", true
	case letter == '\'' || letter == '"':
		return escape[1:], true
	case letter == 'N' || (strings.Contains(p.prefix, "b") && (letter == 'u' || letter == 'U')):
		return "", false
	case '0' <= letter && letter <= '7':
		code, err := strconv.ParseInt(escape[1:], 8, 32)
		return string(rune(code)), err == nil
	}
	char, _, _, err := strconv.UnquoteChar(escape, 0)
	return string(char), err == nil
}
