package changes

import (
	"fmt"
	"path"
	"strings"

	"mutbox/internal/fault"
	"mutbox/mutators"
)

// A Base is the commit that the working tree is compared with.
type Base struct {
	repository  *repository
	top, inside string
	// everyFile has the commit's regular files by their paths from the top, and files those that are source files.
	everyFile, files map[string]objectID
	// origins has the old path of each file that was renamed.
	origins map[string]string
}

// Since opens the merge base of HEAD and ref, for the project in root.
func Since(root, ref string) (b *Base, err error) {
	b = &Base{everyFile: map[string]objectID{}, files: map[string]objectID{}, origins: map[string]string{}}
	if b.top, b.inside = Locate(root); b.top == "" {
		return nil, fault.Refuse("--diff needs a git repository, and %s lies in none", root).WithHint("drop --diff, or name the code as a path")
	}
	if b.repository, err = openRepository(b.top); err != nil {
		return nil, unreadable(err)
	}
	commit, err := b.repository.mergeBase(ref)
	if err != nil {
		return nil, err
	}
	err = b.repository.eachFile(commit.tree, func(name string, blob objectID) {
		b.everyFile[name] = blob
		if _, isSource := mutators.LanguageOf(name); isSource {
			b.files[name] = blob
		}
	})
	if err != nil {
		return nil, unreadable(err)
	}
	return b, nil
}

// oldName returns the path that a file of the project had in the commit, or would have had.
func (b *Base) oldName(name string) string {
	name = path.Join(b.inside, name)
	if origin, wasRenamed := b.origins[name]; wasRenamed {
		return origin
	}
	return name
}

// Holds reports whether a file of the project is as it was, byte for byte.
func (b *Base) Holds(name string, raw []byte) bool {
	return b.files[b.oldName(name)] == b.repository.blobID(raw)
}

// Before returns a file's old self, under whichever name that had. It is nil for a new file, and with an error.
func (b *Base) Before(now *mutators.Source) (*mutators.Source, error) {
	name := b.oldName(now.Path)
	if b.files[name] == "" {
		return nil, nil
	}
	blob, err := b.repository.read(b.files[name])
	if err != nil {
		return nil, fmt.Errorf("its old text cannot be read (%w), as in a partial clone", err)
	}
	before, err := mutators.Decode(name, blob.content[:min(len(blob.content), mutators.MaxFileSize)])
	if err != nil {
		return nil, fmt.Errorf("its old text %w", err)
	}
	return before, nil
}

// linesOf leaves out the empty lines.
func linesOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
}
