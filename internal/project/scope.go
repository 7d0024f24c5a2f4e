package project

import (
	"fmt"
	"path"
	"slices"

	"mutbox/internal/config"
	"mutbox/mutators"
)

// inScope returns the files to mutate. Paths and --mutate replace the guess; given together, both must hold.
func (t *Tree) inScope(cfg *config.Config) (files, notices []string, err error) {
	mutate, err := parseGlobs("--mutate", cfg.Mutate)
	if err != nil {
		return nil, nil, err
	}
	ignore, err := parseGlobs("--ignore", cfg.Ignore)
	if err != nil {
		return nil, nil, err
	}
	for _, l := range t.layouts {
		files = append(files, l.choose(cfg.Paths, mutate)...)
	}
	files = filter(files, func(name string) bool {
		language, _ := mutators.LanguageOf(name)
		return mutate.selects(name) && !ignore.decide(name, false) && (cfg.Cwd == "" || within(name, cfg.Cwd)) &&
			(len(cfg.Languages) == 0 || slices.Contains(cfg.Languages, language)) &&
			(len(cfg.Extensions) == 0 || slices.Contains(cfg.Extensions, path.Ext(name)))
	})
	slices.Sort(files)
	files = slices.Compact(files)
	for _, given := range cfg.Paths {
		if !slices.ContainsFunc(files, func(name string) bool { return within(name, given) }) {
			notices = append(notices, fmt.Sprintf("%s is not mutated: %s", given, t.whyNot(given)))
		}
	}
	for i, g := range mutate {
		if !g.negated && !slices.ContainsFunc(files, g.matches) {
			notices = append(notices, fmt.Sprintf("--mutate %q matches no file that can be mutated", cfg.Mutate[i]))
		}
	}
	files, left := t.withoutOtherRepositories(files, cfg, mutate)
	return files, append(notices, left...), nil
}

func (l *layout) choose(paths []string, mutate globs) []string {
	var chosen []string
	if mutate.hasPositive() {
		for _, g := range mutate {
			if !g.negated {
				chosen = append(chosen, l.named(g.base(), g.matches)...)
			}
		}
		return filter(chosen, func(name string) bool { return len(paths) == 0 || withinAny(name, paths) })
	}
	if len(paths) == 0 {
		return l.code
	}
	for _, given := range paths {
		if given == "." {
			chosen = append(chosen, l.code...)
		} else {
			chosen = append(chosen, l.named(given, func(name string) bool { return within(name, given) })...)
		}
	}
	return chosen
}

// named returns the files that the user asks for. What they spelled out, base, is taken at their word;
// below it the usual rules hold, unless they leave nothing.
func (l *layout) named(base string, matches func(string) bool) []string {
	matched := filter(l.files, matches)
	chosen := filter(matched, func(name string) bool { return name == base || !l.isOther(name, base) })
	if len(chosen) > 0 {
		return chosen
	}
	return filter(matched, func(name string) bool { return !l.isTestFile(name) })
}

func (t *Tree) whyNot(given string) string {
	held := filter(t.Files, func(name string) bool { return within(name, given) })
	known := filter(held, func(name string) bool {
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
