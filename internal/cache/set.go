package cache

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"iter"
	"math"
	"math/bits"
	"slices"
)

// A set holds units of a state. Each mutant has several, so a set's size follows its members and not the project's.
// It has the words of a bit set that are not zero, in order.
type set []word

type word struct{ at, bits uint32 }

const wordSize = 32

// Two members of each set stand for many units.
const (
	// anyCode is all code but that of the tests, down to its comments.
	anyCode = iota
	// anyTest is every Test and Setup unit.
	anyTest
)

func wordOf(member int) word { return word{uint32(member / wordSize), 1 << (member % wordSize)} }

func (s set) find(w word) (index int, found bool) {
	return slices.BinarySearchFunc(s, w.at, func(own word, at uint32) int { return cmp.Compare(own.at, at) })
}

// shared returns the bits of a word that the set has too.
func (s set) shared(w word) uint32 {
	if index, found := s.find(w); found {
		return s[index].bits & w.bits
	}
	return 0
}

func (s *set) add(member int) { s.addAll(set{wordOf(member)}) }

func (s *set) addAll(other set) {
	for _, w := range other {
		if index, found := s.find(w); found {
			(*s)[index].bits |= w.bits
		} else {
			*s = slices.Insert(*s, index, w)
		}
	}
}

func (s set) has(member int) bool { return s.shared(wordOf(member)) != 0 }

func (s set) meets(other set) bool {
	if len(s) > len(other) {
		s, other = other, s
	}
	return slices.ContainsFunc(s, func(w word) bool { return other.shared(w) != 0 })
}

func (s set) liesIn(other set) bool {
	return !slices.ContainsFunc(s, func(w word) bool { return other.shared(w) != w.bits })
}

func (s set) members() iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, w := range s {
			for left := w.bits; left != 0; left &= left - 1 {
				if !yield(wordSize*int(w.at) + bits.TrailingZeros32(left)) {
					return
				}
			}
		}
	}
}

// difference returns the members that only one of the two sets has.
func (s set) difference(other set) set {
	either := union(s, other)
	for i, w := range either {
		either[i].bits &^= s.shared(w) & other.shared(w)
	}
	return slices.DeleteFunc(either, func(w word) bool { return w.bits == 0 })
}

func setOf(members ...int) (s set) {
	for _, member := range members {
		s.add(member)
	}
	return s
}

func union(sets ...set) (all set) {
	for _, s := range sets {
		if len(all) == 0 {
			all = slices.Clone(s)
		} else {
			all.addAll(s)
		}
	}
	return all
}

// MarshalText writes the distance of each member from the one before it, as varints in Base64.
func (s set) MarshalText() ([]byte, error) {
	var packed []byte
	last := 0
	for member := range s.members() {
		packed, last = binary.AppendUvarint(packed, uint64(member-last)), member
	}
	return base64.StdEncoding.AppendEncode(nil, packed), nil
}

// UnmarshalText reads what MarshalText writes.
func (s *set) UnmarshalText(text []byte) error {
	packed, err := base64.StdEncoding.AppendDecode(nil, text)
	*s = nil
	for member := 0; err == nil && len(packed) > 0; {
		distance, size := binary.Uvarint(packed)
		if size <= 0 || distance > uint64(math.MaxInt32-member) {
			return errors.New("a set of units is damaged")
		}
		member, packed = member+int(distance), packed[size:]
		s.add(member)
	}
	return err
}
