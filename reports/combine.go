package reports

import (
	"cmp"
	"fmt"
	"slices"
)

// AddTests adds the tests of another run that the report does not have yet.
func (r *Report) AddTests(files map[string]*TestFile) {
	if r.TestFiles == nil {
		r.TestFiles = map[string]*TestFile{}
	}
	known := r.TestNames()
	for path, file := range files {
		for _, test := range file.Tests {
			if _, listed := known[test.ID]; !listed {
				r.TestFiles[path] = cmp.Or(r.TestFiles[path], &TestFile{})
				r.TestFiles[path].Tests, known[test.ID] = append(r.TestFiles[path].Tests, test), test.Name
			}
		}
	}
}

// AddFindings adds the notices, unjudged code and flaky tests of another run on the same sources.
func (r *Run) AddFindings(other *Run) {
	r.Notices, r.Unjudged = union(r.Notices, other.Notices), union(r.Unjudged, other.Unjudged)
	for _, flaky := range other.FlakyTests {
		if !slices.ContainsFunc(r.FlakyTests, func(known FlakyTest) bool { return known.Name == flaky.Name }) {
			r.FlakyTests = append(slices.Clip(r.FlakyTests), flaky)
		}
	}
}

// TakeBackFlakyKills sets the mutants that a flaky test killed back to Pending. It is for results that several runs
// made, where one run may have quarantined a test and another may have trusted its kills.
func (r *Report) TakeBackFlakyKills() {
	names, kills := r.TestNames(), map[string]int{}
	for _, flaky := range r.Mutbox.FlakyTests {
		kills[flaky.Name] = 0
	}
	for _, m := range r.inOrder() {
		if len(m.KilledBy) == 0 || m.details().Outdated {
			continue
		}
		killer := names[m.KilledBy[0]]
		if _, isFlaky := kills[killer]; isFlaky {
			kills[killer]++
			m.Status, m.KilledBy = Pending, nil
			m.StatusReason = fmt.Sprintf("its kill is taken back: %s also fails with no mutant", head(killer, maxMessageBytes))
			details := m.details()
			details.Failure, details.Verified, details.Check = "", false, ""
			m.Mutbox = &details
		}
	}
	for _, flaky := range r.Mutbox.FlakyTests {
		if count := kills[flaky.Name]; count > 0 {
			notice := fmt.Sprintf("%s failed with no mutant in one run, so its kills of %s in others are taken back", flaky.Name, Plural(count, "mutant"))
			r.Mutbox.Notices = union(r.Mutbox.Notices, []string{notice})
		}
	}
}

// union appends the items of more that list lacks.
func union[T comparable](list, more []T) []T {
	known := map[T]bool{}
	for _, item := range list {
		known[item] = true
	}
	list = slices.Clip(list)
	for _, item := range more {
		if !known[item] {
			list, known[item] = append(list, item), true
		}
	}
	return list
}
