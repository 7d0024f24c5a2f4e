package shim

import (
	"strings"

	"mutbox/internal/model"
)

// WatchedLines returns the ranges of lines to watch for each member of a group, as they are numbered once all members
// are written into their files. index numbers those.
func WatchedLines(group []model.Member, index map[*model.Source]int) [][][2]Hit {
	// A shift says that an edit from the line first to the line last moves all after it.
	type shift struct{ first, last, by Hit }
	var shifts []shift
	for _, m := range group {
		if by := strings.Count(m.Replacement, "\n") - strings.Count(m.Source.Text[m.Start:m.End], "\n"); by != 0 {
			edited := Lines(index[m.Source], m.FirstLine, m.LastLine)
			shifts = append(shifts, shift{edited.First, edited.Last, Hit(by)})
		}
	}
	watched := make([][][2]Hit, len(group))
	for i, m := range group {
		watched[i] = [][2]Hit{}
		for _, lines := range m.Watch {
			first, last := lines.First, lines.Last
			for _, s := range shifts {
				if sameFile(s.first, lines.First) && s.last < lineOf(lines.First) {
					first += s.by
				}
				if sameFile(s.first, lines.Last) && s.first <= lineOf(lines.Last) && (lines.First != lines.Last || s.last < lineOf(lines.Last)) {
					last += s.by
				}
			}
			watched[i] = append(watched[i], [2]Hit{first, max(first, last)})
		}
	}
	return watched
}
