package gate

import (
	"slices"

	"mutbox/internal/changes"
	"mutbox/mutators"
	"mutbox/reports"
)

// Reasons returns the IDs of a report's accepted mutants, each with the reason that its entry gives, if any.
// A nil list accepts none, and nor does one that Judge would refuse.
func (l *List) Reasons(report *reports.Report) map[string]string {
	if l == nil {
		return nil
	}
	m, err := l.match(report)
	if err != nil {
		return nil
	}
	reasons := map[string]string{}
	for entry, mutants := range m.of {
		for _, mutant := range mutants {
			reasons[m.mutants[mutant].ID] = l.Entries[entry].Reason
		}
	}
	return reasons
}

// Gone returns the IDs of the entries whose mutants a change removes. The list may be nil.
func (l *List) Gone(differences []changes.Difference) (ids []string) {
	if l == nil {
		return nil
	}
	for _, file := range differences {
		entries := slices.DeleteFunc(slices.Clone(l.Entries), func(entry Entry) bool { return entry.ID == "" || l.pathOf(entry) != file.Name })
		if len(entries) == 0 {
			continue
		}
		before, after := namesIn(file.Name, file.Before), namesIn(file.Name, file.After)
		for _, entry := range entries {
			// An ID can change when its line is wrapped, so the old file's anchor stands in for a missing one.
			anchor := entry.Anchor
			if anchor == "" {
				anchor = before[entry.ID]
			}
			if anchor != "" && after[anchor] == "" && after[entry.ID] == "" {
				ids = append(ids, entry.ID)
			}
		}
	}
	return ids
}

// namesIn gives the anchor of each mutant of a file, both under its ID and under itself.
func namesIn(file string, raw []byte) map[string]string {
	names := map[string]string{}
	if source, err := mutators.Decode(file, raw); err == nil {
		for _, a := range mutators.Anchors(file, source.Text) {
			names[a.ID], names[a.Anchor] = a.Anchor, a.Anchor
		}
	}
	return names
}
