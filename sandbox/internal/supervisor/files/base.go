package files

import (
	"io/fs"
	"os"
	"path"

	"mutbox/sandbox/internal/supervisor/kernel"
)

// A base is what a warm server changed while it started. It is part of the model until the server stops.
type base struct {
	replaced  map[string]replacement
	held      map[string]heldFile
	storeSize int64
}

type replacement struct {
	place
	old *node
}

// A heldFile is one that the server has open or mapped.
type heldFile struct {
	writable bool
	identity fs.FileInfo
}

// SetBase makes the folders' present state the model, until DropBase. held lists the files that the server has open.
func (t *Tree) SetBase(held []kernel.OpenFile) error {
	t.base = &base{replaced: map[string]replacement{}, held: map[string]heldFile{}, storeSize: t.storeSize}
	t.Collect()
	for name, p := range t.takeDirty() {
		old := p.parent[p.key]
		captured, err := t.capture(name, old)
		if err != nil {
			t.markAllDirty()
			return err
		}
		t.base.replaced[name] = replacement{p, old}
		p.set(captured)
	}
	for _, file := range held {
		t.hold(file)
	}
	t.ignoreOwnWork()
	return nil
}

// Adopt makes the folders' present state the model for good. There must be no base.
func (t *Tree) Adopt() error {
	defer func() { t.base = nil }()
	return t.SetBase(nil)
}

// DropBase goes back to the snapshot. The next PutBack undoes the server's changes.
func (t *Tree) DropBase() error {
	if t.base == nil {
		return nil
	}
	for name, r := range t.base.replaced {
		r.set(r.old)
		t.dirty[name] = true
	}
	t.storeSize, t.base = t.base.storeSize, nil
	return t.config.Store.Truncate(t.storeSize)
}

// BaseIntact reports whether every path that the server holds still leads to the file that it holds.
func (t *Tree) BaseIntact() bool {
	for name, file := range t.base.held {
		if found, err := os.Lstat(name); err != nil || !os.SameFile(found, file.identity) {
			return false
		}
	}
	return true
}

// Has reports whether a path is in the model.
func (t *Tree) Has(name string) bool {
	if !path.IsAbs(name) {
		return false
	}
	_, at, steps := t.locate(name)
	for _, step := range steps {
		if at == nil {
			return false
		}
		at = at.children[step]
	}
	return at != nil && !at.foreign
}

func (p place) set(n *node) {
	if n == nil {
		delete(p.parent, p.key)
	} else {
		p.parent[p.key] = n
	}
}

func (t *Tree) hold(file kernel.OpenFile) {
	if !t.Has(file.Path) {
		return
	}
	if found, err := os.Lstat(file.Path); err == nil {
		t.base.held[file.Path] = heldFile{file.Writable || t.base.held[file.Path].writable, found}
	}
}

// capture models what is at a path, and reuses the parts of old that still match.
func (t *Tree) capture(name string, old *node) (*node, error) {
	found, err := os.Lstat(name)
	switch {
	case os.IsNotExist(err):
		return nil, nil
	case err != nil:
		return nil, err
	case old != nil && old.foreign, old == nil && t.isKept(name, found):
		return old, nil
	case found.IsDir():
		return t.captureFolder(name, old, found)
	case found.Mode().IsRegular():
		return t.captureFile(name, old, found)
	}
	captured := &node{mode: found.Mode()}
	if found.Mode().Type() == fs.ModeSymlink {
		captured.link, err = os.Readlink(name)
	} else {
		t.base.held[name] = heldFile{identity: found}
	}
	return captured, err
}

func (t *Tree) captureFolder(name string, old *node, found fs.FileInfo) (*node, error) {
	defer grant(name, found, ownerAll)()
	t.watch(name)
	entries, err := os.ReadDir(name)
	if err != nil {
		return nil, err
	}
	captured := folderNode(found.Mode())
	for _, entry := range entries {
		var before *node
		if old != nil {
			before = old.children[entry.Name()]
		}
		child, err := t.capture(path.Join(name, entry.Name()), before)
		if err != nil {
			return nil, err
		}
		if child != nil {
			captured.children[entry.Name()] = child
		}
	}
	return captured, nil
}

func (t *Tree) captureFile(name string, old *node, found fs.FileInfo) (*node, error) {
	if old != nil && t.matches(name, old, found) {
		return old, nil
	}
	defer grant(name, found, 0o400)()
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	captured := &node{mode: found.Mode(), modified: found.ModTime(), changed: changeTime(found)}
	return captured, t.store(captured, file)
}

// grant gives the owner some rights until undo is called. If it fails, so does the read that follows.
func grant(name string, found fs.FileInfo, rights fs.FileMode) (undo func()) {
	if found.Mode()&rights == rights {
		return func() {}
	}
	_ = os.Chmod(name, found.Mode()|rights)
	return func() { _ = os.Chmod(name, found.Mode()) }
}
