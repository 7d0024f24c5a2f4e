package project

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"mutbox/internal/fault"
)

// historyPart matches what git needs in order to describe a commit. Config, hooks, logs and alternates stay out.
var historyPart = regexp.MustCompile(`^\.git(/(HEAD|index|sharedindex\.\w+|packed-refs|shallow|(refs|reftable)(/.*)?|objects(/(pack|[0-9a-f]{2})(/.*)?)?))?$`)

// History returns the paths in .git that --copy-git adds to the snapshot.
func (t *Tree) History() (names []string, err error) {
	// A file or link there could lead to any other repository of the user's.
	if info, err := os.Lstat(filepath.Join(t.Root, ".git")); err != nil || !info.IsDir() {
		return nil, fault.Refuse("--copy-git needs .git to be a folder in %s", t.Root).
			WithHint("for a package in a larger repository, run from its top with --cwd; for a linked working tree or a submodule, use a clone")
	}
	err = filepath.WalkDir(filepath.Join(t.Root, ".git"), func(path string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(t.Root, path) // it lies there
		switch {
		case err != nil:
			return fault.Refuse("--copy-git: %w", err)
		case historyPart.MatchString(name):
			names = append(names, name)
		case entry.IsDir():
			return fs.SkipDir
		}
		return nil
	})
	return names, err
}
