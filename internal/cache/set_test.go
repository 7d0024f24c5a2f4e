package cache

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSetsAgreeWithMaps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	draw := func(among int) (s set, members map[int]bool) {
		members = map[int]bool{}
		for range random.IntN(12) {
			member := random.IntN(among)
			s.add(member)
			members[member] = true
		}
		return s, members
	}
	for range 2000 {
		among := 1 + random.IntN(200)
		a, inA := draw(among)
		b, inB := draw(among)
		where := func(holds func(a, b bool) bool) (members []int) {
			for member := range among {
				if holds(inA[member], inB[member]) {
					members = append(members, member)
				}
			}
			return members
		}
		var stored set
		text, _ := json.Marshal(a)
		member := random.IntN(among)
		for name, agrees := range map[string]bool{
			"union":      slices.Equal(slices.Collect(union(a, b).members()), where(func(a, b bool) bool { return a || b })),
			"difference": slices.Equal(slices.Collect(a.difference(b).members()), where(func(a, b bool) bool { return a != b })),
			"meets":      a.meets(b) == (where(func(a, b bool) bool { return a && b }) != nil),
			"liesIn":     a.liesIn(b) == (where(func(a, b bool) bool { return a && !b }) == nil),
			"has":        a.has(member) == inA[member],
			"members":    slices.Equal(slices.Collect(a.members()), slices.Sorted(maps.Keys(inA))),
			"stored":     json.Unmarshal(text, &stored) == nil && slices.Equal(stored, a),
		} {
			if !agrees {
				t.Fatalf("%s is wrong for %v and %v", name, inA, inB)
			}
		}
	}
}

func TestASetOfOneLateUnitIsSmall(t *testing.T) {
	s := setOf(1_000_000)
	if text, _ := s.MarshalText(); len(s) != 1 || len(text) > 4 {
		t.Errorf("it has %d words, and is stored as %q", len(s), text)
	}
}

func TestADamagedSetIsRefused(t *testing.T) {
	for _, text := range []string{"gA==", "//////8P", "!"} {
		if new(set).UnmarshalText([]byte(text)) == nil {
			t.Errorf("%q was read", text)
		}
	}
}
