package judge

import (
	"math/rand/v2"
	"testing"

	"mutbox/internal/model"
)

func TestEachMemberIsAloneOrInTwoGroupsThatNoOtherShares(t *testing.T) {
	for seed := range uint64(seeds / 5) {
		members := scatter(rand.New(rand.NewPCG(seed, 0)))
		for _, m := range members {
			m.runs = true
		}
		met, seats := map[[2]*member]bool{}, map[*member]int{}
		for _, group := range packInPairs(members) {
			for at, a := range group {
				if seats[a]++; len(group) == 1 {
					seats[a]++
				}
				for _, b := range group[:at] {
					if a.Source == b.Source && (a.Start <= b.End && b.Start <= a.End || placeOf(a) == placeOf(b)) || met[[2]*member{a, b}] {
						t.Fatalf("seed %d: a group may not hold %+v and %+v", seed, a.Mutant, b.Mutant)
					}
					met[[2]*member{a, b}] = true
				}
			}
		}
		for _, m := range members {
			if seats[m] < 2 {
				t.Fatalf("seed %d: %+v has %d seats", seed, m.Mutant, seats[m])
			}
		}
	}
}

func TestPairsNeedFewerGroupsThanTwoSets(t *testing.T) {
	var members []*member
	for at := range 400 {
		members = append(members, &member{Mutant: &model.Mutant{Mutant: model.Edit{Start: 10 * at, End: 10*at + 1}, FirstLine: at, LastLine: at}, runs: true})
	}
	if pairs, sets := packInPairs(members), packTwice(members); 5*len(pairs) > 4*(len(sets[0])+len(sets[1])) {
		t.Errorf("%d groups in place of %d", len(pairs), len(sets[0])+len(sets[1]))
	}
}
