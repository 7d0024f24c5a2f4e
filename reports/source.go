package reports

import (
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// A sourceIndex turns positions into byte offsets in logarithmic time, however long the lines are.
type sourceIndex struct {
	text  string
	lines []mark // the start of each line
	wide  []mark // the end of each character that is not ASCII
}

// A mark is one place, counted both in bytes and in UTF-16 units.
type mark struct{ bytes, units int }

func indexSource(text string) *sourceIndex {
	index := &sourceIndex{text: text, lines: []mark{{}}, wide: []mark{{}}}
	for at := (mark{}); at.bytes < len(text); {
		r, size := utf8.DecodeRuneInString(text[at.bytes:])
		at = mark{at.bytes + size, at.units + utf16.RuneLen(r)}
		if r == '\n' {
			index.lines = append(index.lines, at)
		} else if size > 1 {
			index.wide = append(index.wide, at)
		}
	}
	return index
}

// bounds returns where a line starts and ends, without its line end. Past the last line both are the text's end.
func (s *sourceIndex) bounds(line int) (start, end int) {
	line = max(line, 1)
	if line > len(s.lines) {
		return len(s.text), len(s.text)
	}
	start, end = s.lines[line-1].bytes, len(s.text)
	if line < len(s.lines) {
		end = s.lines[line].bytes - 1
	}
	return start, start + len(strings.TrimSuffix(s.text[start:end], "\r"))
}

func (s *sourceIndex) line(line int) string {
	start, end := s.bounds(line)
	return s.text[start:end]
}

// offset returns the byte offset of p. Other tools' positions can lie outside the text, so it stays on p's line.
func (s *sourceIndex) offset(p Position) int {
	start, end := s.bounds(p.Line)
	if start == end || p.Column <= 1 {
		return start
	}
	units := s.lines[max(p.Line, 1)-1].units + min(p.Column-1, end-start)
	last := s.wide[sort.Search(len(s.wide), func(i int) bool { return s.wide[i].units > units })-1]
	offset := min(last.bytes+units-last.units, end)
	for offset > start && offset < end && !utf8.RuneStart(s.text[offset]) {
		offset--
	}
	return offset
}

// A change is the text that a mutant removes and adds, with the rest of its first and last line.
type change struct {
	before, removed, added, after string
	removedLines                  int
}

func (c change) summary() string { return snippet(c.removed) + " → " + snippet(c.added) }

func (s *sourceIndex) change(m *Mutant) change {
	first, last := m.Location.Start, m.Location.End
	if first.compare(last) > 0 {
		last = first
	}
	lineStart, _ := s.bounds(first.Line)
	_, lineEnd := s.bounds(last.Line)
	start := s.offset(first)
	end := max(start, s.offset(last))
	return change{
		before: s.text[lineStart:start], removed: s.text[start:end], added: m.Replacement, after: s.text[end:lineEnd],
		removedLines: max(min(last.Line, len(s.lines))-first.Line, 0) + 1,
	}
}
