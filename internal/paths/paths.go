// Package paths compares clean paths with slashes, which may be absolute or relative to the project.
package paths

import (
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sort"
	"strings"
)

// Within reports whether name is dir or lies below it. The folder "." holds everything, and "" nothing.
func Within(name, dir string) bool {
	return dir == "." || dir != "" && (name == dir || strings.HasPrefix(name, strings.TrimSuffix(dir, "/")+"/"))
}

// WithinAny reports whether name is Within one of the folders.
func WithinAny(name string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Within(name, dir) })
}

// Upwards yields a folder and then each one above it. The last is "." or "/".
func Upwards(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := dir; yield(at) && path.Dir(at) != at; {
			at = path.Dir(at)
		}
	}
}

// StartingWith returns the part of a sorted list whose names start with prefix.
func StartingWith(sorted []string, prefix string) []string {
	first, _ := slices.BinarySearch(sorted, prefix)
	rest := sorted[first:]
	return slices.Clip(rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i], prefix) })])
}

// Below returns the part of a sorted list of relative paths that lies in a folder, at any depth.
func Below(sorted []string, dir string) []string {
	return StartingWith(sorted, strings.TrimPrefix(dir+"/", "./"))
}

// Exists reports whether there is anything at a path of this machine, even a symlink that leads nowhere.
func Exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// Leads reports whether a path of this machine leads to something, through any symlinks.
func Leads(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// Inside returns path relative to root, if that is where it lies. It follows no symlink.
func Inside(root, path string) (relative string, ok bool) {
	relative, err := filepath.Rel(root, path)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

// Resolve follows the symlinks in as much of an absolute path as exists.
func Resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve(parent), filepath.Base(path))
	}
	return path
}

// Touches reports whether the way to path leads through root, whose owner could then redirect it.
func Touches(root, path string) bool {
	if _, ok := Inside(root, Resolve(path)); ok {
		return true
	}
	parent := filepath.Dir(path)
	return parent != path && Touches(root, parent)
}
