package mutators

import (
	"sort"

	"mutbox/mutators/internal/grammar"
	"mutbox/mutators/internal/rust"
)

// A Build is the platform and the features for which a file is compiled. Code that it leaves out is not mutated.
type Build = grammar.Build

// A RustModule is a `mod x;`: the files that it may stand for, and whether it is built.
type RustModule = rust.Module

// RustModules returns the modules that a Rust file declares, and false if its own `#![cfg]` leaves it out of the build.
// A file that owns its folder, as a crate's root or a mod.rs does, has its modules beside it.
func RustModules(s *Source, ownsFolder bool, build Build) (modules []RustModule, built bool, err error) {
	return rust.Modules(s.Path, s.Text, ownsFolder, build)
}

// RustMentions returns the names by which the macros of a Rust file may bring other files into its crate: a module's
// name, or a folder's with a slash at its end.
func RustMentions(s *Source, build Build) ([]string, error) { return rust.Mentions(s.Text, build) }

// RustLeavesOut returns a test for whether a mutant of a Rust file lies in code that a build leaves out.
func RustLeavesOut(s *Source, build Build) func(Mutant) bool {
	spans := rust.Unbuilt(s.Text, build)
	return func(m Mutant) bool {
		at := sort.Search(len(spans), func(i int) bool { return spans[i].End >= m.End })
		return at < len(spans) && spans[at].Start <= m.Start
	}
}
