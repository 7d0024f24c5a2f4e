package reports

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
)

// The text of a gap cannot show that its code is needed, or that a user can get there. A call that tells one of its
// mutants from the original shows both, so it counts for more than any other evidence. Many calls that get to a
// survivor and show no difference count against it.

const (
	exampleFactor = 3
	// uncalledFactor makes up in part for the example that a function cannot get if no test calls it.
	uncalledFactor = 2
	// alikeFactor is for a survivor that does as the original does in at least manyCalls. Such a mutant is often equivalent.
	alikeFactor, manyCalls = 0.7, 100
	// A function with fewer mutants than this does so little that its test would only repeat it.
	leastWorthCalling = 3
	// So many gaps are tried at once, each with so many of its mutants. That is done only once one of the
	// first dueGaps is untried, so that closing a few gaps does not start another search.
	triedGaps, triedOfGap, dueGaps = 30, 2, 12
	// MaxExampleBytes is the size of the longest example.
	MaxExampleBytes = 600
)

// Examples holds what came of varying the tests' calls for some mutants.
type Examples struct {
	// Sources is a digest of the project at that time, without its test files. An example pins what that does, so it holds for no other.
	Sources string `json:"sources"`
	// ByMutant has an empty text for a mutant that was tried in vain.
	ByMutant map[string]string `json:"byMutant"`
	// CallsAlike counts the calls that were tried on each mutant which none of them told from the original.
	CallsAlike map[string]int `json:"callsAlike,omitzero"`
}

func (r *Report) sourcesDigest() string {
	hash := sha256.New()
	for _, path := range r.paths() {
		_, _ = fmt.Fprintf(hash, "%q %d %s", path, len(r.Files[path].Source), r.Files[path].Source)
	}
	if inputs := r.run().Inputs; inputs != nil {
		for _, digests := range []map[string]string{inputs.Code, inputs.Data, inputs.Ignored} {
			for _, path := range slices.Sorted(maps.Keys(digests)) {
				if r.TestFiles[path] == nil {
					_, _ = fmt.Fprintf(hash, "%q %s", path, digests[path])
				}
			}
		}
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

// examples returns those that still hold.
func (r *Report) examples() Examples {
	if kept := r.run().Examples; kept != nil && kept.Sources == r.sourcesDigest() {
		return *kept
	}
	return Examples{}
}

// AddExamples takes the example for each mutant that was tried, which may be empty, and the counts for Examples.CallsAlike.
func (r *Report) AddExamples(found map[string]string, callsAlike map[string]int) {
	all, kept := &Examples{r.sourcesDigest(), maps.Clone(found), map[string]int{}}, r.examples()
	maps.Copy(all.ByMutant, kept.ByMutant)
	maps.Copy(all.CallsAlike, callsAlike)
	maps.Copy(all.CallsAlike, kept.CallsAlike)
	r.Mutbox.Examples = all
}

// takeExample makes a mutant that has one the gap's lead, unless that would hide what a change has lost.
func (f *gapFinder) takeExample(gap *Gap) {
	gap.guess = gap.harm
	for i, m := range gap.Mutants {
		example, tried := f.examples.ByMutant[m.ID]
		if gap.tried = gap.tried || tried; example != "" && m.details().Lost == gap.Mutants[0].details().Lost {
			gap.Mutants[0], gap.Mutants[i] = m, gap.Mutants[0]
			gap.Example, gap.harm = example, exampleFactor*gap.harm
			f.advise(gap)
			return
		}
	}
	if lead := gap.Mutants[0]; lead.Status == Survived && f.examples.CallsAlike[lead.ID] >= manyCalls {
		gap.harm *= alikeFactor
	}
	// No test has a call of it to vary, and yet users can call it.
	if gap.tried && gap.Kind == uncalledFunction && len(gap.Mutants) >= leastWorthCalling && f.usage.audienceOf(f.definitionAround(gap.LastLine)) == publishedCode {
		gap.harm *= uncalledFactor
	}
}

// ToTry returns the mutants of some gaps for which examples should be sought now, the likeliest gap first.
// The examples that are known do not change that choice, so a second call after the search returns none.
func ToTry(gaps []Gap) (byGap [][]Located) {
	gaps = slices.Clone(gaps)
	slices.SortFunc(gaps, func(a, b Gap) int { return cmp.Or(cmp.Compare(a.File, b.File), a.FirstLine-b.FirstLine) })
	for i := range gaps {
		gaps[i].harm, gaps[i].Example = gaps[i].guess, ""
	}
	gaps = rankGaps(gaps)[:min(len(gaps), triedGaps)]
	if !slices.ContainsFunc(gaps[:min(len(gaps), dueGaps)], func(gap Gap) bool { return !gap.tried }) {
		return nil
	}
	for _, gap := range gaps {
		if gap.tried {
			continue
		}
		var mutants []Located
		for _, m := range gap.Mutants[:min(len(gap.Mutants), triedOfGap)] {
			mutants = append(mutants, Located{gap.File, *m})
		}
		byGap = append(byGap, mutants)
	}
	return byGap
}
