package changes

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"mutbox/internal/fault"
)

// submoduleMode marks a submodule, in the index and in a tree.
const submoduleMode = 0o160000

// An indexEntry is a file, a symlink or a submodule that git tracks.
type indexEntry struct {
	name string
	mode int
	// hash has the raw bytes of its object's name.
	hash string
	// leftOut is true for a path that a sparse checkout skips. In a sparse index that may be a folder, with a slash at its end.
	leftOut bool
}

// index reads the index file. go-git's reader refuses those that are split, sparse or without a checksum.
func (g gitFolder) index() ([]indexEntry, error) {
	name := filepath.Join(g.own, "index")
	entries, link, err := readIndex(name, g.hashSize())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil // Nothing was ever added.
	}
	if err == nil && link != nil {
		entries, err = g.withShared(entries, link)
	}
	if err != nil {
		return nil, fault.Refuse("cannot tell which files git tracks: %s: %w", name, err).
			WithHint("see whether git status can read it; if it is damaged, delete it and run git reset")
	}
	// A split index leaves out the names that the shared one has.
	return slices.DeleteFunc(entries, func(e indexEntry) bool { return e.name == "" }), nil
}

// readIndex follows gitformat-index(5). link is the extension that makes the index a split one, or nil.
func readIndex(name string, hashSize int) (entries []indexEntry, link *cursor, err error) {
	data, err := readRegular(name)
	if err != nil {
		return nil, nil, err
	}
	in := &cursor{rest: data}
	signature, version, count := string(in.take(4)), in.number(4), in.number(4)
	if signature != "DIRC" || version < 2 || version > 4 {
		return nil, nil, errDamaged
	}
	const beforeMode, afterMode, extendedFlag, skipFlag, longestName = 24, 12, 0x4000, 0x4000, 4096
	previous := ""
	for ; count > 0 && !in.overrun; count-- {
		before := len(in.rest)
		in.take(beforeMode)
		mode := in.number(4)
		in.take(afterMode)
		hash := string(in.take(hashSize))
		leftOut := in.number(2)&extendedFlag != 0 && in.number(2)&skipFlag != 0
		if version == 4 {
			// A name is the one before it, with another end.
			dropped := in.varint()
			if dropped > len(previous) || len(previous) > longestName {
				return nil, nil, errDamaged
			}
			previous = previous[:len(previous)-dropped] + in.text()
		} else {
			previous = in.text()
			in.take((len(in.rest) - before) & 7) // Entries are padded to eight bytes.
		}
		entries = append(entries, indexEntry{previous, mode, hash, leftOut})
	}
	for len(in.rest) > hashSize && !in.overrun {
		signature, content := string(in.take(4)), in.take(in.number(4))
		if signature == "link" {
			link = &cursor{rest: content}
		}
	}
	if in.overrun || len(in.rest) != hashSize {
		return nil, nil, errDamaged
	}
	return entries, link, nil
}

// withShared adds to a split index the entries of the shared index that it does not delete.
func (g gitFolder) withShared(entries []indexEntry, link *cursor) ([]indexEntry, error) {
	hash := hex.EncodeToString(link.take(g.hashSize()))
	if strings.Trim(hash, "0") == "" {
		return entries, nil
	}
	shared, _, err := readIndex(filepath.Join(g.own, "sharedindex."+hash), g.hashSize())
	if err != nil {
		return nil, err
	}
	for i, deleted := range link.bitmap(len(shared)) {
		if !deleted {
			entries = append(entries, shared[i])
		}
	}
	return entries, nil
}

// bitmap reads the first bits of an EWAH bitmap. Each marker word stands for a run of equal words, and counts the literal words after it.
func (c *cursor) bitmap(size int) []bool {
	c.take(4)
	words := slices.Collect(slices.Chunk(c.take(8*c.number(4)), 8))
	bits, at, literals := make([]bool, size), 0, 0
	for _, field := range words {
		word := binary.BigEndian.Uint64(field)
		if literals > 0 {
			for end := min(at+64, size); at < end; at, word = at+1, word>>1 {
				bits[at] = word&1 != 0
			}
			literals--
			continue
		}
		for end := min(at+64*int(uint32(word>>1)), size); at < end; at++ {
			bits[at] = word&1 != 0
		}
		literals = int(word >> 33)
	}
	return bits
}
