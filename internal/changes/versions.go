package changes

import (
	"iter"
	"path"
	"strings"

	"mutbox/mutators"
)

// maxCommitsBack bounds the history in which a file's versions are sought.
const maxCommitsBack = 5000

// Versions gives the texts that a source file of the project has had, from HEAD back along the first parents.
// It ends where the file began, or where the history cannot be read.
func Versions(root, name string) iter.Seq[*mutators.Source] {
	return func(yield func(*mutators.Source) bool) {
		top, inside := Locate(root)
		if top == "" {
			return
		}
		r, err := openRepository(top)
		if err != nil {
			return
		}
		var last objectID
		c, err := r.resolve("HEAD")
		for back := 0; err == nil && back < maxCommitsBack; back++ {
			if id := r.objectAt(c.tree, path.Join(inside, name)); id != last {
				blob, err := r.read(id)
				if last = id; err != nil {
					return
				}
				if source, err := mutators.Decode(name, blob.content); err == nil && !yield(source) {
					return
				}
			}
			c, err = r.stepBack(c, "^")
		}
	}
}

// objectAt returns what a tree has at a path, or "".
func (r *repository) objectAt(id objectID, name string) objectID {
	for part := range strings.SplitSeq(name, "/") {
		entries, _ := r.entriesOf(id) // What cannot be read holds nothing.
		id = ""
		for _, entry := range entries {
			if entry.name == part {
				id = entry.id
			}
		}
	}
	return id
}
