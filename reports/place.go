package reports

import (
	"fmt"

	"mutbox/internal/paths"
)

// A Place is a file or a folder of the project, or some lines of a file. FirstLine is 0 for all of it.
type Place struct {
	Path                string
	FirstLine, LastLine int
}

// Touches reports whether any of these lines of a file are in the place.
func (p Place) Touches(file string, first, last int) bool {
	return paths.Within(file, p.Path) && (p.FirstLine == 0 || first <= p.LastLine && p.FirstLine <= last)
}

// Holds reports whether a mutant changes anything in the place.
func (p Place) Holds(m Located) bool {
	return p.Touches(m.File, m.Location.Start.Line, m.Location.End.Line)
}

// String gives the place as the command line takes it.
func (p Place) String() string {
	switch p.FirstLine {
	case 0:
		return p.Path
	case p.LastLine:
		return fmt.Sprintf("%s:%d", p.Path, p.FirstLine)
	}
	return fmt.Sprintf("%s:%d-%d", p.Path, p.FirstLine, p.LastLine)
}
