package project

import (
	"os"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"mutbox/internal/fault"
)

// ignoreRules adds the patterns of one file, which apply below dir.
func (w walker) ignoreRules(rules []gitignore.Pattern, file, dir string) ([]gitignore.Pattern, error) {
	if info, _ := os.Lstat(w.hostPath(file)); info == nil || !info.Mode().IsRegular() {
		return rules, nil
	}
	text, err := ReadText(w.tree.Root, file)
	if err != nil {
		w.tree.notice("%s is not read: %v", file, cause(err))
		return rules, nil
	}
	var domain []string
	if dir != "." {
		domain = strings.Split(dir, "/")
	}
	rules = slices.Clip(rules)
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && line[0] != '#' {
			rules = append(rules, ignoreRule(line, domain))
		}
		if len(rules) > MaxIgnoreRules {
			return nil, fault.Refuse("%s brings the ignore patterns to more than %d", file, MaxIgnoreRules).
				WithHint("shorten it")
		}
	}
	return rules, nil
}

// ignoreRule holds a pattern against the path itself, as git does. The library also holds it against
// the folders above, so that "!src/" would bring back every ignored file in src.
func ignoreRule(line string, domain []string) gitignore.Pattern {
	trimmed := strings.TrimRight(line, " ")
	if strings.HasSuffix(trimmed, "/**") {
		line = trimmed + "/*" // "data/**" does not match data itself
	}
	body := strings.TrimSuffix(strings.TrimPrefix(trimmed, "!"), "/")
	switch {
	case !strings.Contains(body, "/"):
		return lastNameRule{gitignore.ParsePattern(line, nil)}
	case !strings.Contains(body, "**"):
		return depthRule{gitignore.ParsePattern(line, domain), len(domain) + strings.Count(strings.TrimPrefix(body, "/"), "/") + 1}
	}
	return gitignore.ParsePattern(line, domain)
}

type lastNameRule struct{ gitignore.Pattern }

func (r lastNameRule) Match(names []string, isDir bool) gitignore.MatchResult {
	return r.Pattern.Match(names[len(names)-1:], isDir)
}

type depthRule struct {
	gitignore.Pattern
	depth int
}

func (r depthRule) Match(names []string, isDir bool) gitignore.MatchResult {
	if len(names) != r.depth {
		return gitignore.NoMatch
	}
	return r.Pattern.Match(names, isDir)
}
