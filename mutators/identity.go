package mutators

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"strings"

	"mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/syntax"
)

const (
	idDigits = 12
	// nearbyBytes bounds the text on each side that goes into an ID, so that a long line costs no more.
	nearbyBytes = 80
)

// A namer makes IDs that hold no position, and so outlast edits elsewhere in the file.
type namer struct {
	source    *Source
	commentAt map[int]int // by line
	seen      map[[sha256.Size]byte]uint64
	buffer    []byte
}

func newNamer(s *Source, comments []syntax.Span) *namer {
	n := &namer{source: s, commentAt: map[int]int{}, seen: map[[sha256.Size]byte]uint64{}}
	for _, comment := range comments {
		n.commentAt[s.line(comment.Start)] = comment.Start
	}
	return n
}

func (n *namer) next(p *proposal) string {
	before, after := n.nearby(p)
	n.buffer = n.buffer[:0]
	for _, part := range []string{n.source.Path, p.place.stored, before, p.In(n.source.Text), after, p.Text} {
		n.buffer = append(append(n.buffer, strings.ReplaceAll(part, "\r\n", "\n")...), 0)
	}
	likeness := sha256.Sum256(n.buffer)
	id := sha256.Sum256(binary.LittleEndian.AppendUint64(likeness[:], n.seen[likeness]))
	n.seen[likeness]++
	return hex.EncodeToString(id[:idDigits/2])
}

// nearby returns the code on each side of an edit that shares its statement and its lines.
func (n *namer) nearby(p *proposal) (before, after string) {
	s, statement := n.source, p.place.statement
	from := min(p.Start, max(statement.Start, s.lineStarts[s.line(p.Start)-1], p.Start-nearbyBytes))
	to := min(statement.End, p.End+nearbyBytes)
	if comment, ok := n.commentAt[s.line(p.End)]; ok {
		to = min(to, comment)
	}
	after, _, _ = strings.Cut(s.Text[p.End:max(p.End, to)], "\n")
	return strings.TrimSpace(s.Text[from:p.Start]), strings.TrimSpace(after)
}

// A fingerprinter hashes the whole text that an edit would leave, at the cost of the edit alone.
// The hash is a polynomial, so those of the parts can be joined.
type fingerprinter struct {
	prefixes, powers []uint64
}

const (
	modulus = 1<<61 - 1
	radix   = 0x1b873593cc9e2d51
)

func newFingerprinter(text string) fingerprinter {
	f := fingerprinter{make([]uint64, len(text)+1), make([]uint64, len(text)+1)}
	f.powers[0] = 1
	for i := range len(text) {
		f.prefixes[i+1] = multiplyAdd(f.prefixes[i], radix, uint64(text[i])+1)
		f.powers[i+1] = multiplyAdd(f.powers[i], radix, 0)
	}
	return f
}

func (f fingerprinter) after(e grammar.Edit) uint64 {
	hash, size := f.prefixes[e.Start], len(f.prefixes)-1
	for i := range len(e.Text) {
		hash = multiplyAdd(hash, radix, uint64(e.Text[i])+1)
	}
	return multiplyAdd(hash+modulus-f.prefixes[e.End], f.powers[size-e.End], f.prefixes[size])
}

// multiplyAdd returns a*b+c modulo modulus, for a below 2^62 and b and c below 2^61.
func multiplyAdd(a, b, c uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return (high<<3 + low>>61 + low&modulus + c) % modulus
}
