package layout

import (
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"mutbox/images"
	"mutbox/internal/fault"
	"mutbox/internal/paths"
	"mutbox/sandbox"
)

// maxSpecialFiles bounds the files to cover, each of which costs a mount in every container.
const maxSpecialFiles = 64

// systemTrees are too large to search at each run, and only package managers write there.
var systemTrees = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/nix/store", "/gnu/store", "/home/linuxbrew/.linuxbrew",
}

// CoverSpecialFiles hides the sockets, FIFOs and devices in the toolchain: a read-only mount stops neither a connection
// nor a write to them. What the user shares on purpose stays open. It gives a notice for each file that it hides.
func (l *Layout) CoverSpecialFiles(cfg sandbox.Config) error {
	l.covered = map[string]string{}
	for target, bind := range l.Binds {
		isShared := func(name string) bool {
			return slices.ContainsFunc(cfg.Mounts, func(m images.Mount) bool {
				return paths.Within(targetOf(m), target) && paths.Within(name, targetOf(m))
			})
		}
		isSystem := slices.ContainsFunc(systemTrees, func(tree string) bool { return paths.Within(target, tree) })
		if isShared(target) || isSystem && !isBelow(target, l.Root) {
			continue
		}
		for source := range specialFiles(bind.Source) {
			name := target + strings.TrimPrefix(source, bind.Source)
			if _, bound := l.Binds[name]; !bound && l.Enclosing(name) == target && !isShared(name) {
				l.covered[name] = source
			}
			if len(l.covered) > maxSpecialFiles {
				return fault.Refuse("the toolchain holds more than %d sockets, FIFOs or devices, such as %q", maxSpecialFiles, source).
					WithHint("remove them, or use --image")
			}
		}
	}
	for _, name := range slices.Compact(slices.Sorted(maps.Values(l.covered))) {
		cfg.Notice(fmt.Sprintf("%q is a socket, FIFO or device, so the tests cannot reach it; --mount shares it on purpose", name))
	}
	return nil
}

func isSpecial(mode fs.FileMode) bool { return mode.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 }

// specialFiles yields the special files below root. Like a bind mount, it does not cross into other file systems.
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
