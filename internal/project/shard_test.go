package project

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"mutbox/mutators"
)

func TestEachMutantIsInOneShardAndTheShardsAreEven(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		files := rapid.SliceOf(rapid.SliceOf(rapid.SampledFrom([]string{"", "", "pragma"}))).Draw(t, "ignored")
		shards := rapid.IntRange(1, 7).Draw(t, "shards")
		homes, sizes := map[string]int{}, make([]int, shards)
		for shard := range shards {
			targets := make([]Target, len(files))
			for f, reasons := range files {
				for i, reason := range reasons {
					id := fmt.Sprint(f, " ", i)
					targets[f].Mutants = append(targets[f].Mutants, mutators.Mutant{ID: id, Start: i / 2, Ignored: reason})
					if shard == 0 {
						homes[id] = 0
					}
				}
			}
			keepShard(targets, Choice{Shard: shard + 1, Shards: shards})
			for _, target := range targets {
				for _, m := range target.Mutants {
					if homes[m.ID]++; m.Ignored == "" {
						sizes[shard]++
					}
				}
			}
		}
		for id, count := range homes {
			if count != 1 {
				t.Fatalf("mutant %s is in %d shards", id, count)
			}
		}
		if slices.Max(sizes)-slices.Min(sizes) > 1 {
			t.Fatalf("the shards have %v mutants", sizes)
		}
	})
}
