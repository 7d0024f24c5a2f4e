package reports

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// CI runners obey "::command" at the start of a line, and "##[command]" or "##vso[command]" anywhere.
var (
	leadingCommand = regexp.MustCompile(`(?m)^([\t\pZ\x{feff}]*:):`)
	inlineCommand  = regexp.MustCompile(`(?i)(##(?:vso)?)\[`)
)

// Printable makes a project's text safe for a terminal or a CI log. Control characters, bidi controls and
// bytes that are not UTF-8 are spelled out, and workflow commands are broken with a backslash.
// Tabs and line ends stay.
func Printable(s string) string {
	return breakCommands(spellControls(strings.ReplaceAll(s, "\r\n", "\n")))
}

// InertJSON makes JSON safe to print without changing its value. It escapes the same characters as Printable.
func InertJSON(encoded []byte) []byte {
	if bytes.Contains(encoded, []byte("##")) {
		encoded = inlineCommand.ReplaceAll(encoded, []byte(`${1}\u005b`))
	}
	if !bytes.ContainsFunc(encoded, isControl) {
		return encoded
	}
	var out []byte
	for _, r := range string(encoded) {
		if r > ' ' && isControl(r) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}

func breakCommands(s string) string {
	if strings.Contains(s, "::") {
		s = leadingCommand.ReplaceAllString(s, `${1}\:`)
	}
	if strings.Contains(s, "##") {
		s = inlineCommand.ReplaceAllString(s, `${1}\[`)
	}
	return s
}

func isControl(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' && r != '\n' && r != '\t' || r == 0x7f
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

func spellControls(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, isControl) {
		return s
	}
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case size == 1 && (r == utf8.RuneError || isControl(r)):
			fmt.Fprintf(&out, `\x%02x`, s[0])
		case isControl(r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
		s = s[size:]
	}
	return out.String()
}
