package changes

import (
	"bufio"
	"compress/zlib"
	"encoding/binary"
	"encoding/hex"
	"io"
	"math"
	"os"
	"sort"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/packfile"
)

const (
	// maxDeltaChain is above git's own limit, and ends a chain that loops.
	maxDeltaChain = 5000
	// maxCachedBytes bounds the objects that a pack keeps, since neighbours in a chain of deltas are read together.
	maxCachedBytes = 32 << 20
)

// The kinds of a pack's entries.
var packedKinds = map[int]string{1: "commit", 2: "tree", 3: "blob", 4: "tag"}

const offsetDelta, hashDelta = 6, 7

// A pack is a file of objects with its index, as gitformat-pack(5) describes them. Both are read in place, since they can be huge.
type pack struct {
	index, data     *os.File
	hashSize, count int
	// hashes and offsets are the index's tables. Version 1 interleaves them.
	hashes, offsets table
	cached          map[int]object
	cachedBytes     int
}

// A table is a run of fields in a file.
type table struct{ start, step int }

func (t table) at(row int) int { return t.start + row*t.step }

func openPack(stem string, hashSize int) (p *pack, err error) {
	p = &pack{hashSize: hashSize, cached: map[int]object{}}
	if p.index, err = openRegular(stem + ".idx"); err != nil {
		return nil, err
	}
	const version2, fanOutSize = "\xfftOc\x00\x00\x00\x02", 256 * 4
	header := fieldsAt(p.index, 0, len(version2)+fanOutSize)
	if strings.HasPrefix(string(header.rest), version2) {
		header.take(len(version2) + fanOutSize - 4)
		p.count, p.hashes = header.number(4), table{len(version2) + fanOutSize, hashSize}
		p.offsets = table{p.hashes.at(p.count) + 4*p.count, 4} // Checksums lie between them.
	} else {
		header.take(fanOutSize - 4)
		p.count, p.offsets, p.hashes = header.number(4), table{fanOutSize, 4 + hashSize}, table{fanOutSize + 4, 4 + hashSize}
	}
	if header.overrun || len(fieldsAt(p.index, p.offsets.at(p.count), hashSize).rest) < hashSize {
		return nil, errDamaged
	}
	p.data, err = openRegular(stem + ".pack")
	return p, err
}

// fieldsAt reads up to size bytes. The cursor overruns if the file has too few.
func fieldsAt(file *os.File, offset, size int) *cursor {
	fields := make([]byte, size)
	n, _ := file.ReadAt(fields, int64(offset))
	return &cursor{rest: fields[:n]}
}

func (p *pack) idAt(row int) objectID {
	return objectID(hex.EncodeToString(fieldsAt(p.index, p.hashes.at(row), p.hashSize).rest))
}

// firstRow returns the first row of the index that does not come before a whole or short hash.
func (p *pack) firstRow(hash objectID) int {
	return sort.Search(p.count, func(row int) bool { return p.idAt(row) >= hash })
}

func (p *pack) startingWith(prefix string) (ids []objectID) {
	for row := p.firstRow(objectID(prefix)); row < p.count && strings.HasPrefix(string(p.idAt(row)), prefix); row++ {
		ids = append(ids, p.idAt(row))
	}
	return ids
}

func (p *pack) offsetOf(id objectID) (offset int, found bool) {
	row := p.firstRow(id)
	if row == p.count || p.idAt(row) != id {
		return 0, false
	}
	// In version 2 the top bit leads to a table of 64-bit offsets.
	const isLarge = 1 << 31
	if offset = fieldsAt(p.index, p.offsets.at(row), 4).number(4); offset&isLarge != 0 && p.offsets.step == 4 {
		offset = fieldsAt(p.index, p.offsets.at(p.count)+8*(offset&^isLarge), 8).number(8)
	}
	return offset, true
}

func (p *pack) read(id objectID) (object, error) {
	offset, found := p.offsetOf(id)
	if !found {
		return object{}, errMissing
	}
	return p.objectAt(offset, 0)
}

// objectAt applies an entry to its base, if it is a delta. depth counts the deltas that wait for it.
func (p *pack) objectAt(offset, depth int) (object, error) {
	if found, ok := p.cached[offset]; ok {
		return found, nil
	}
	const longestHeader = 64
	in := fieldsAt(p.data, offset, longestHeader)
	before, first := len(in.rest), in.number(1)
	kind, size := first>>4&7, first&15
	for last, shift := first, 4; last&0x80 != 0 && shift < 56; shift += 7 {
		last = in.number(1)
		size |= last & 0x7f << shift
	}
	found, baseAt, hasBase := object{kind: packedKinds[kind]}, 0, false
	switch kind {
	case offsetDelta:
		baseAt, hasBase = offset-in.varint(), true
	case hashDelta:
		baseAt, hasBase = p.offsetOf(objectID(hex.EncodeToString(in.take(p.hashSize))))
	}
	if in.overrun || found.kind == "" && !hasBase || depth > maxDeltaChain {
		return object{}, errDamaged
	}
	var base object
	var err error
	if hasBase {
		if base, err = p.objectAt(baseAt, depth+1); err != nil {
			return object{}, err
		}
	}
	if found.content, err = p.inflate(offset+before-len(in.rest), size); err == nil && hasBase {
		found, err = patched(base, found.content)
	}
	if err != nil {
		return object{}, err
	}
	if p.cachedBytes += len(found.content); p.cachedBytes > maxCachedBytes {
		p.cached, p.cachedBytes = map[int]object{}, len(found.content)
	}
	p.cached[offset] = found
	return found, nil
}

func (p *pack) inflate(offset, size int) ([]byte, error) {
	inflated, err := zlib.NewReader(bufio.NewReader(io.NewSectionReader(p.data, int64(offset), math.MaxInt64)))
	if err != nil {
		return nil, errDamaged
	}
	return readExactly(inflated, size)
}

func patched(base object, delta []byte) (object, error) {
	// A delta opens with the sizes of its base and of its result.
	_, skipped := binary.Uvarint(delta)
	if size, _ := binary.Uvarint(delta[max(skipped, 0):]); size > maxObjectSize {
		return object{}, errTooLarge
	}
	content, err := packfile.PatchDelta(base.content, delta)
	return object{base.kind, content}, err
}
