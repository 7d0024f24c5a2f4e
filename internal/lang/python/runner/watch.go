package runner

import (
	"strings"

	"mutbox/internal/model"
	"mutbox/pyshim"
)

// watchedLines returns the ranges of lines to watch for each member of a group, as they are numbered once all members
// are written into their files.
func (c *codeMap) watchedLines(group []model.Member) [][][2]pyshim.Hit {
	// A shift says that an edit from the line first to the line last moves all after it.
	type shift struct{ first, last, by pyshim.Hit }
	var shifts []shift
	for _, m := range group {
		if by := strings.Count(m.Replacement, "\n") - strings.Count(m.Source.Text[m.Start:m.End], "\n"); by != 0 {
			edited := span(c.index[m.Source], m.FirstLine, m.LastLine)
			shifts = append(shifts, shift{edited.First, edited.Last, pyshim.Hit(by)})
		}
	}
	watched := make([][][2]pyshim.Hit, len(group))
	for i, m := range group {
		watched[i] = [][2]pyshim.Hit{}
		for _, lines := range m.Watch {
			first, last := lines.First, lines.Last
			for _, s := range shifts {
				if pyshim.SameFile(s.first, lines.First) && s.last < pyshim.LineOf(lines.First) {
					first += s.by
				}
				if pyshim.SameFile(s.first, lines.Last) && s.first <= pyshim.LineOf(lines.Last) && (lines.First != lines.Last || s.last < pyshim.LineOf(lines.Last)) {
					last += s.by
				}
			}
			watched[i] = append(watched[i], [2]pyshim.Hit{first, max(first, last)})
		}
	}
	return watched
}
