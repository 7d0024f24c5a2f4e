package sandbox

import (
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/docker/docker/api/types/mount"

	"mutbox/images"
	"mutbox/internal/fault"
)

// maxSpecialFiles bounds the files to cover, each of which costs a mount in every container.
const maxSpecialFiles = 64

// systemTrees are too large to search at each run, and only package managers write there.
var systemTrees = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/nix/store", "/gnu/store", "/home/linuxbrew/.linuxbrew",
}

// coverSpecialFiles hides the sockets, FIFOs and devices in the toolchain: a read-only mount stops neither a connection
// nor a write to them. What the user shares on purpose stays open. It returns the host's names for what it hid.
func (l *layout) coverSpecialFiles(shared []images.Mount) ([]string, error) {
	l.covered = map[string]string{}
	for target, bind := range l.binds {
		isShared := func(name string) bool {
			return slices.ContainsFunc(shared, func(m images.Mount) bool {
				return isAtOrBelow(targetOf(m), target) && isAtOrBelow(name, targetOf(m))
			})
		}
		isSystem := slices.ContainsFunc(systemTrees, func(tree string) bool { return isAtOrBelow(target, tree) })
		if isShared(target) || isSystem && !isBelow(target, l.root) {
			continue
		}
		for source := range specialFiles(bind.Source) {
			name := target + strings.TrimPrefix(source, bind.Source)
			if _, bound := l.binds[name]; !bound && l.enclosing(name) == target && !isShared(name) {
				l.covered[name] = source
			}
			if len(l.covered) > maxSpecialFiles {
				return nil, fault.Refuse("the toolchain holds more than %d sockets, FIFOs or devices, such as %q", maxSpecialFiles, source).
					WithHint("remove them, or use --image")
			}
		}
	}
	return slices.Compact(slices.Sorted(maps.Values(l.covered))), nil
}

// coverAndTell covers the special files, with a notice for each.
func (l *layout) coverAndTell(cfg Config) error {
	covered, err := l.coverSpecialFiles(cfg.Mounts)
	for _, name := range covered {
		cfg.Notice(fmt.Sprintf("%q is a socket, FIFO or device, so the tests cannot reach it; --mount shares it on purpose", name))
	}
	return err
}

func isAtOrBelow(name, dir string) bool { return name == dir || isBelow(name, dir) }

func isSpecial(mode fs.FileMode) bool { return mode.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 }

// specialFiles stays on root's file system, as a bind does.
func specialFiles(root string) iter.Seq[string] {
	return func(yield func(string) bool) {
		_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil, entry.IsDir() && !sameFileSystem(root, name):
				return fs.SkipDir
			case isSpecial(entry.Type()) && !yield(name):
				return fs.SkipAll
			}
			return nil
		})
	}
}

// coverMounts leaves out the files that have gone since, as the engine cannot make a mount point in a read-only bind.
func (l *layout) coverMounts() (mounts []mount.Mount) {
	for _, target := range slices.Sorted(maps.Keys(l.covered)) {
		if info, err := os.Lstat(l.covered[target]); err == nil && isSpecial(info.Mode()) {
			mounts = append(mounts, mount.Mount{Type: mount.TypeBind, Source: os.DevNull, Target: target, ReadOnly: true})
		}
	}
	return mounts
}
