package reports

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"mutbox/internal/fault"
)

// New returns an empty report.
func New() *Report {
	return &Report{
		SchemaVersion: "2",
		Thresholds:    Thresholds{High: 80, Low: 60},
		Files:         map[string]*File{},
		TestFiles:     map[string]*TestFile{},
		Mutbox:        &Run{},
	}
}

// Finish computes the score and whether every mutant has a verdict.
func (r *Report) Finish() {
	if r.Mutbox == nil {
		r.Mutbox = &Run{}
	}
	counts := r.Counts()
	r.Mutbox.Score = nil
	if score, ok := counts.Score(); ok {
		r.Mutbox.Score = &score
	}
	r.Mutbox.Complete = counts.Open() == 0
	if sample := r.Mutbox.Scope.Sample; sample != nil {
		sample.estimate(counts)
	}
	r.capTestCounts()
	r.Mutbox.Notices = orEmpty(r.Mutbox.Notices)
	r.Mutbox.FlakyTests = orEmpty(r.Mutbox.FlakyTests)
	for _, file := range r.Files {
		file.Mutants = orEmpty(file.Mutants)
	}
	for _, file := range r.TestFiles {
		file.Tests = orEmpty(file.Tests)
	}
}

// orEmpty keeps a nil slice from becoming null, which the schema rejects.
func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// Counts is the number of mutants of each status.
type Counts map[Status]int

// Counts tallies the report's mutants.
func (r *Report) Counts() Counts {
	counts := Counts{}
	for _, file := range r.Files {
		for i := range file.Mutants {
			counts[file.Mutants[i].Status]++
		}
	}
	return counts
}

// Score is the percentage of detected mutants; ok is false with nothing to count.
func (c Counts) Score() (score float64, ok bool) {
	if c.counted() == 0 {
		return 0, false
	}
	return 100 * float64(c.detected()) / float64(c.counted()), true
}

func (c Counts) detected() int   { return c[Killed] + c[Timeout] }
func (c Counts) undetected() int { return c[Survived] + c[NoCoverage] }
func (c Counts) counted() int    { return c.detected() + c.undetected() }

// Open is the number of mutants that make the results incomplete.
func (c Counts) Open() int { return c.total() - c.counted() - c[CompileError] - c[Ignored] }

func (c Counts) total() int {
	total := 0
	for _, n := range c {
		total += n
	}
	return total
}

// All returns every mutant, by file and position.
func (r *Report) All() []Located {
	all := make([]Located, 0, r.Counts().total())
	for path, m := range r.inOrder() {
		all = append(all, Located{path, *m})
	}
	return all
}

// Find returns the mutant whose ID is prefix, or else the only one whose ID starts with it.
func (r *Report) Find(prefix string) (Located, error) {
	var found Located
	var ids []string
	for path, m := range r.inOrder() {
		if strings.EqualFold(m.ID, prefix) {
			return Located{path, *m}, nil
		}
		if prefix != "" && len(m.ID) > len(prefix) && strings.EqualFold(m.ID[:len(prefix)], prefix) {
			found = Located{path, *m}
			ids = append(ids, m.ID)
		}
	}
	switch len(ids) {
	case 0:
		return Located{}, fault.Refuse("no mutant has the id %q", prefix).
			WithHint("mutbox results --all lists the last run's mutants, and mutbox list the current ones")
	case 1:
		return found, nil
	default:
		return Located{}, fault.Refuse("%d mutants have an id that starts with %q", len(ids), prefix).
			WithHint("give more of it, such as %s or %s", ids[0], ids[1])
	}
}

func (r *Report) paths() []string { return slices.Sorted(maps.Keys(r.Files)) }

// inOrder yields the mutants by file and position, whatever order the report has them in.
func (r *Report) inOrder() iter.Seq2[string, *Mutant] {
	return func(yield func(string, *Mutant) bool) {
		for _, path := range r.paths() {
			for _, m := range r.Files[path].inOrder() {
				if !yield(path, m) {
					return
				}
			}
		}
	}
}

func (f *File) inOrder() []*Mutant {
	sorted := make([]*Mutant, len(f.Mutants))
	for i := range f.Mutants {
		sorted[i] = &f.Mutants[i]
	}
	slices.SortStableFunc(sorted, func(a, b *Mutant) int { return a.Location.Start.compare(b.Location.Start) })
	return sorted
}

func (p Position) compare(q Position) int {
	return cmp.Or(cmp.Compare(p.Line, q.Line), cmp.Compare(p.Column, q.Column))
}

// TestNames maps test ids to names.
func (r *Report) TestNames() map[string]string {
	names := map[string]string{}
	for _, file := range r.TestFiles {
		for _, test := range file.Tests {
			names[test.ID] = test.Name
		}
	}
	return names
}

func (r *Report) cached() (count int) {
	for _, file := range r.Files {
		for i := range file.Mutants {
			if file.Mutants[i].details().Cached {
				count++
			}
		}
	}
	return count
}

// details returns the zero Details for another tool's mutant.
func (m *Mutant) details() Details {
	if m.Mutbox == nil {
		return Details{}
	}
	return *m.Mutbox
}

// Function returns the name of the function around the mutant, if the report has it.
func (m *Mutant) Function() string { return m.details().Function }

// run returns the zero Run for another tool's report.
func (r *Report) run() Run {
	if r.Mutbox == nil {
		return Run{}
	}
	return *r.Mutbox
}
