package project

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"mutbox/mutators"
)

func TestEachOperatorHasItsShareOfASample(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for seed := range 200 {
		total, owed := 1+random.IntN(300), map[string]float64{}
		size, targets := 1+random.IntN(total), make([]Target, 1)
		for i := range total {
			m := mutators.Mutant{ID: fmt.Sprint(i), Operator: fmt.Sprint(random.IntN(1 + random.IntN(9)))}
			targets[0].Mutants = append(targets[0].Mutants, m)
			owed[m.Operator] += float64(size) / float64(total)
		}
		keepSample(targets, Choice{SampleCount: size, SampleSeed: seed})
		for _, m := range targets[0].Mutants {
			owed[m.Operator]--
		}
		for operator, rest := range owed {
			if len(targets[0].Mutants) != size || math.Abs(rest) >= 1 {
				t.Fatalf("%d drawn for %d of %d, and operator %s is off by %.2f", len(targets[0].Mutants), size, total, operator, rest)
			}
		}
	}
}
