package changes

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"mutbox/internal/paths"
)

// A Difference is a file of the project that is not as the commit has it.
type Difference struct {
	Name string
	// Before and After are nil where there is no such file. Err says why Before cannot be read.
	Before, After []byte
	Err           error
}

// largeFilePointer starts what git stores in place of a file that Git LFS keeps.
const largeFilePointer = "version https://git-lfs."

// Differences compares the project's files with the commit, and follows no rename. A file that cannot be read counts as
// unchanged, and so does one whose line ends alone differ.
func (b *Base) Differences(names []string, read func(name string) ([]byte, error)) (all []Difference) {
	earlier := func(d Difference, blob objectID) Difference {
		found, err := b.repository.read(blob)
		d.Before, d.Err = append([]byte{}, found.content...), err
		return d
	}
	for _, name := range names {
		raw, err := read(name)
		blob := b.everyFile[path.Join(b.inside, name)]
		if err != nil || blob == b.repository.blobID(raw) || blob == b.repository.blobID(bytes.ReplaceAll(raw, []byte("\r\n"), []byte("\n"))) {
			continue
		}
		d := Difference{Name: name, After: append([]byte{}, raw...)}
		if blob != "" {
			d = earlier(d, blob)
		}
		if !bytes.HasPrefix(d.Before, []byte(largeFilePointer)) {
			all = append(all, d)
		}
	}
	for _, fromTop := range b.vanished(b.everyFile) {
		if paths.Within(fromTop, b.inside) {
			all = append(all, earlier(Difference{Name: strings.TrimPrefix(fromTop, b.inside+"/")}, b.everyFile[fromTop]))
		}
	}
	slices.SortFunc(all, func(a, b Difference) int { return strings.Compare(a.Name, b.Name) })
	return all
}

// Origin returns the path that a file of the project had in the commit, or else its own.
func (b *Base) Origin(name string) string {
	if old := b.oldName(name); paths.Within(old, b.inside) {
		return strings.TrimPrefix(old, b.inside+"/")
	}
	return name
}
