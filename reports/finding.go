package reports

import (
	"cmp"
	"fmt"
	"path"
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

// ranked sorts mutants for a format that has room for only a few: the lead of each gap, by rank, and then the rest.
func ranked(gaps []Gap) (sorted []Located) {
	for _, gap := range gaps {
		sorted = append(sorted, gap.Lead())
	}
	for _, gap := range gaps {
		for _, m := range gap.Mutants[1:] {
			sorted = append(sorted, Located{gap.File, *m})
		}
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
