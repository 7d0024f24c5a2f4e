package gate

import (
	"mutbox/internal/changes"
	"mutbox/mutators"
	"mutbox/reports"
)

// maxEarlierVersions bounds the committed versions of a file in which an entry's ID is sought.
const maxEarlierVersions = 20

// An anchor identifies a mutant even after its file is reformatted. fileAnchors has those of all mutants in one file,
// even of the mutants that a partial run left out.
type fileAnchors struct {
	byChange map[change]string
	exist    map[string]bool
	// noise has the anchors and the IDs of the mutants that are made only on request.
	noise map[string]bool
}

// A change identifies a mutant by its file, location and replacement, as reports and entries do.
type change struct {
	file, replacement string
	at                reports.Location
}

// anchorsIn parses a file of the report the first time that it is asked for. Another tool's mutants have no anchors.
func (m *matching) anchorsIn(file string) fileAnchors {
	found, known := m.anchors[file]
	if known || m.report.Mutbox == nil || m.report.Files[file] == nil {
		return found
	}
	found = fileAnchors{map[change]string{}, map[string]bool{}, map[string]bool{}}
	position := func(at [2]int) reports.Position { return reports.Position{Line: at[0], Column: at[1]} }
	for _, a := range mutators.Anchors(file, m.report.Files[file].Source) {
		found.byChange[change{file, a.Replacement, reports.Location{Start: position(a.From), End: position(a.To)}}] = a.Anchor
		found.exist[a.Anchor], found.noise[a.Anchor], found.noise[a.ID] = true, a.IsNoise, a.IsNoise
	}
	m.anchors[file] = found
	return found
}

func (m *matching) anchorOf(mutant reports.Located) string {
	return m.anchorsIn(mutant.File).byChange[change{mutant.File, mutant.Replacement, mutant.Location}]
}

// isNoise reports whether an entry names a mutant that the file still has, but that is made only on request.
func (m *matching) isNoise(index int) bool {
	entry := m.Entries[index]
	file := m.files[m.pathOf(entry)]
	anchors := m.anchorsIn(file)
	return anchors.noise[m.anchorOfEntry[index]] || anchors.noise[entry.ID] || anchors.noise[anchors.byChange[change{file, *entry.Replacement, entry.Location}]]
}

// entryAnchors returns each entry's anchor. If an entry has only an ID, and the report lacks that,
// the anchor comes from the last commit in which the ID named a mutant.
func (m *matching) entryAnchors(byID map[string][]int) []string {
	anchors, sought := make([]string, len(m.Entries)), map[string]map[string]int{}
	for i, entry := range m.Entries {
		file := m.pathOf(entry)
		if anchors[i] = entry.Anchor; entry.Anchor != "" || entry.ID == "" || byID[entry.ID] != nil || len(m.anchorsIn(file).exist) == 0 {
			continue
		}
		if sought[file] == nil {
			sought[file] = map[string]int{}
		}
		sought[file][entry.ID] = i
	}
	for file, entries := range sought {
		versions := 0
		for old := range changes.Versions(m.Root, file) {
			for _, a := range mutators.Anchors(file, old.Text) {
				if i, ok := entries[a.ID]; ok {
					anchors[i] = a.Anchor
					delete(entries, a.ID)
				}
			}
			if versions++; len(entries) == 0 || versions == maxEarlierVersions {
				break
			}
		}
	}
	return anchors
}

// takeByAnchor matches each entry whose anchor the file still has, even if the run left that mutant out.
// It ignores the entry's ID, since wrapping a line can move an ID to a similar line nearby.
func (m *matching) takeByAnchor(byID map[string][]int) (settled []bool) {
	anchors, listed := m.entryAnchors(byID), map[string]bool{}
	m.anchorOfEntry = anchors
	for i, entry := range m.Entries {
		if anchors[i] != "" {
			listed[m.pathOf(entry)] = true
		}
	}
	byAnchor := map[[2]string][]int{}
	for i, mutant := range m.mutants {
		if listed[mutant.File] {
			byAnchor[[2]string{mutant.File, m.anchorOf(mutant)}] = []int{i}
		}
	}
	settled = make([]bool, len(m.Entries))
	for i, entry := range m.Entries {
		if file := m.pathOf(entry); anchors[i] != "" && m.anchorsIn(file).exist[anchors[i]] {
			settled[i] = true
			m.take(i, byAnchor[[2]string{file, anchors[i]}])
		}
	}
	return settled
}
