package changes

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"mutbox/internal/fault"
	"mutbox/mutators"
)

// MaxRenames bounds the vanished files among which a new one's origin is sought.
const MaxRenames = 1000

// A Base is the commit that the working tree is compared with.
type Base struct {
	repository  *git.Repository
	top, inside string
	files       map[string]plumbing.Hash
	// vanished has the texts of the source files that the working tree lacks, once they are needed.
	vanished []*mutators.Source
}

// Since opens the merge base of HEAD and ref, for the project in root.
func Since(root, ref string) (*Base, error) {
	b := &Base{files: map[string]plumbing.Hash{}}
	if b.top, b.inside = Locate(root); b.top == "" {
		return nil, fault.Refuse("--diff needs a git repository, and %s lies in none", root).WithHint("drop --diff, or name the code as a path")
	}
	b.repository = open(b.top)
	commit, err := mergeBase(b.repository, ref)
	if err != nil {
		return nil, err
	}
	tree, err := commit.Tree()
	if err == nil {
		err = b.list(tree)
	}
	if err != nil {
		return nil, fault.Refuse("--diff cannot read commit %.12s: %w", commit.Hash, err).WithHint("run git fetch --refetch --no-filter")
	}
	return b, nil
}

func (b *Base) list(tree *object.Tree) error {
	walker := object.NewTreeWalker(tree, true, nil)
	defer walker.Close()
	for {
		name, entry, err := walker.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if _, isSource := mutators.LanguageOf(name); isSource && entry.Mode.IsFile() {
			b.files[name] = entry.Hash
		}
	}
}

// Holds reports whether a file of the project is as it was, byte for byte.
func (b *Base) Holds(name string, raw []byte) bool {
	return b.files[path.Join(b.inside, name)] == plumbing.ComputeHash(plumbing.BlobObject, raw)
}

// Before returns a file's old self, under whichever name that had. It is nil for a new file, and with an error.
func (b *Base) Before(now *mutators.Source) (*mutators.Source, error) {
	name := path.Join(b.inside, now.Path)
	if _, existed := b.files[name]; !existed {
		return b.origin(now), nil
	}
	before, err := b.read(name)
	if err != nil {
		return nil, fmt.Errorf("its old text cannot be read (%w), as in a partial clone", err)
	}
	return before, nil
}

func (b *Base) read(name string) (*mutators.Source, error) {
	blob, err := b.repository.BlobObject(b.files[name])
	if err != nil {
		return nil, err
	}
	content, err := blob.Reader()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	raw, err := io.ReadAll(io.LimitReader(content, mutators.MaxFileSize))
	if err != nil {
		return nil, err
	}
	return mutators.Decode(name, raw)
}

// origin returns the vanished file that shares the most lines with a new one, if that is at least half.
func (b *Base) origin(now *mutators.Source) (found *mutators.Source) {
	if b.vanished == nil {
		b.findVanished()
	}
	has, most := map[string]bool{}, 0.5
	lines := linesOf(now.Text)
	for _, line := range lines {
		has[line] = true
	}
	for _, old := range b.vanished {
		theirs := linesOf(old.Text)
		larger := max(len(theirs), len(lines))
		shared := len(slices.DeleteFunc(theirs, func(line string) bool { return !has[line] }))
		if share := float64(shared) / float64(larger); share >= most {
			found, most = old, share
		}
	}
	return found
}

func (b *Base) findVanished() {
	var names []string
	for name := range b.files {
		if _, err := os.Lstat(filepath.Join(b.top, name)); err != nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	b.vanished = []*mutators.Source{}
	for _, name := range names[:min(len(names), MaxRenames)] {
		if old, err := b.read(name); err == nil {
			b.vanished = append(b.vanished, old)
		}
	}
}

// linesOf leaves out the empty lines, which any two files share.
func linesOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
}
