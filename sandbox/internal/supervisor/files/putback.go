package files

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
)

const ownerAll fs.FileMode = 0o700

// A place is a path with its entry in the model, which may be missing.
type place struct {
	name   string
	parent map[string]*node
	key    string
}

// PutBack makes the folders equal to the model again. No job may be running.
func (t *Tree) PutBack() error {
	t.Collect()
	if t.base != nil {
		// Writes through a mapping raise no event.
		for name, file := range t.base.held {
			if file.writable {
				t.dirty[name] = true
			}
		}
	}
	if len(t.dirty) == 0 {
		return nil
	}
	// A second round has the space that the first one freed, and follows up the hard links that it found.
	err := t.repairDirty()
	if err != nil {
		t.markAllDirty()
	}
	if len(t.dirty) > 0 {
		err = t.repairDirty()
	}
	t.ignoreOwnWork()
	return err
}

func (t *Tree) repairDirty() (err error) {
	for _, p := range t.takeDirty() {
		err = cmp.Or(err, t.repair(p.name, p.parent[p.key]))
	}
	return err
}

// takeDirty returns the topmost dirty places. Every folder above one is known to be right, so no symlink is followed.
func (t *Tree) takeDirty() map[string]place {
	places := map[string]place{}
	for name := range t.dirty {
		area, at, steps := t.locate(name)
		p := place{area, t.areas, area}
		for _, step := range steps {
			if at == nil || at.children == nil || at.mode&ownerAll != ownerAll || t.dirty[p.name] {
				break
			}
			p = place{path.Join(p.name, step), at.children, step}
			at = at.children[step]
		}
		places[p.name] = p
	}
	clear(t.dirty)
	return places
}

// repair makes a path, and all below it, equal to want. If want is nil, the path is removed.
func (t *Tree) repair(name string, want *node) error {
	found, err := os.Lstat(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if want == nil && found != nil && found.IsDir() && t.isBytecodeFolder(name) {
		want = folderNode(0o755)
	}
	switch {
	case want != nil && want.foreign:
		return err
	case want == nil && found != nil && t.isKept(name, found):
		return nil
	case found != nil && (want == nil || !sameKind(name, found, want)):
		if err := t.remove(name, found); err != nil {
			return err
		}
		found = nil
	}
	switch {
	case want == nil:
		t.forgetBytecode(name)
		return nil
	case want.mode.IsDir():
		return t.repairFolder(name, want, found)
	case want.mode.IsRegular():
		return t.repairFile(name, want, found)
	case want.mode.Type() == fs.ModeSymlink && found == nil:
		return os.Symlink(want.link, name)
	}
	// A socket or a FIFO cannot be made again for the server that made it. BaseIntact reports the loss.
	return nil
}

func sameKind(name string, found fs.FileInfo, want *node) bool {
	if found.Mode().Type() != want.mode.Type() {
		return false
	}
	if want.mode.Type() == fs.ModeSymlink {
		target, err := os.Readlink(name)
		return err == nil && target == want.link
	}
	return true
}

func (t *Tree) repairFolder(name string, want *node, found fs.FileInfo) (err error) {
	mode := want.mode | ownerAll
	if found == nil {
		if err := os.Mkdir(name, ownerAll); err != nil {
			return err
		}
	}
	if found == nil || found.Mode() != mode {
		if err := os.Chmod(name, mode); err != nil {
			return err
		}
	}
	t.watch(name)
	entries, err := os.ReadDir(name)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if want.children[entry.Name()] == nil {
			err = cmp.Or(err, t.repair(path.Join(name, entry.Name()), nil))
		}
	}
	for key, child := range want.children {
		err = cmp.Or(err, t.repair(path.Join(name, key), child))
	}
	if mode != want.mode {
		err = cmp.Or(err, os.Chmod(name, want.mode))
	}
	return err
}

func (t *Tree) remove(name string, found fs.FileInfo) error {
	if !found.IsDir() {
		t.noteLinks(found)
		return os.Remove(name)
	}
	parent, err := os.OpenRoot(path.Dir(name))
	if err != nil {
		return err
	}
	defer func() { _ = parent.Close() }()
	info, err := parent.Stat(".")
	if err != nil {
		return err
	}
	return t.removeIn(parent, info, found)
}

// removeIn works by descriptor, so that no depth of nesting is too long for a path.
func (t *Tree) removeIn(parent *os.Root, parentInfo, found fs.FileInfo) error {
	if !found.IsDir() {
		t.noteLinks(found)
		return parent.Remove(found.Name())
	}
	if stat(found).Dev != stat(parentInfo).Dev {
		return fmt.Errorf("the mount %q was moved", found.Name())
	}
	if found.Mode()&ownerAll != ownerAll {
		if err := parent.Chmod(found.Name(), ownerAll); err != nil {
			return err
		}
	}
	folder, err := parent.OpenRoot(found.Name())
	if err != nil {
		return err
	}
	defer func() { _ = folder.Close() }()
	entries, err := fs.ReadDir(folder.FS(), ".")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		child, err := folder.Lstat(entry.Name())
		if err == nil {
			err = t.removeIn(folder, found, child)
		}
		if err != nil {
			return err
		}
	}
	return parent.Remove(found.Name())
}

// noteLinks marks everything as dirty if a file has another name: a write through one raises no event for the other.
func (t *Tree) noteLinks(found fs.FileInfo) {
	if stat(found).Nlink > 1 {
		t.markAllDirty()
	}
}

// RemoveAll removes a folder even if parts of it are unreadable.
func RemoveAll(name string) error {
	found, err := os.Lstat(name)
	if err != nil {
		return err
	}
	return new(Tree).remove(name, found)
}
