package cache

import (
	"iter"
	"math/bits"
)

// A set has a bit for each unit of a state.
type set []byte

// Two members of each set stand for many units.
const (
	// anyCode is all code but that of the tests, down to its comments.
	anyCode = iota
	// anyTest is every Test and Setup unit.
	anyTest
)

func (s *set) add(member int) {
	s.grow(member/8 + 1)
	(*s)[member/8] |= 1 << (member % 8)
}

func (s *set) addAll(other set) {
	s.grow(len(other))
	for i, eight := range other {
		(*s)[i] |= eight
	}
}

func (s *set) grow(size int) {
	if len(*s) < size {
		*s = append(*s, make(set, size-len(*s))...)
	}
}

func (s set) has(member int) bool { return member/8 < len(s) && s[member/8]&(1<<(member%8)) != 0 }

func (s set) meets(other set) bool {
	for i := range min(len(s), len(other)) {
		if s[i]&other[i] != 0 {
			return true
		}
	}
	return false
}

func (s set) members() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, eight := range s {
			for ; eight != 0; eight &= eight - 1 {
				if !yield(8*i + bits.TrailingZeros8(eight)) {
					return
				}
			}
		}
	}
}

// difference returns the members that only one of the two sets has.
func (s set) difference(other set) (either set) {
	either.addAll(s)
	either.grow(len(other))
	for i, eight := range other {
		either[i] ^= eight
	}
	return either
}

func setOf(members ...int) (s set) {
	for _, member := range members {
		s.add(member)
	}
	return s
}

func union(sets ...set) (all set) {
	for _, s := range sets {
		all.addAll(s)
	}
	return all
}

func (s set) liesIn(other set) bool {
	for member := range s.members() {
		if !other.has(member) {
			return false
		}
	}
	return true
}
