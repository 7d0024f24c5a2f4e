package judge

import (
	"math/rand/v2"
	"slices"
	"testing"

	"mutbox/internal/model"
	"mutbox/mutators"
)

// scatter returns mutants in the order of their files, some nested, adjacent or empty, and says which are uncovered.
func scatter(random *rand.Rand) (mutants []*model.Mutant, uncovered map[*model.Mutant]bool) {
	const lineLength = 10
	uncovered = map[*model.Mutant]bool{}
	for range 3 {
		source := &mutators.Source{}
		for start := 0; start < 200; start += random.IntN(12) {
			end := start + random.IntN(1+random.IntN(40))
			edit := mutators.Mutant{Start: start, End: end, Function: []string{"", "f", "g", "h"}[random.IntN(4)]}
			m := &model.Mutant{Mutant: edit, Source: source, FirstLine: start / lineLength, LastLine: end / lineLength}
			mutants, uncovered[m] = append(mutants, m), random.IntN(2) == 0
		}
	}
	return mutants, uncovered
}

func TestGroupsKeepApartWhatCouldMask(t *testing.T) {
	for seed := range uint64(seeds) {
		mutants, uncovered := scatter(rand.New(rand.NewPCG(seed, 0)))
		groups := packGroups(mutants, func(m *model.Mutant) bool { return uncovered[m] })
		packed := slices.Concat(groups...)
		if len(packed) != len(mutants) || slices.ContainsFunc(mutants, func(m *model.Mutant) bool { return !slices.Contains(packed, m) }) {
			t.Fatalf("seed %d: the groups do not hold each mutant once", seed)
		}
		if 2*len(groups) > len(mutants) {
			t.Errorf("seed %d: %d groups for %d mutants", seed, len(groups), len(mutants))
		}
		for _, group := range groups {
			for at, a := range group {
				for _, b := range group[:at] {
					overlap := a.Start <= b.End && b.Start <= a.End
					shareFunction := a.Function != "" && a.Function == b.Function && (!uncovered[a] || !uncovered[b])
					if a.Source == b.Source && (overlap || shareFunction) {
						t.Fatalf("seed %d: one group holds %+v and %+v", seed, a.Mutant, b.Mutant)
					}
				}
			}
		}
	}
}
