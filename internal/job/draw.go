package job

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"mutbox/internal/config"
	"mutbox/internal/model"
	"mutbox/mutators"
)

// A candidate is a mutant that a round can draw, with the number of its suite.
type candidate struct {
	*model.Mutant
	suite int
}

// draw returns a round's suite and its mutants, by file and position. They depend on nothing but the arguments.
// A round is smaller than was asked for only if no further mutant fits.
func draw(candidates []candidate, settings config.Rounds, number int) (suite int, mutants []*model.Mutant) {
	random := rand.New(rand.NewPCG(uint64(settings.Seed), uint64(number)))
	size := settings.Least + random.IntN(settings.Most-settings.Least+1)
	for _, at := range random.Perm(len(candidates)) {
		if next := candidates[at]; len(mutants) == 0 || next.suite == suite && fits(next.Mutant, mutants) {
			if suite, mutants = next.suite, append(mutants, next.Mutant); len(mutants) == size {
				break
			}
		}
	}
	slices.SortFunc(mutants, func(a, b *model.Mutant) int {
		return cmp.Or(cmp.Compare(a.Source.Path, b.Source.Path), a.Start-b.Start)
	})
	return suite, mutants
}

// fits reports whether a mutant can join those drawn. They must not touch, since two changed tokens can merge into a
// third. The file must still parse, or the syntax error would count as a kill.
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
