package project

import "mutbox/mutators"

// languageOf returns a source file's language. That of a component depends on its scripts.
func (t *Tree) languageOf(name string) mutators.Language {
	if mutators.IsComponent(name) {
		raw, _ := t.read(name) // one that cannot be read gets its notice later
		if source, err := mutators.Decode(name, raw); err == nil {
			return source.Language
		}
	}
	language, _ := mutators.LanguageOf(name)
	return language
}
