package cache

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"mutbox/internal/store"
)

// MaxBuildsSize bounds one suite's build cache.
const MaxBuildsSize = 64 << 20

var buildsName = regexp.MustCompile(`^[0-9a-f]{24}-[0-9a-f]{32}\.tar$`)

// Builds is the file that holds a suite's build cache: an archive of compiled code, which only a box ever opens.
// Boxes run that code, so it lies in the user's cache folder, which comes with no project and is synced nowhere.
// It belongs to one project folder and one environment.
type Builds struct {
	folder Folder
	name   string
}

// buildsFolder has no path if the user has no cache folder.
func buildsFolder(root string) Folder {
	folder := Folder{root: root, names: buildsName}
	if base, err := os.UserCacheDir(); err == nil {
		folder.Path = filepath.Join(base, "mutbox", "builds")
	}
	return folder
}

// Builds returns the build cache of the state's suite, for the project in root.
func (s *State) Builds(root string) Builds {
	return Builds{buildsFolder(root), digest(root) + "-" + s.prefix + ".tar"}
}

// Load returns the archive, or nil if there is none.
func (b Builds) Load() []byte {
	for _, file := range b.folder.list() {
		if file.Name() == b.name && file.Size() <= MaxBuildsSize {
			archive, _ := os.ReadFile(filepath.Join(b.folder.Path, b.name)) // without it, the boxes compile the files
			return archive
		}
	}
	return nil
}

// Save replaces the archive, and trims those of all projects.
func (b Builds) Save(archive []byte) error {
	if b.folder.Path == "" {
		return nil
	}
	if err := os.MkdirAll(b.folder.Path, 0o700); err != nil {
		return err
	}
	err := store.WriteOutput(b.folder.root, filepath.Join(b.folder.Path, b.name), func(w io.Writer) error {
		_, err := w.Write(archive)
		return err
	})
	_, _, untrimmed := b.folder.Trim(DefaultMaxAge, DefaultMaxSize, false)
	return errors.Join(err, untrimmed)
}

// RemoveBuilds removes the build caches of the project in root.
func RemoveBuilds(root string) error {
	folder := buildsFolder(root)
	for _, file := range folder.list() {
		if strings.HasPrefix(file.Name(), digest(root)) {
			if err := os.Remove(filepath.Join(folder.Path, file.Name())); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}
