package store

import (
	"path"
	"path/filepath"
	"strings"

	"mutbox/internal/changes"
	"mutbox/internal/paths"
)

// UntrackHint is the next step when results are committed.
const UntrackHint = "take them out of the repository with `git rm -r --cached " + Folder + "`"

// Committed reports whether the project's repository tracks a file in dir whose name fits. Whoever wrote a commit
// chose such a file's contents, so no verdict is taken from it. An index that cannot be read may track anything.
func Committed(root, dir string, fits func(name string) bool) bool {
	top, _ := changes.Locate(root)
	resolved, err := filepath.EvalSymlinks(dir)
	inside, inRepository := paths.Inside(top, resolved)
	if top == "" || err != nil || !inRepository {
		return false
	}
	tracked, err := changes.Tracked(top)
	if err != nil {
		return true
	}
	// Some file systems take any letter case for the same name.
	inside = strings.ToLower(inside)
	for name := range tracked {
		name = strings.ToLower(name)
		inSubmodule := paths.Within(inside, name)
		if inSubmodule || path.Dir(name) == inside && fits(path.Base(name)) {
			return true
		}
	}
	return false
}

// ReportIsCommitted reports whether the standing results came with the repository.
func ReportIsCommitted(root string) bool { return isCommitted(root, jsonReport) }

func isCommitted(root, file string) bool {
	return Committed(root, filepath.Join(root, Folder), func(name string) bool { return name == file })
}
