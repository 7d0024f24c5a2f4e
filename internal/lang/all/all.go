// Package all has the one list of languages. Nothing else imports a language's folder.
package all

import (
	"mutbox/internal/lang"
	"mutbox/internal/lang/golang"
	"mutbox/internal/lang/node"
	"mutbox/internal/lang/python"
	"mutbox/internal/lang/ruby"
	"mutbox/internal/lang/rust"
	"mutbox/internal/project"
	"mutbox/mutators"
)

// Languages are in the order in which their suites run.
var Languages = []lang.Language{
	python.Language{},
	node.Language{},
	golang.Language{},
	ruby.Language{},
	rust.Language{},
}

// Of returns the language that runs a source file, or nil.
func Of(name string) lang.Language {
	kind, _ := mutators.LanguageOf(name)
	for _, language := range Languages {
		if language.Info().Runs(kind) {
			return language
		}
	}
	return nil
}

// Scan walks a project, and finds the production code of every language.
func Scan(options *project.Options) (*project.Tree, error) { return lang.Scan(options, Languages...) }

// Collect joins one fact of every language.
func Collect[T any](fact func(lang.Info) []T) (joined []T) {
	for _, language := range Languages {
		joined = append(joined, fact(language.Info())...)
	}
	return joined
}

// Dialects are the kinds of file that mutbox mutates.
var Dialects = Collect(func(info lang.Info) []lang.Dialect { return info.Dialects })
