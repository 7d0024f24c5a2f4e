package reports

import (
	"cmp"
	"fmt"
	"path"
	"slices"
)

// Undetected returns the mutants that count against the score, by file and position.
func (r *Report) Undetected() []Located {
	var found []Located
	for path, m := range r.inOrder() {
		if m.Status.Undetected() {
			found = append(found, Located{path, *m})
		}
	}
	return found
}

// ranked sorts mutants for a format that has room for only a few. The first mutant of each line comes before the
// second of any line, and then Survived comes before NoCoverage.
func ranked(mutants []Located) []Located {
	type place struct {
		file string
		line int
	}
	type entry struct {
		Located
		turn int
	}
	entries, seen := make([]entry, len(mutants)), map[place]int{}
	for i, m := range mutants {
		at := place{m.File, m.Location.Start.Line}
		entries[i] = entry{m, seen[at]}
		seen[at]++
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Or(a.turn-b.turn, cmp.Compare(b.Status, a.Status)) })
	sorted := make([]Located, len(entries))
	for i, e := range entries {
		sorted[i] = e.Located
	}
	return sorted
}

// Change says in one line what a mutant does.
func (d *Describer) Change(m Located) string {
	if m.NoReplacement {
		return cmp.Or(snippet(m.Description), m.MutatorName)
	}
	return d.source(m.File).change(&m.Mutant).summary()
}

// finding describes an undetected mutant in one sentence, for a code review.
func (d *Describer) finding(m Located) string {
	what := "No test fails with this change"
	if m.Status == NoCoverage {
		what = "No test reaches this change"
	}
	if lost := m.details().Lost; lost != "" {
		what += " (" + head(lost, maxMessageBytes) + ")"
	}
	return Printable(fmt.Sprintf("%s: %s (%s, mutant %s)", what, d.Change(m), head(m.MutatorName, maxMessageBytes), head(m.ID, maxMessageBytes)))
}

// inRepository returns a file's path from the top of the git repository, which is what a code host needs.
func (r *Report) inRepository(name string) string { return path.Join(r.run().Folder, name) }
