package changes

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"maps"
	"path/filepath"
)

// reftableRefs joins the refs that all working trees share with this one's own, and with the HEAD of each.
func (g gitFolder) reftableRefs() (map[string]string, error) {
	refs, err := readReftables(g.common, g.hashSize())
	if err != nil {
		return nil, err
	}
	refs["main-worktree/HEAD"] = refs["HEAD"]
	for _, name := range namesIn(filepath.Join(g.common, "worktrees")) {
		theirs, _ := readReftables(filepath.Join(g.common, "worktrees", name), g.hashSize()) // Another tree's damage only hides its HEAD.
		refs["worktrees/"+name+"/HEAD"] = theirs["HEAD"]
	}
	if g.own == g.common {
		return refs, nil
	}
	maps.DeleteFunc(refs, func(name, _ string) bool { return ofOneWorktree.MatchString(name) })
	own, err := readReftables(g.own, g.hashSize())
	maps.Copy(refs, own)
	return refs, err
}

// readReftables returns the refs in a git folder that keeps them as reftables. Later tables override earlier ones.
func readReftables(folder string, hashSize int) (map[string]string, error) {
	list, err := readRegular(filepath.Join(folder, "reftable", "tables.list"))
	if err != nil {
		return nil, err
	}
	refs := map[string]string{}
	for _, name := range linesOf(string(list)) {
		data, err := readRegular(filepath.Join(folder, "reftable", filepath.Base(name)))
		if err == nil {
			err = readReftable(data, hashSize, refs)
		}
		if err != nil {
			return nil, fmt.Errorf("reftable/%s: %w", name, err)
		}
	}
	return refs, nil
}

// readReftable reads the blocks of refs, which come first in a table. git's technical/reftable describes them.
func readReftable(data []byte, hashSize int, refs map[string]string) error {
	in := &cursor{rest: data}
	signature := string(in.take(4))
	headerSize, isKnown := map[int]int{1: 24, 2: 28}[in.number(1)]
	// The footer repeats the header, and has five offsets and a checksum.
	const restOfFooter = 44
	footer := len(data) - headerSize - restOfFooter
	if signature != "REFT" || !isKnown || footer < headerSize || !bytes.HasPrefix(data[footer:], data[:headerSize]) {
		return errDamaged
	}
	// The first block's length counts the file's header too.
	for start, at := 0, headerSize; at < footer && data[at] == 'r'; start = at {
		end := start + (&cursor{rest: data[at+1:]}).number(3)
		if end < at+6 || end > footer {
			return errDamaged
		}
		// A block ends with the offsets of some records, and their count.
		recordsEnd := end - 2 - 3*(&cursor{rest: data[end-2:]}).number(2)
		if recordsEnd < at+4 || !readRefRecords(&cursor{rest: data[at+4 : recordsEnd]}, hashSize, refs) {
			return errDamaged
		}
		at = len(data) - len(bytes.TrimLeft(data[end:], "\x00"))
	}
	return nil
}

func readRefRecords(in *cursor, hashSize int, refs map[string]string) (ok bool) {
	const deleted, plain, peeled, link, longestName = 0, 1, 2, 3, 4096
	for name := ""; len(in.rest) > 0; {
		// A name is the start of the one before it, with another end.
		kept, sizeAndKind := in.varint(), in.varint()
		if kept > min(len(name), longestName) {
			return false
		}
		name = name[:kept] + string(in.take(sizeAndKind>>3))
		in.varint() // This is the number of the update that wrote it.
		switch sizeAndKind & 7 {
		case deleted:
			delete(refs, name)
		case plain:
			refs[name] = hex.EncodeToString(in.take(hashSize))
		case peeled:
			refs[name] = hex.EncodeToString(in.take(hashSize))
			in.take(hashSize)
		case link:
			refs[name] = symbolic + string(in.take(in.varint()))
		default:
			return false
		}
	}
	return !in.overrun
}
