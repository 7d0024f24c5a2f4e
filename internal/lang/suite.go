package lang

import (
	"mutbox/internal/project"
)

// A Suite is one test suite with the mutants that it answers for.
type Suite struct {
	// Name is the language with any folder, and Toolchain says in a few words what will run it.
	Name, Toolchain string
	Language        Language
	Targets         []project.Target
	// Mounts are the host's folders that the toolchain and the dependencies lie in.
	Mounts []string
	// Watched are the host's paths and Settings the variables that a verdict depends on.
	Watched, Settings []string
	// Dir is the folder that the tests start in.
	Dir string
	// Units is set if the runner can tell which functions ran with a mutant on. It splits a file for the cache.
	Units Splitter
	// Files are more paths of the project for the snapshot. Extra maps paths in the project to host files that belong
	// there, and Overlay holds the runner's own files.
	Files   []string
	Extra   map[string]string
	Overlay map[string][]byte
	// Keep names the folders whose bytecode stays between mutants.
	Keep []string
	// ExactTimes is for a build tool that compares nanoseconds.
	ExactTimes bool
	Notices    []string
	// Runner takes the variables that the image sets and the user passes in.
	Runner func(passed []string) Runner
	// VersionCommand is a quick command that succeeds if the tests can start, and prints the runner's version.
	VersionCommand []string

	// Env adds the toolchain's variables.
	Env func(Box, Env) Env
	// neighbours are the other suites that the same command may start.
	neighbours []*Suite
}

// A Splitter separates a file's functions, which matter only to the tests that call them, from the rest of it.
type Splitter func(name string, raw []byte) (rest []byte, units []Unit)

// A Unit is a function, under the name by which the runner reports a call to it.
type Unit struct{ Name, Code string }

// NewSuite starts a suite from the toolchain that runs it.
func NewSuite(t *Toolchain, probe ...string) *Suite {
	return &Suite{Toolchain: t.Name, Mounts: t.Mounts, Watched: t.Watched, Settings: t.Settings, Files: t.Files, Notices: t.Notices, VersionCommand: probe, Env: t.Env}
}

// Environment returns the variables of the suite's programs, given those that the image sets and the user passes in.
func (s *Suite) Environment(passed []string) func(Box) Env {
	return func(box Box) Env {
		env := NewEnv(box, passed)
		for _, other := range s.neighbours {
			env = other.Env(box, env)
		}
		return s.Env(box, env)
	}
}
