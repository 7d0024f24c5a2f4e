package interpreter

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mutbox/internal/paths"
	"mutbox/internal/project"
)

// resolve returns the path with no symlink in it, or "" if it leads nowhere.
func resolve(name string) string {
	if !filepath.IsAbs(name) {
		return ""
	}
	resolved, _ := filepath.EvalSymlinks(name)
	return resolved
}

// outermost sorts the paths and drops those that lie in another.
func outermost(names []string) []string {
	slices.Sort(names)
	var kept []string
	for _, name := range names {
		if !paths.WithinAny(name, kept) {
			kept = append(kept, name)
		}
	}
	return kept
}

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// matching lists the entries of dir whose names match. Unlike filepath.Glob, it takes dir literally.
func matching(dir, pattern string) []string {
	entries, _ := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		if matched, _ := filepath.Match(pattern, entry.Name()); matched {
			names = append(names, filepath.Join(dir, entry.Name()))
		}
	}
	return names
}

// text returns a file's content, or "" if it is missing, special, huge or a link out of its folder.
func text(name string) string {
	content, _ := project.ReadText(filepath.Dir(name), filepath.Base(name))
	return content
}

// userText is text for the user's own settings, which are often links into a dotfiles folder.
func userText(name string) string { return text(resolve(name)) }

// lines returns the trimmed lines that are neither empty nor comments.
func lines(content string) []string {
	var kept []string
	for line := range strings.Lines(content) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			kept = append(kept, line)
		}
	}
	return kept
}

// venvSettings reads pyvenv.cfg as Python's site module does.
func venvSettings(venv string) map[string]string {
	settings := map[string]string{}
	for _, line := range lines(text(filepath.Join(venv, "pyvenv.cfg"))) {
		key, value, _ := strings.Cut(line, "=")
		settings[strings.ToLower(strings.TrimSpace(key))] = strings.TrimSpace(value)
	}
	return settings
}

// absolute joins a relative name to dir.
func absolute(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}
