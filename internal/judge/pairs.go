package judge

import (
	"math"
	"slices"
)

// packInPairs gives each member two groups that no other has both of, or else a group of its own. Unlike packTwice it
// has no first and second set, so any two groups can be a member's, and about a third fewer will do.
func packInPairs(members []*member) [][]*member {
	members = inFileOrder(members)
	best := seatInPairs(members, 0)
	// A crowd needs two further groups to seat one more member.
	for count, misses := int(math.Sqrt(float64(2*len(members)))), 0; misses < 3; count++ {
		if groups := seatInPairs(members, count); len(groups) < len(best) {
			best, misses = groups, 0
		} else {
			misses++
		}
	}
	return best
}

// seatInPairs deals members, given in the order of their files, into this many groups. Each that finds no seat is a further group.
func seatInPairs(members []*member, count int) (groups [][]*member) {
	packs, partners := newPacks(count), map[[2]*pack]bool{}
	for _, m := range members {
		open := slices.DeleteFunc(slices.Clone(packs), func(g *pack) bool { return !g.admits(m) })
		slices.SortStableFunc(open, func(a, b *pack) int { return len(a.members) - len(b.members) })
		if a, b := unusedPair(open, partners); a == nil {
			groups = append(groups, []*member{m})
		} else {
			partners[[2]*pack{a, b}], partners[[2]*pack{b, a}] = true, true
			a.add(m)
			b.add(m)
		}
	}
	// The large groups go first, so that the workers end together.
	for _, g := range packs {
		if len(g.members) > 0 {
			groups = slices.Insert(groups, 0, g.members)
		}
	}
	return groups
}

func unusedPair(packs []*pack, partners map[[2]*pack]bool) (a, b *pack) {
	for i, a := range packs {
		for _, b := range packs[i+1:] {
			if !partners[[2]*pack{a, b}] {
				return a, b
			}
		}
	}
	return nil, nil
}
