package gate

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mutbox/internal/fault"
	"mutbox/internal/paths"
	"mutbox/mutators"
	"mutbox/reports"
)

// A matching pairs a list's entries with a report's mutants.
type matching struct {
	*List
	report  *reports.Report
	mutants []reports.Located
	// files maps the project's paths to the report's.
	files map[string]string
	// of has the indices of each entry's mutants, and accepted marks them all. An entry can have several, since two
	// operators may make the same text.
	of       [][]int
	accepted map[int]bool
	// anchors caches the anchors of each file that has been parsed.
	anchors map[string]fileAnchors
	// anchorOfEntry has each entry's anchor, if that is known.
	anchorOfEntry []string
}

func (l *List) match(report *reports.Report) (*matching, error) {
	m := &matching{List: l, report: report, mutants: report.All(), files: map[string]string{}, of: make([][]int, len(l.Entries)), accepted: map[int]bool{}}
	m.anchors = map[string]fileAnchors{}
	for name := range report.Files {
		m.files[m.projectPath(name)] = name
	}
	describer, byID, byText := reports.NewDescriber(report), map[string][]int{}, map[reports.Edit][]int{}
	for i, mutant := range m.mutants {
		edit, placed := describer.Edit(mutant.File, mutant.Location, mutant.Replacement)
		if placed && !mutant.NoReplacement {
			byText[edit] = append(byText[edit], i)
		} else if mutant.Status.Undetected() {
			return nil, fault.Refuse("mutant %.40s at %s:%d has no stable identity: the report lacks its replacement or its source", mutant.ID, mutant.File, mutant.Location.Start.Line).
				WithHint("--fail-under and --fail-on-undetected can judge such a report")
		}
		if report.Mutbox != nil {
			byID[mutant.ID] = []int{i}
		}
	}
	settled := m.takeByAnchor(byID)
	for i, entry := range l.Entries {
		if same := byID[entry.ID]; !settled[i] && same != nil {
			settled[i] = true
			m.take(i, same)
		}
	}
	first := map[reports.Edit]int{}
	for i, entry := range l.Entries {
		// An ID that a partial run lacks may live on elsewhere, while new code has moved to its old place.
		if settled[i] || entry.ID != "" && narrowsFiles(report) {
			continue
		}
		edit, _ := describer.Edit(m.files[l.pathOf(entry)], entry.Location, *entry.Replacement)
		if earlier, again := first[edit]; again {
			return nil, l.repeated(i, entry, earlier)
		} else if same := byText[edit]; len(same) > 0 && !m.accepted[same[0]] {
			first[edit] = i
			m.take(i, same)
		}
	}
	return m, nil
}

func (m *matching) take(entry int, mutants []int) {
	m.of[entry] = mutants
	for _, mutant := range mutants {
		m.accepted[mutant] = true
	}
}

// projectPath makes a report's path relative to the project. Another tool's paths start from --cwd, where it ran.
func (m *matching) projectPath(inReport string) string {
	if m.report.Mutbox != nil {
		return inReport
	}
	return m.fromRoot(strings.ReplaceAll(inReport, `\`, "/"))
}

// narrowsFiles reports whether a run took only some mutants of a file, by other means than their operators.
func narrowsFiles(report *reports.Report) bool {
	if report.Mutbox == nil {
		return false
	}
	s := report.Mutbox.Scope
	return len(s.Mutants)+len(s.Lines)+len(s.Functions)+len(s.SkipLines)+len(s.Diff)+len(s.Shard) > 0 || s.Sample != nil || s.CoveredOnly || s.Mixed
}

// wouldShow reports whether the run would have had an entry's mutant, if that still existed.
func (m *matching) wouldShow(entry Entry) bool {
	if m.report.Mutbox == nil {
		return true
	}
	if slices.Contains(m.report.Mutbox.Gone, entry.ID) {
		return true
	}
	s, name := m.report.Mutbox.Scope, m.pathOf(entry)
	if len(s.Operators)+len(s.SkipOperators) > 0 {
		used, err := mutators.Select(s.Operators, s.SkipOperators)
		own, unknown := mutators.Select([]string{entry.MutatorName}, nil)
		if err != nil || unknown != nil || slices.ContainsFunc(own.Names(), func(operator string) bool { return !slices.Contains(used.Names(), operator) }) {
			return false
		}
	}
	// The report does not say what a filter left out, but no filter would show a file that is deleted.
	_, err := os.Lstat(filepath.Join(m.Root, name))
	inPaths := (!s.Filtered || errors.Is(err, os.ErrNotExist)) && (len(s.Paths) == 0 || paths.WithinAny(name, s.Paths))
	return !narrowsFiles(m.report) && (m.files[name] != "" || inPaths)
}

// staleness says why an entry should go, or returns "".
func (m *matching) staleness(entry int) string {
	stands := func(mutant int) bool {
		status := m.mutants[mutant].Status
		return status.Undetected() || status.Open() || status == reports.Ignored && mutators.IsNoiseReason(m.mutants[mutant].StatusReason)
	}
	switch found := m.of[entry]; {
	case len(found) == 0 && m.wouldShow(m.Entries[entry]) && !m.isNoise(entry):
		return "is gone"
	case len(found) == 0 || slices.ContainsFunc(found, stands):
		return ""
	default:
		return "is now " + string(m.mutants[found[0]].Status)
	}
}

// unaccepted returns the undetected mutants that no entry names.
func (m *matching) unaccepted() (found []reports.Located) {
	for i, mutant := range m.mutants {
		if mutant.Status.Undetected() && !m.accepted[i] {
			found = append(found, mutant)
		}
	}
	return found
}

func (m *matching) entryFor(mutant reports.Located, reason string) Entry {
	name, _ := filepath.Rel(path.Join(".", m.Cwd), m.projectPath(mutant.File)) // both are relative to the root
	entry := Entry{FileName: name, MutatorName: mutant.MutatorName, Replacement: &mutant.Replacement, Location: mutant.Location, Reason: reason}
	if m.report.Mutbox != nil {
		entry.ID, entry.Anchor = mutant.ID, m.anchorOf(mutant)
	}
	return entry
}

// A Change is what mutbox accept asks of a list.
type Change struct {
	// Add has undetected mutants of the report. With Restate, those that are accepted already take the Reason too.
	Add            []reports.Located
	Reason         string
	Restate, Prune bool
}

// Update applies a change to the list, and refreshes each entry's location. It returns how many entries it added and dropped.
func (l *List) Update(report *reports.Report, change Change) (added, dropped int, err error) {
	m, err := l.match(report)
	if err != nil {
		return 0, 0, err
	}
	describer, wanted, listed := reports.NewDescriber(report), map[reports.Edit]bool{}, map[reports.Edit]bool{}
	editOf := func(mutant reports.Located) reports.Edit {
		edit, _ := describer.Edit(mutant.File, mutant.Location, mutant.Replacement)
		return edit
	}
	for _, mutant := range change.Add {
		wanted[editOf(mutant)] = true
	}
	var entries []Entry
	for i, entry := range l.Entries {
		if change.Prune && m.staleness(i) != "" {
			dropped++
			continue
		}
		if len(m.of[i]) > 0 {
			mutant := m.mutants[m.of[i][0]]
			if listed[editOf(mutant)] {
				dropped++ // Two branches accepted it, each with its own line breaks.
				continue
			}
			if listed[editOf(mutant)] = true; change.Restate && wanted[editOf(mutant)] {
				entry.Reason = change.Reason
			}
			if report.Mutbox != nil {
				entry = m.entryFor(mutant, entry.Reason)
			}
		}
		entries = append(entries, entry)
	}
	for _, mutant := range change.Add {
		if edit := editOf(mutant); !listed[edit] {
			entries, listed[edit], added = append(entries, m.entryFor(mutant, change.Reason)), true, added+1
		}
	}
	l.Entries = entries
	return added, dropped, nil
}
