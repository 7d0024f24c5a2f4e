package reports

import (
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// A style is the parameters of an ANSI "select graphic rendition" sequence.
type style string

const (
	plain   style = ""
	bold    style = "1"
	dim     style = "2"
	red     style = "31"
	green   style = "32"
	yellow  style = "33"
	magenta style = "35"
	cyan    style = "36"
	marked  style = ";1;7" // added to a colour
)

var statusStyles = map[Status]style{
	Killed: green, Timeout: green, Survived: red, NoCoverage: yellow,
	CompileError: dim, Ignored: dim, RuntimeError: magenta, Pending: dim,
}

// A span is untrusted text in one style.
type span struct {
	text  string
	style style
}

// A line is one line of terminal output. Everything that a Terminal prints goes through render, which makes it safe.
type line []span

var (
	gap = span{"  ", plain}
	dot = span{" · ", dim}
)

func joined(spans []span, between span) line {
	var l line
	for i, s := range spans {
		if i > 0 {
			l = append(l, between)
		}
		l = append(l, s)
	}
	return l
}

func (l line) render(color bool) string {
	var bare, painted strings.Builder
	for _, s := range l {
		text := strings.ReplaceAll(spellControls(s.text), "\n", `\n`)
		bare.WriteString(text)
		if s.style == plain || text == "" {
			painted.WriteString(text)
		} else if color {
			painted.WriteString("\x1b[" + string(s.style) + "m" + text + "\x1b[0m")
		}
	}
	// A workflow command may straddle spans, so it is looked for in the whole line.
	if safe := breakCommands(bare.String()); !color || safe != bare.String() {
		return safe
	}
	return painted.String()
}

func (l line) width() int {
	return uniseg.StringWidth(strings.ReplaceAll(l.render(false), "\t", "        "))
}

// head returns at most about limit bytes from the start of s, and marks the cut.
func head(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return s[:limit] + "…"
}

// tail returns at most about limit bytes from the end of s, and marks the cut.
func tail(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	from := len(s) - limit
	for from < len(s) && !utf8.RuneStart(s[from]) {
		from++
	}
	return "…" + s[from:]
}
