package mutators

import "mutbox/mutators/internal/syntax"

// A Statement does nothing until it is reached, and another may be inserted before it.
type Statement struct {
	Span
	// NeedsBraces says that the two must then go into a block, since it is a whole branch.
	NeedsBraces bool
}

// Statements returns the outer ones first. It returns none if the language cannot tell.
func (s *Source) Statements() (statements []Statement) {
	language := s.grammar()
	if language.RunsInPlace == nil {
		return nil
	}
	read, err := s.read(Build{})
	if err != nil {
		return nil
	}
	read.Tree.Root.Walk(func(n *syntax.Node) {
		if !language.RunsInPlace(n) || read.MayHaveMisled(n) {
			return
		}
		// Where some of the file cannot be read, a statement may seem to end in the middle of that.
		if needsBraces := language.IsWholeBody(n); !needsBraces || len(read.Holes) == 0 {
			statements = append(statements, Statement{n.Span, needsBraces})
		}
	})
	return statements
}
