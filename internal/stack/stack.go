// Package stack ties a language's files to the toolchain and the runner that test them.
package stack

import (
	"mutbox/internal/config"
	"mutbox/internal/project"
	"mutbox/internal/runner"
)

// A Stack is one test suite with the mutants that it answers for.
type Stack struct {
	// Name is the language, and Toolchain says in a few words what will run it.
	Name, Toolchain string
	Targets         []project.Target
	// Mounts are the host's folders that the toolchain and the dependencies lie in.
	Mounts []string
	// Extra maps paths in the project to host files that belong there, and Overlay holds the runner's own files.
	Extra   map[string]string
	Overlay map[string][]byte
	// Keep names the cache folders that are not put back between mutants.
	Keep    []string
	Notices []string
	// Runner takes the variables that the image sets and the user passes in.
	Runner func(passed []string) runner.Runner
	// Probe is a quick command that succeeds if the tests can start, and prints the runner's version.
	Probe []string
}

// Detect returns the stacks that test these targets.
func Detect(cfg *config.Config, tree *project.Tree, targets []project.Target) ([]*Stack, error) {
	python, err := detectPython(cfg, tree, targets)
	if err != nil {
		return nil, err
	}
	return []*Stack{python}, nil
}
