package lang

import (
	"mutbox/internal/model"
	"mutbox/mutators"
	"mutbox/sandbox"
)

// A Watcher returns a file's bytes, changed so that the function around an offset appends its calls to a log in the box.
// The log's lines are explain.Call. It returns nil if no function is there.
type Watcher func(source *mutators.Source, offset int, paths sandbox.Paths, log string) []byte

// A Suggester is a Runner that can search for tests which kill mutants.
type Suggester interface {
	Runner
	// SearchFiles returns the files with which a run of the tests ends in that search, for at most so long.
	// It writes to a log in the box, which explain.ReadSearch reads.
	SearchFiles(mutants []*model.Mutant, paths sandbox.Paths, log string, limit model.Duration) map[string][]byte
	// TestFile returns the name of a file with these tests, to lie in a folder of tests, and its text.
	TestFile(imports, tests []string) (name, text string)
	// Only returns a runner for that file, which may leave the other tests out. Each round meets other chances.
	Only(file string, round int) Runner
}
