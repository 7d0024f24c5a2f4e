package reports

// capTestCounts keeps each mutant's count of tests within the suite. A stored report or journal may have counted
// a test once for each time that it ran.
func (r *Report) capTestCounts() {
	suite := 0
	for _, file := range r.TestFiles {
		suite += len(file.Tests)
	}
	// Another tool may leave its tests out.
	if suite == 0 {
		return
	}
	for _, file := range r.Files {
		for i := range file.Mutants {
			m := &file.Mutants[i]
			m.TestsCompleted = min(m.TestsCompleted, max(suite, m.coveringTests()))
		}
	}
}
