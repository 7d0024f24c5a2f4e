package reports

import "strings"

// A diffSize bounds each side of a diff, so that a minified file or a long body cannot flood the terminal.
type diffSize struct{ lines, contextBytes, changeBytes int }

var (
	briefDiff = diffSize{lines: 6, contextBytes: 120, changeBytes: 240}
	fullDiff  = diffSize{lines: 200, contextBytes: 1000, changeBytes: 4000}
)

// diff shows the mutant's lines as they are and as they become.
func (s *sourceIndex) diff(m *Mutant, size diffSize) []line {
	c := s.change(m)
	c.before, c.after = tail(c.before, size.contextBytes), head(c.after, size.contextBytes)
	lines := c.side(span{"  - ", red}, c.removed, c.removedLines, size)
	if m.NoReplacement {
		return append(lines, line{{"  the report does not give the replacement", dim}})
	}
	return append(lines, c.side(span{"  + ", green}, c.added, strings.Count(c.added, "\n")+1, size)...)
}

// side returns the removed or the added lines of a diff. text has count lines, and each is printed after sign.
func (c change) side(sign span, text string, count int, size diffSize) []line {
	var lines []line
	for part := range strings.SplitSeq(text, "\n") {
		if len(lines) == size.lines {
			return append(lines, line{sign, {"… " + Plural(count-size.lines, "more line"), dim}})
		}
		l := line{sign}
		if len(lines) == 0 {
			l = append(l, span{c.before, sign.style})
		}
		emphasis := sign.style
		if count == 1 {
			emphasis += marked
		}
		l = append(l, span{head(strings.TrimSuffix(part, "\r"), size.changeBytes), emphasis})
		if len(lines) == count-1 {
			l = append(l, span{c.after, sign.style})
		}
		lines = append(lines, l)
	}
	return lines
}

// snippet shortens code to a few words on one line.
func snippet(code string) string {
	if code == "" {
		return "(nothing)"
	}
	return head(strings.Join(strings.Fields(head(code, 400)), " "), 60)
}
