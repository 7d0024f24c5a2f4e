package lang

import (
	"mutbox/internal/explain"
	"mutbox/internal/model"
	"mutbox/mutators"
	"mutbox/sandbox"
)

// A Watcher returns a file's bytes, changed so that the function around an offset appends its calls to a log in the box,
// and so do the closures that it makes. The log's lines are explain.Call. It returns nil if no function is there.
type Watcher func(source *mutators.Source, offset int, paths sandbox.Paths, log string) []byte

// A LoadWatcher returns a file's bytes, changed so that its end appends the value of a setting to such a log.
// The patterns that the setting's Value holds then append their uses.
type LoadWatcher func(source *mutators.Source, setting mutators.Setting, paths sandbox.Paths, log string) []byte

// SuggestedTests is a word in the name of each file of suggested tests.
const SuggestedTests = "suggested_by_mutbox"

// A Suggester is a Runner that can search for tests which kill mutants.
type Suggester interface {
	Runner
	// NewSearch returns nil if it cannot write tests for this suite's framework.
	NewSearch(task SearchTask) Search
}

// A SearchTask says for which mutants tests are sought, and in which box.
type SearchTask struct {
	Mutants []*model.Mutant
	// Tests are those that reach the mutants' functions, or nil if that is not known. TestFiles has their files,
	// the one with most of them first.
	Tests     []model.Test
	TestFiles []string
	Paths     sandbox.Paths
	// Log is the path of a file in the box.
	Log string
}

// A LoggedRun runs a plan from cold, and returns what that has written to the log.
type LoggedRun func(Runner, model.Plan) ([]byte, error)

// A Search is what a language adds to one search for tests.
type Search interface {
	// Find varies the calls of the tests for at most so long, and returns the log that explain.ReadSearch reads.
	Find(run LoggedRun, limit model.Duration) ([]byte, error)
	Naming() explain.Naming
	// TestFile returns the path and the text of a file with these tests.
	TestFile(imports, tests []string) (name, text string)
	// Only returns a runner for that file, which may leave the other tests out. Each round meets other chances.
	Only(file string, round int) Runner
	// Mend is told what a run printed in which no test of that text ran. It reports whether TestFile now does better.
	Mend(text string, output []byte) bool
}
