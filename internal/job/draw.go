package job

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"mutbox/internal/config"
	"mutbox/internal/model"
	"mutbox/mutators"
)

// A card is a mutant that a round can draw, with the number of its stack.
type card struct {
	*model.Mutant
	stack int
}

// draw returns a round's stack and its mutants, by file and position. They depend on nothing but the arguments.
// A round is smaller than was asked for only if no further mutant fits.
func draw(deck []card, settings config.Rounds, number int) (stack int, mutants []*model.Mutant) {
	random := rand.New(rand.NewPCG(uint64(settings.Seed), uint64(number)))
	size := settings.Least + random.IntN(settings.Most-settings.Least+1)
	for _, at := range random.Perm(len(deck)) {
		if next := deck[at]; len(mutants) == 0 || next.stack == stack && fits(next.Mutant, mutants) {
			if stack, mutants = next.stack, append(mutants, next.Mutant); len(mutants) == size {
				break
			}
		}
	}
	slices.SortFunc(mutants, func(a, b *model.Mutant) int {
		return cmp.Or(cmp.Compare(a.Source.Path, b.Source.Path), a.Start-b.Start)
	})
	return stack, mutants
}

// fits keeps mutants from touching too, as two changed tokens can merge into a third. A file that does not parse
// would pass for a kill where there is no build.
func fits(next *model.Mutant, drawn []*model.Mutant) bool {
	together := []mutators.Mutant{next.Mutant}
	for _, other := range drawn {
		if other.Source == next.Source {
			if other.Start <= next.End && next.Start <= other.End {
				return false
			}
			together = append(together, other.Mutant)
		}
	}
	return len(together) == 1 || next.Source.ParsesWith(together...)
}
