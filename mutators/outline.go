package mutators

import "mutbox/mutators/internal/syntax"

type (
	// A Node is a rule or a token of a language's grammar.
	Node = syntax.Node
	// A Span is a range of bytes in a source's Text.
	Span = syntax.Span
)

// An Outline is a file's syntax, for code that must know more of it than where its mutants are.
type Outline struct {
	Text      string
	Root      *Node
	Comments  []Span
	Functions []Function
}

// Outline returns nil unless the whole file can be read.
func (s *Source) Outline() *Outline {
	if len(s.Text) > MaxFileSize {
		return nil
	}
	read, err := s.read(Build{})
	if err != nil || len(read.Holes) > 0 {
		return nil
	}
	return &Outline{s.Text, read.Tree.Root, read.Tree.Comments, functionsIn(read)}
}
