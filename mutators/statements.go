package mutators

import "mutbox/mutators/internal/syntax"

// Statements returns the start and end of each statement that does nothing until it is reached, and before which
// another may be inserted. Outer statements come first. It returns none if the language cannot tell.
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
