package mutators

import (
	"slices"

	"mutbox/mutators/internal/salvage"
)

// ParsesWith reports whether these mutants, which do not overlap, leave the file as readable as it was when they are in it together.
func (s *Source) ParsesWith(ms ...Mutant) bool {
	mutated, err := Decode(s.Path, s.Apply(ms...))
	if err != nil {
		return false
	}
	after, err := mutated.read(Build{})
	if err != nil || len(after.Holes) == 0 {
		return err == nil
	}
	before, err := s.read(Build{})
	return err == nil && slices.EqualFunc(before.Holes, after.Holes, func(a, b salvage.Hole) bool { return a.In(s.Text) == b.In(mutated.Text) })
}

// ReadableText returns Text with spaces in the place of the code that cannot be read.
func (s *Source) ReadableText() string {
	if read, err := s.read(Build{}); err == nil {
		return read.Tree.Text
	}
	return s.Text
}

func (s *Source) read(build Build) (*salvage.File, error) {
	return salvage.Read(s.grammar(), s.Text, build)
}
