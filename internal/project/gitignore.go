package project

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"mutbox/internal/fault"
)

// An ignoreRule is one line of a .gitignore file.
type ignoreRule struct {
	// base is the folder of that file from the top of the working tree, with a slash at its end, or "".
	base, glob                     string
	negated, foldersOnly, anchored bool
}

// ignoreRules are read in order, and the last one that matches decides.
type ignoreRules []ignoreRule

// ignore takes a path from the top of the working tree. It looks at the path itself, not at the folders above it.
func (rules ignoreRules) ignore(name string, isFolder bool) bool {
	last := path.Base(name)
	for _, rule := range slices.Backward(rules) {
		subject := last
		if rule.anchored {
			subject = strings.TrimPrefix(name, rule.base)
		}
		if (isFolder || !rule.foldersOnly) && doublestar.MatchUnvalidated(rule.glob, subject) {
			return !rule.negated
		}
	}
	return false
}

// withGitignore adds the patterns of the .gitignore in a folder of the working tree. Like git, it follows no symlink.
func (w walker) withGitignore(rules ignoreRules, top, dir string) (ignoreRules, error) {
	file := filepath.Join(top, dir, ".gitignore")
	if info, _ := os.Lstat(file); info == nil || !info.Mode().IsRegular() {
		return rules, nil
	}
	return w.withPatterns(rules, file, strings.TrimPrefix(dir+"/", "./"))
}

// withPatterns adds the patterns of one file, which apply below base.
func (w walker) withPatterns(rules ignoreRules, file, base string) (ignoreRules, error) {
	shown, _ := filepath.Rel(w.tree.Root, file) // both are absolute
	target, err := filepath.EvalSymlinks(file)
	if err != nil || target == os.DevNull {
		return rules, nil
	}
	text, err := ReadText(filepath.Dir(target), filepath.Base(target))
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		w.tree.Notice("%s is not read: %v", shown, fault.Cause(err))
	case strings.Contains(text, "\x00"):
		w.tree.Notice("%s is not read, by git either: it is in UTF-16; save it as UTF-8", shown)
		return rules, nil
	case strings.Contains(text, "\r") && !strings.Contains(text, "\n"):
		w.tree.Notice("%s is one line to git: its lines end in a bare CR; save it with LF", shown)
	}
	rules = slices.Clip(rules)
	for line := range strings.Lines(text) {
		if rule, ok := parseIgnoreRule(line, base); ok {
			rules = append(rules, rule)
		}
		if len(rules) > maxIgnoreRules {
			return nil, fault.Refuse("%s brings the ignore patterns to more than %d", shown, maxIgnoreRules).
				WithHint("shorten it")
		}
	}
	return rules, nil
}

var (
	// withoutEndSpaces keeps a space that has a backslash before it.
	withoutEndSpaces = regexp.MustCompile(`^(?: *(?:\\.?|[^\\ ]))*`)
	manyStars        = regexp.MustCompile(`\*{3,}`)
	// toDoublestar spells out the named classes, and escapes braces, which mean nothing to git.
	toDoublestar = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`,
		"[:digit:]", "0-9", "[:lower:]", "a-z", "[:upper:]", "A-Z", "[:alpha:]", "a-zA-Z", "[:alnum:]", "a-zA-Z0-9",
		"[:xdigit:]", "0-9a-fA-F", "[:blank:]", " \t", "[:space:]", " \t-\r")
)

// parseIgnoreRule follows gitignore(5). go-git's patterns differ from it in "**", in "[!a]" and in what "!" brings back.
func parseIgnoreRule(line, base string) (rule ignoreRule, ok bool) {
	line = withoutEndSpaces.FindString(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	if strings.HasPrefix(line, "#") {
		return rule, false
	}
	line, rule.negated = strings.CutPrefix(line, "!")
	line, rule.foldersOnly = strings.CutSuffix(line, "/")
	rule.base, rule.anchored = base, strings.Contains(line, "/")
	rule.glob = toDoublestar.Replace(manyStars.ReplaceAllString(strings.TrimPrefix(line, "/"), "**"))
	if strings.HasSuffix(rule.glob, "/**") {
		rule.glob += "/*" // "data/**" does not match data itself.
	}
	return rule, rule.glob != "" && doublestar.ValidatePattern(rule.glob)
}
