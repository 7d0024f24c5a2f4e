package files

import (
	"archive/tar"
	"io"
	"os"
	"path"
	"strings"
)

// Update takes some entries of the snapshot out of the model, the innermost first, and adds those of an archive.
// There must be no base. The next PutBack changes the folders.
func (t *Tree) Update(removed []string, archive io.Reader) error {
	for _, entry := range removed {
		top, rest, _ := strings.Cut(entry, "/")
		t.forget(path.Join(t.config.Copies[top], rest))
	}
	return t.load(tar.NewReader(archive), func(name string, entry *node) {
		t.dirty[name] = true
		if entry.mode.IsRegular() {
			// With the snapshot's own time, an edit that keeps the size would look like none to a cache.
			found, _ := os.Lstat(name) // nil if the file is new
			entry.modified = t.laterSecond(name, entry, found)
		}
	})
}

// forget takes a path out of the model, unless something that is not the snapshot's stands there or below it.
func (t *Tree) forget(name string) {
	_, parent, steps := t.locate(name)
	if parent == nil || len(steps) == 0 {
		return
	}
	for _, step := range steps[:len(steps)-1] {
		if parent = parent.children[step]; parent == nil {
			return
		}
	}
	if at := parent.children[path.Base(name)]; at != nil && !at.foreign && len(at.children) == 0 && t.config.Links[name] == "" {
		delete(parent.children, path.Base(name))
		t.dirty[name] = true
	}
}
