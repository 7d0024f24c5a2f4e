package changes

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"mutbox/mutators"
)

// maxRenames bounds the vanished files, and the new ones, that are compared for a rename with edits.
const maxRenames = 1000

// FollowRenames pairs the project's new files with the vanished ones, as git diff does: first those that are
// equal, and then those that are at least half alike. Each vanished file is the origin of one file, so a copy is new code.
func (b *Base) FollowRenames(names []string, read func(name string) ([]byte, error)) {
	vanished := b.vanished(b.files)
	if len(vanished) == 0 {
		return
	}
	byBlob := map[objectID][]string{}
	for _, old := range vanished {
		byBlob[b.files[old]] = append(byBlob[b.files[old]], old)
	}
	var pairs []rename
	edited := map[string]pieces{}
	for _, name := range names {
		fromTop := path.Join(b.inside, name)
		if _, isSource := mutators.LanguageOf(name); !isSource || b.files[fromTop] != "" {
			continue
		}
		// A file that cannot be read is reported when it is mutated.
		raw, _ := read(name)
		if len(raw) == 0 {
			continue
		}
		equals := byBlob[b.repository.blobID(raw)]
		for _, old := range equals[:min(len(equals), maxRenames)] {
			pairs = append(pairs, rename{old: old, name: fromTop})
		}
		if len(equals) == 0 && len(edited) < maxRenames {
			edited[fromTop] = piecesOf(raw)
		}
	}
	if left := b.pairOff(pairs, vanished); len(edited) > 0 {
		b.pairOff(b.alike(left[:min(len(left), maxRenames)], edited), left)
	}
}

// A rename is a possible pair of an old path and a new one. likeness is the share of text that they have in common.
type rename struct {
	old, name string
	likeness  float64
}

// vanished returns those of the commit's files that the working tree lacks. Those that a sparse checkout leaves out are not gone.
func (b *Base) vanished(files map[string]objectID) (names []string) {
	entries, _ := b.repository.index() // The walk of the project has refused a damaged one.
	leftOut := map[string]bool{}
	for _, entry := range entries {
		if entry.leftOut {
			leftOut[path.Clean(entry.name)] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		above := name
		for above != "." && above != "/" && !leftOut[above] {
			above = path.Dir(above)
		}
		if info, err := os.Lstat(filepath.Join(b.top, name)); !leftOut[above] && (err != nil || info.IsDir()) {
			names = append(names, name)
		}
	}
	return names
}

func (b *Base) alike(vanished []string, edited map[string]pieces) (pairs []rename) {
	for _, old := range vanished {
		blob, err := b.repository.read(b.files[old])
		if err != nil {
			continue // The file that it became counts as new.
		}
		theirs := piecesOf(blob.content)
		for name, ours := range edited {
			if likeness := ours.likeness(theirs); likeness >= 0.5 {
				pairs = append(pairs, rename{old, name, likeness})
			}
		}
	}
	return pairs
}

// pairOff takes the best pairs first, and among equals those that keep the file's name. It returns the vanished files that are left.
func (b *Base) pairOff(pairs []rename, vanished []string) []string {
	changesName := func(r rename) int {
		if path.Base(r.old) == path.Base(r.name) {
			return 0
		}
		return 1
	}
	slices.SortFunc(pairs, func(a, b rename) int {
		return cmp.Or(cmp.Compare(b.likeness, a.likeness), changesName(a)-changesName(b), cmp.Compare(a.name, b.name), cmp.Compare(a.old, b.old))
	})
	taken := map[string]bool{}
	for _, pair := range pairs {
		if !taken[pair.old] && b.origins[pair.name] == "" {
			taken[pair.old], b.origins[pair.name] = true, pair.old
		}
	}
	return slices.DeleteFunc(slices.Clone(vanished), func(old string) bool { return taken[old] })
}

// pieces counts the bytes that each distinct line, or part of a long line, adds to a text.
type pieces struct {
	bytes map[string]int
	size  int
}

func piecesOf(raw []byte) pieces {
	const longestPiece = 64
	raw = bytes.ReplaceAll(raw, []byte("\r\n"), []byte("\n"))
	p := pieces{map[string]int{}, len(raw)}
	for line := range bytes.Lines(raw) {
		for piece := range slices.Chunk(line, longestPiece) {
			p.bytes[string(piece)] += len(piece)
		}
	}
	return p
}

func (p pieces) likeness(other pieces) float64 {
	larger, shared := max(p.size, other.size), 0
	if 2*min(p.size, other.size) < larger {
		return 0
	}
	for piece, size := range p.bytes {
		shared += min(size, other.bytes[piece])
	}
	return float64(shared) / float64(larger)
}
