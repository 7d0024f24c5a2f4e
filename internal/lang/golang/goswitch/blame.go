package goswitch

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// An Error is one that the compiler found in a Rendering ToCheck or ToBlame.
type Error struct {
	File    string
	Line    int
	Message string
}

var (
	// misread matches an error after which the compiler may have taken other copies for something that they are not.
	misread = regexp.MustCompile(`^(syntax error|internal compiler error)|not terminated|^newline in `)
	// ofRenaming matches an error that may come from the new names of constants, as when a build leaves out one's file.
	ofRenaming = regexp.MustCompile(`^undefined: .*Mutbox\d+_|Mutbox\d+_\S* (redeclared|already declared)`)
	// lineDirective matches a comment that changes where the compiler says that an error is.
	lineDirective = regexp.MustCompile(`(?m)^//line |/\*line `)
)

// Blame takes out of the program whatever caused these errors, and reports whether it found anything to take out.
//
// An error in one mutant's copy is that mutant's Rejection, if the unchanged copy beside it compiles: the two differ only
// as the mutated file and the source do.
func (p *Program) Blame(renderings map[string]*Rendering, errors []Error) (found bool) {
	trusted := !p.movesLines && !slices.ContainsFunc(errors, func(e Error) bool { return misread.MatchString(e.Message) })
	doubted := map[*Switch]bool{}
	var broken []*unit
	for _, e := range errors {
		r := renderings[e.File]
		if r == nil {
			continue
		}
		found = true
		at := slices.IndexFunc(r.owners, func(o owner) bool { return o.first <= e.Line && e.Line <= o.last })
		switch {
		case at < 0:
			broken = append(broken, r.file.units...)
		case r.owners[at].only == nil:
			broken = append(broken, r.owners[at].unit)
		default:
			o := r.owners[at]
			s := o.only
			// Such a copy shares its parameters with the function, so := declares them anew where the source assigns them.
			if !trusted || ofRenaming.MatchString(e.Message) || o.unit.function != nil && shadowsItsTypes(o.unit.function) {
				doubted[s] = true
			}
			if s.Number != 0 {
				s.Rejection = fmt.Sprintf("%s:%d: %s", e.File, o.sourceLine(e.Line), strings.ReplaceAll(e.Message, s.prefix(), ""))
			}
			s.Number = 0
		}
	}
	for s := range doubted {
		s.Rejection = ""
	}
	for _, u := range broken {
		u.restore()
	}
	return found
}

// sourceLine returns the line of the source that a line of a copy stands for.
func (o owner) sourceLine(line int) int {
	places := o.unit.file.places
	return places.PositionFor(places.Pos(o.offset), false).Line + max(line-o.copyLine, 0)
}

// restore leaves a unit as it is in the source, and sends its mutants to the plain path.
func (u *unit) restore() {
	for _, s := range u.switches {
		s.Number, s.Probe, s.Rejection = 0, -1, ""
	}
	u.file.units = slices.DeleteFunc(slices.Clone(u.file.units), func(other *unit) bool { return other == u })
}
