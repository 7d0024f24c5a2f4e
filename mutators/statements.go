package mutators

import "mutbox/mutators/internal/syntax"

// Statements returns the start and end of each statement before which another may be put, outer ones first, and which
// does nothing until it is reached. It returns none for a language that cannot tell.
func (s *Source) Statements() (spans [][2]int) {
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
			spans = append(spans, [2]int{n.Start, n.End})
		}
	})
	return spans
}
