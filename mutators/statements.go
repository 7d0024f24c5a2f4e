package mutators

import "mutbox/mutators/internal/syntax"

// A Statement does nothing until it is reached, and another may be inserted before it.
type Statement struct {
	Span
	// NeedsBraces says that the two must then go into a block, since it is a whole branch or the whole body of a loop.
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
		if language.RunsInPlace(n) && !read.MayHaveMisled(n) {
			statements = append(statements, Statement{n.Span, language.IsWholeBody(n)})
		}
	})
	return statements
}
