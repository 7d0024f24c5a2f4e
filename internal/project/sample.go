package project

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"slices"

	"mutbox/mutators"
	"mutbox/reports"
)

// keep drops every mutant but the chosen ones.
func keep(targets []Target, chosen map[string]bool) {
	for i := range targets {
		targets[i].Mutants = slices.DeleteFunc(targets[i].Mutants, func(m mutators.Mutant) bool { return !chosen[m.ID] })
	}
}

// keepSample gives each operator its share of the sample. Within it, the seed and the IDs alone decide, so that an edit
// elsewhere changes little of what is drawn.
func keepSample(targets []Target, choice Choice) *reports.Sample {
	type ticket struct {
		id   string
		rank [sha256.Size]byte
	}
	strata, sample := map[string][]ticket{}, &reports.Sample{Seed: choice.SampleSeed}
	for _, target := range targets {
		for _, m := range target.Mutants {
			if m.Ignored == "" {
				strata[m.Operator] = append(strata[m.Operator], ticket{m.ID, sha256.Sum256(fmt.Appendf(nil, "%d %s", choice.SampleSeed, m.ID))})
				sample.Population++
			}
		}
	}
	sample.Size = min(sample.Population, cmp.Or(choice.SampleCount, int(math.Ceil(choice.SampleShare*float64(sample.Population)-1e-9))))
	if sample.Size == 0 {
		return nil
	}
	// Each operator's remainder carries over to the next, from a seeded start. So a share is off by less than one, and no operator is favoured.
	start := sha256.Sum256(fmt.Appendf(nil, "%d", choice.SampleSeed))
	carry, chosen := int(start[0])*sample.Population/256, map[string]bool{}
	for _, operator := range slices.Sorted(maps.Keys(strata)) {
		tickets := strata[operator]
		slices.SortFunc(tickets, func(a, b ticket) int { return bytes.Compare(a.rank[:], b.rank[:]) })
		carry += len(tickets) * sample.Size
		for _, drawn := range tickets[:carry/sample.Population] {
			chosen[drawn.id] = true
		}
		carry %= sample.Population
	}
	keep(targets, chosen)
	return sample
}
