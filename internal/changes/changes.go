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
	"time"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/utils/diff"
	"github.com/sergi/go-diff/diffmatchpatch"

	"mutbox/internal/fault"
	"mutbox/mutators"
)

const (
	// MaxRenames bounds the vanished files among which a new one's origin is sought.
	MaxRenames = 1000
	// diffTime bounds the comparison of two texts, after which more lines count as changed.
	diffTime = 10 * time.Second
)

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

// Lines are places in a file as it is now, from 1 and in order.
type Lines struct {
	// Written lines are new or changed. Below each of CutAfter, lines were taken out.
	Written, CutAfter []int
}

// Changed compares a file with its old self, under whichever name that had. With an error, all its lines count as new.
func (b *Base) Changed(now *mutators.Source) (Lines, error) {
	name := path.Join(b.inside, now.Path)
	if _, existed := b.files[name]; !existed {
		return compare(b.origin(now), now.Text), nil
	}
	before, err := b.read(name)
	if err != nil {
		return compare("", now.Text), fmt.Errorf("its old text cannot be read (%w), as in a partial clone", err)
	}
	return compare(before.Text, now.Text), nil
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

// origin returns the text of the vanished file that shares the most lines with a new one, if that is at least half.
func (b *Base) origin(now *mutators.Source) (text string) {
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
			text, most = old.Text, share
		}
	}
	return text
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

// compare disregards line ends, which a checkout may have changed.
func compare(before, now string) (lines Lines) {
	even := func(text string) string {
		return strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n") + "\n"
	}
	line := 0
	parts := diff.DoWithTimeout(even(before), even(now), diffTime)
	for i, part := range parts {
		count := strings.Count(part.Text, "\n")
		switch part.Type {
		case diffmatchpatch.DiffEqual:
			line += count
		case diffmatchpatch.DiffInsert:
			for range count {
				line++
				lines.Written = append(lines.Written, line)
			}
		case diffmatchpatch.DiffDelete:
			if i+1 == len(parts) || parts[i+1].Type != diffmatchpatch.DiffInsert {
				lines.CutAfter = append(lines.CutAfter, line)
			}
		}
	}
	return lines
}
