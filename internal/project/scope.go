package project

import (
	"fmt"
	"path"
	"slices"

	"mutbox/internal/paths"
	"mutbox/mutators"
)

// inScope returns the files to mutate. Paths and --mutate replace the guess; given together, both must hold.
func (t *Tree) inScope(options *Options) (files, notices []string, err error) {
	mutate, err := parseGlobs("--mutate", options.Mutate)
	if err != nil {
		return nil, nil, err
	}
	ignore, err := parseGlobs("--ignore", options.Ignore)
	if err != nil {
		return nil, nil, err
	}
	for _, l := range t.layouts {
		files = append(files, l.choose(options.Paths, mutate)...)
	}
	files = Filter(files, func(name string) bool {
		return mutate.selects(name) && !ignore.decide(name, false) && (options.Cwd == "" || paths.Within(name, options.Cwd)) &&
			(len(options.Languages) == 0 || slices.Contains(options.Languages, t.languageOf(name))) &&
			(len(options.Extensions) == 0 || slices.Contains(options.Extensions, path.Ext(name)))
	})
	slices.Sort(files)
	files = slices.Compact(files)
	for _, given := range options.Paths {
		if !slices.ContainsFunc(files, func(name string) bool { return paths.Within(name, given) }) {
			notices = append(notices, fmt.Sprintf("%s is not mutated: %s", given, t.whyNot(given)))
		}
	}
	for i, g := range mutate {
		if !g.negated && !slices.ContainsFunc(files, g.matches) {
			notices = append(notices, fmt.Sprintf("--mutate %q matches no file that can be mutated", options.Mutate[i]))
		}
	}
	files, left := t.withoutOtherRepositories(files, options, mutate)
	return files, append(notices, left...), nil
}

func (l *layout) choose(wanted []string, mutate globs) []string {
	var chosen []string
	if mutate.hasPositive() {
		for _, g := range mutate {
			if !g.negated {
				chosen = append(chosen, l.named(g.base(), g.matches)...)
			}
		}
		return Filter(chosen, func(name string) bool { return len(wanted) == 0 || paths.WithinAny(name, wanted) })
	}
	if len(wanted) == 0 {
		return l.code
	}
	for _, given := range wanted {
		if given == "." {
			chosen = append(chosen, l.code...)
		} else {
			chosen = append(chosen, l.named(given, func(name string) bool { return paths.Within(name, given) })...)
		}
	}
	return chosen
}

// named returns the files that the user asks for. What they spelled out, base, is taken at their word;
// below it the usual rules hold, unless they leave nothing.
func (l *layout) named(base string, matches func(string) bool) []string {
	matched := Filter(l.files, matches)
	chosen := Filter(matched, func(name string) bool { return name == base || !l.isOther(name, base) })
	if len(chosen) > 0 {
		return chosen
	}
	return Filter(matched, func(name string) bool { return !l.isTestFile(name) })
}

func (t *Tree) whyNot(given string) string {
	held := Filter(t.Files, func(name string) bool { return paths.Within(name, given) })
	known := Filter(held, func(name string) bool {
		_, ok := mutators.LanguageOf(name)
		return ok
	})
	switch {
	case len(held) == 0:
		return "it is left out of the snapshot, or reached through a symlink"
	case len(known) == 0:
		return "it holds no file in a language that mutbox knows"
	case !slices.ContainsFunc(known, func(name string) bool { return !t.isIgnored(name) }):
		return "it is git-ignored"
	}
	return "it holds only tests, symlinks, or files that --mutate, --ignore, --extensions, --lang or --cwd rule out"
}
