package mutators

// ParsesWith reports whether the file still parses with these mutants, which do not overlap, in it together.
func (s *Source) ParsesWith(ms ...Mutant) bool {
	mutated, err := Decode(s.Path, s.Apply(ms...))
	if err == nil {
		_, _, err = s.grammar().Read(mutated.Text)
	}
	return err == nil
}
