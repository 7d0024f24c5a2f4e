package project

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"mutbox/internal/fault"
	"mutbox/internal/paths"
)

// A glob matches a path or any folder above it. Without a slash it matches at any depth.
type glob struct {
	pattern string
	negated bool
}

// globs are read in order, and the last one that matches decides.
type globs []glob

func parseGlobs(flag string, patterns []string) (globs, error) {
	var parsed globs
	for _, given := range patterns {
		pattern, negated := strings.CutPrefix(given, "!")
		if pattern == "" || !doublestar.ValidatePattern(pattern) {
			return nil, fault.Refuse("%s %q is not a valid glob", flag, given).
				WithHint("write it like 'src/**/*.py', and close every [ and {")
		}
		anchored := strings.Contains(strings.TrimSuffix(pattern, "/"), "/")
		pattern = path.Clean(pattern)
		switch {
		case !filepath.IsLocal(pattern):
			return nil, fault.Refuse("%s %q is not relative to the project", flag, given).
				WithHint("write globs from the project's folder, like 'src/**'")
		case pattern == ".":
			pattern = "**"
		case !anchored:
			pattern = "**/" + pattern
		}
		parsed = append(parsed, glob{pattern, negated})
	}
	return parsed, nil
}

func (g glob) matches(name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if doublestar.MatchUnvalidated(g.pattern, name) {
			return true
		}
	}
	return false
}

// base is the part of the glob that is spelled out.
func (g glob) base() string {
	if !strings.ContainsAny(g.pattern, `*?[{\`) {
		return g.pattern
	}
	base, _ := doublestar.SplitPattern(g.pattern)
	return base
}

func (gs globs) hasPositive() bool {
	return slices.ContainsFunc(gs, func(g glob) bool { return !g.negated })
}

// decide reports whether the last glob that matches includes the name. If none matches, it returns fallback.
func (gs globs) decide(name string, fallback bool) bool {
	for _, g := range slices.Backward(gs) {
		if g.matches(name) {
			return !g.negated
		}
	}
	return fallback
}

// selects reports whether name is chosen. A list that opens with an exclusion starts from everything.
func (gs globs) selects(name string) bool {
	return gs.decide(name, len(gs) == 0 || gs[0].negated)
}

// spells reports whether a glob names this path, or one below it, outright.
func (gs globs) spells(name string) bool {
	return slices.ContainsFunc(gs, func(g glob) bool {
		return !g.negated && (paths.Within(g.base(), name) || g.pattern == "**/"+path.Base(name))
	})
}

// maxDeclaredGlobs bounds the globs taken from one list in a manifest. Plain paths are not counted.
const maxDeclaredGlobs = 200

// A pathSet holds the paths and globs that a manifest lists.
type pathSet struct {
	paths    map[string]bool
	patterns []string
}

func newPathSet(list []string) pathSet {
	set := pathSet{paths: map[string]bool{}}
	for _, name := range list {
		set.paths[name] = true
		if IsGlob(name) && len(set.patterns) < maxDeclaredGlobs {
			set.patterns = append(set.patterns, name)
		}
	}
	return set
}

// IsGlob reports whether a name holds a wildcard.
func IsGlob(name string) bool { return strings.ContainsAny(name, "*?[") }

func (s pathSet) has(name string) bool {
	return s.paths[name] || slices.ContainsFunc(s.patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}

// holds reports whether the set has this path or a folder above it.
func (s pathSet) holds(name string) bool {
	return name != "." && (s.has(name) || s.holds(path.Dir(name)))
}
