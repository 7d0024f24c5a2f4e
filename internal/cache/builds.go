package cache

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"mutbox/internal/store"
)

// MaxBuildsSize bounds one suite's build cache.
const MaxBuildsSize = 64 << 20

var buildsName = regexp.MustCompile(`^[0-9a-f]{24}-[0-9a-f]{32}\.tar(\.zst)?$`)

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
func (b Builds) Save(archive []byte) error { return b.write(bytes.NewReader(archive)) }

func (b Builds) write(archive io.Reader) error {
	if b.folder.Path == "" {
		return nil
	}
	if err := os.MkdirAll(b.folder.Path, 0o700); err != nil {
		return err
	}
	err := store.WriteOutput(b.folder.root, filepath.Join(b.folder.Path, b.name), func(w io.Writer) error {
		_, err := io.Copy(w, archive)
		return err
	})
	_, _, untrimmed := b.folder.Trim(DefaultMaxAge, DefaultMaxSize, false)
	return errors.Join(err, untrimmed)
}

// forKey returns the file of a runner that builds and packs for itself, and names all else that the archive depends on.
func (b Builds) forKey(key string) Builds {
	return Builds{b.folder, fmt.Sprintf("%s-%.16x.tar.zst", digest(b.folder.root), sha256.Sum256([]byte(b.name+key)))}
}

// Open implements lang.KeptBuilds.
func (b Builds) Open(key string) (*os.File, int64) {
	b = b.forKey(key)
	for _, info := range b.folder.list() {
		if name := filepath.Join(b.folder.Path, b.name); info.Name() == b.name {
			file, _ := os.Open(name)                      // without it, a box builds the code
			_ = os.Chtimes(name, time.Time{}, time.Now()) // in a read-only folder it ages
			return file, info.Size()
		}
	}
	return nil, 0
}

// Keep implements lang.KeptBuilds. It leaves room for the archives of other projects.
func (b Builds) Keep(key string, archive io.Reader, size int64) {
	if size <= DefaultMaxSize/2 {
		_ = b.forKey(key).write(archive) // the next run then builds the code
	}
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
