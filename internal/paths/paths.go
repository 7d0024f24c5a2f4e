// Package paths compares clean paths with slashes, which may be absolute or relative to the project.
package paths

import (
	"os"
	"slices"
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
