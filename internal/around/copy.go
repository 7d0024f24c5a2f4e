package around

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"mutbox/images"
	"mutbox/internal/paths"
)

// A Copy holds the neighbours' files in a folder, each below its whole path.
type Copy struct {
	// Digest is equal for two copies only if they show the same files at the same places, as seen from the project.
	Digest string
	search *Search
	folder string
}

// CopyTo copies what the search has found into an empty folder.
func (s *Search) CopyTo(folder string) (*Copy, error) {
	to, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer to.Close()
	digest := sha256.New()
	_, _ = fmt.Fprintf(digest, "%q", s.Places()) // a hash takes any write
	for _, file := range s.Files() {
		_, _ = fmt.Fprintf(digest, "\n%q", s.relative(file))
		if err := copyEntry(to, file, digest); err != nil {
			return nil, fmt.Errorf("%s cannot be copied for the sandbox: %w", s.relative(file), err)
		}
	}
	return &Copy{fmt.Sprintf("%x", digest.Sum(nil)), s, folder}, nil
}

func copyEntry(to *os.Root, file string, digest io.Writer) error {
	info, err := os.Lstat(file)
	if err != nil {
		return err
	}
	if err := makeFolder(to, filepath.Dir(file)); err != nil {
		return err
	}
	switch {
	case info.IsDir():
		return makeFolder(to, file)
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := os.Readlink(file)
		_, _ = fmt.Fprintf(digest, "link %q", target)
		return errors.Join(err, to.Symlink(target, "."+file))
	case !info.Mode().IsRegular():
		return nil
	}
	from, err := os.OpenFile(file, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer from.Close()
	copied, err := to.Create("." + file)
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if info.Mode()&0o100 != 0 {
		mode = 0o755
	}
	_, _ = fmt.Fprintln(digest, mode, info.Size())
	_, err = io.Copy(io.MultiWriter(copied, digest), io.LimitReader(from, info.Size()))
	return errors.Join(err, copied.Chmod(mode), copied.Close())
}

// makeFolder opens each new folder to all, whatever the umask, since a container may run as another user.
func makeFolder(to *os.Root, folder string) error {
	if _, err := to.Lstat("." + folder); err == nil {
		return nil
	}
	if err := makeFolder(to, filepath.Dir(folder)); err != nil {
		return err
	}
	return errors.Join(to.Mkdir("."+folder, 0o755), to.Chmod("."+folder, 0o755))
}

// Mounts shows each neighbour at its own path, unless one of the sandbox's other mounts does. It makes room in the
// copy for the project, and for the mounts that lie in a neighbour.
func (c *Copy) Mounts(others []images.Mount) (mounts []images.Mount, err error) {
	to, err := os.OpenRoot(c.folder)
	if err != nil {
		return nil, err
	}
	defer to.Close()
	var targets []string
	inner := []images.Mount{{Source: c.search.Root, Target: c.search.Root}}
	for _, other := range others {
		if !paths.Within(other.Target, c.search.Root) {
			targets, inner = append(targets, other.Target), append(inner, other)
		}
	}
	for _, place := range c.search.outermost() {
		real := c.search.places[place]
		if paths.WithinAny(place, targets) || !paths.Exists(filepath.Join(c.folder, real)) {
			continue
		}
		mounts = append(mounts, images.Mount{Source: filepath.Join(c.folder, real), Target: place})
		for _, m := range inner {
			if below, ok := paths.Inside(place, m.Target); ok {
				err = errors.Join(err, makeMountPoint(to, filepath.Join(real, below), m.Source))
			}
		}
	}
	return mounts, err
}

func makeMountPoint(to *os.Root, name, source string) error {
	if info, err := os.Stat(source); err != nil || info.IsDir() {
		return makeFolder(to, name)
	}
	if _, err := to.Lstat("." + name); err == nil {
		return nil
	}
	return errors.Join(makeFolder(to, filepath.Dir(name)), to.WriteFile("."+name, nil, 0o644))
}
