package gotest

import (
	"path"
	"slices"
	"strings"

	"mutbox/internal/lang"
	"mutbox/internal/project"
)

// focusedOn returns a runner for only the tests in some files. Its one build has just those packages and these mutants,
// which it takes to compile.
func (r *Runner) focusedOn(files []string, targets []project.Target) lang.Runner {
	var tests []string
	folders := map[string]bool{}
	for _, name := range files {
		// A test that starts the go tool cannot see the switch.
		if slices.Contains(r.testFiles[path.Dir(name)], name) && !r.Switches.Builders[path.Dir(name)] {
			tests, folders[path.Dir(name)] = append(tests, declaredTests(r.tree.Text(name))...), true
		}
	}
	// A second -run would replace the user's.
	if len(tests) == 0 || slices.ContainsFunc(r.Call.TestFlags, func(flag string) bool { return strings.HasPrefix(flag, "-run") }) {
		return nil
	}
	focused := &Runner{PlainRunner: r.PlainRunner, Call: r.Call, Inner: r.Inner, tree: r.tree, focus: folders}
	focused.Call.TestFlags = append(slices.Clip(r.Call.TestFlags), "-run=^("+strings.Join(tests, "|")+")$")
	focused.addSwitches(targets)
	focused.Switches.SkipChecks()
	return focused
}
