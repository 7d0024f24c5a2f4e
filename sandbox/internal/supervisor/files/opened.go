package files

import "path"

// openings follows which paths of the copy the jobs open, move or change. The cache ignores edits to all the others.
type openings struct {
	// seen has them all, and fresh those that TakeOpened has not returned yet.
	seen  map[string]bool
	fresh []string
	// reported says that this file system reports openings at all, and missed that some were lost.
	reported, missed bool
}

// watch has the kernel report the changes in a folder, and inside Config.Observed what is opened there too.
func (t *Tree) watch(folder string) {
	t.watcher.add(folder, t.isObserved(folder))
}

func (t *Tree) isObserved(name string) bool {
	return t.config.Observed != "" && (name == t.config.Observed || isBelow(name, t.config.Observed))
}

// Collect takes in what the kernel has reported. A long job must call it now and then, or the kernel's queue overflows.
func (t *Tree) Collect() {
	complete := t.watcher.drain(func(name string, changed bool) {
		if changed {
			t.dirty[name] = true
		}
		if !t.openings.seen[name] && t.isObserved(name) && t.Has(name) {
			t.openings.seen[name] = true
			t.openings.fresh = append(t.openings.fresh, path.Clean("."+name[len(t.config.Observed):]))
		}
	})
	if !complete {
		t.openings.missed = true
		t.markAllDirty()
	}
}

// ignoreOwnWork drops the events that the tree itself has caused.
func (t *Tree) ignoreOwnWork() {
	t.watcher.drain(func(_ string, changed bool) { t.openings.reported = t.openings.reported || !changed })
}

// TakeOpened returns the files and folders below Config.Observed that were first opened or changed since the last call.
// It also reports whether none has ever been missed.
func (t *Tree) TakeOpened() (names []string, complete bool) {
	names, t.openings.fresh = t.openings.fresh, nil
	return names, t.openings.reported && !t.openings.missed
}
