package mutators

import "mutbox/mutators/internal/grammar"

// IsComponent reports whether a file is markup with code in it, as Vue's and Svelte's are.
func IsComponent(path string) bool {
	language, known := LanguageOf(path)
	return known && (&Source{Path: path, Language: language}).grammar().Scripts != nil
}

func (s *Source) scripts() []grammar.Script {
	if find := s.grammar().Scripts; find != nil {
		return find(s.Text)
	}
	return nil
}

// ScriptStarts returns the offset at which the code of each of a component's scripts starts.
func (s *Source) ScriptStarts() (starts []int) {
	for _, script := range s.scripts() {
		if !script.External {
			starts = append(starts, script.Start)
		}
	}
	return starts
}

// Adding returns an edit that adds code to the top level of a file, where it runs whenever the file is used. That is the
// end, except in a component. ok is false for a component whose script is another file.
func (s *Source) Adding(code string) (edit Mutant, ok bool) {
	add := s.grammar().Adding
	if add == nil {
		return Mutant{Start: len(s.Text), End: len(s.Text), Replacement: code}, true
	}
	e, ok := add(s.Text, code)
	if !ok {
		return Mutant{}, false
	}
	return Mutant{Start: e.Start, End: e.End, Replacement: e.Text}, true
}
