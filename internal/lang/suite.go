// Package stack ties a language's files to the toolchain and the runner that test them.
package stack

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/fault"
	"mutbox/internal/npm"
	"mutbox/internal/paths"
	"mutbox/internal/project"
	"mutbox/internal/runner"
	"mutbox/internal/toolchain"
	"mutbox/mutators"
	"mutbox/reports"
)

// A Stack is one test suite with the mutants that it answers for.
type Stack struct {
	// Name is the language with any folder, and Toolchain says in a few words what will run it.
	Name, Toolchain string
	// Language stands for TypeScript too if it is JavaScript.
	Language mutators.Language
	Targets  []project.Target
	// Mounts are the host's folders that the toolchain and the dependencies lie in.
	Mounts []string
	// Watched are the host's paths and Settings the variables that a verdict depends on.
	Watched, Settings []string
	// Dir is the folder that the tests start in.
	Dir string
	// RecordsCalls says that the runner can answer Trial.Functions.
	RecordsCalls bool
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
	Runner func(passed []string) runner.Runner
	// Probe is a quick command that succeeds if the tests can start, and prints the runner's version.
	Probe []string

	// env adds the toolchain's variables.
	env func(runner.Box, runner.Env) runner.Env
	// neighbours are the other stacks that the same command may start.
	neighbours []*Stack
}

// A kind is what one toolchain can test.
type kind struct {
	language mutators.Language
	// programs matches the commands that start nothing but its tests.
	programs *regexp.Regexp
	// suiteOf returns the folder whose suite tests a file.
	suiteOf func(d *detector, file string) (string, error)
	// detect returns a noTests error if the folder has no suite.
	detect func(d *detector, dir string, targets []project.Target) (*Stack, error)
}

var kinds = []kind{
	{mutators.Python, regexp.MustCompile(`^(python[\d.]*|pytest|py\.test)$`), func(*detector, string) (string, error) { return ".", nil }, detectPython},
	{mutators.JavaScript, regexp.MustCompile(`^(node|npm|npx|pnpm|yarn|jest|vitest|mocha|jasmine|karma)$`), nodeSuiteOf, detectNode},
	{mutators.Go, regexp.MustCompile(`^go$`), goSuiteOf, detectGo},
	{mutators.Ruby, regexp.MustCompile(`^(ruby|bundle|rspec|rails)$`), rubySuiteOf, detectRuby},
	{mutators.Rust, regexp.MustCompile(`^cargo$`), rustSuiteOf, detectRust},
}

type detector struct {
	// The context lives no longer than one call of Detect.
	ctx      context.Context
	options  *project.Options
	tree     *project.Tree
	packages *npm.Project
	// targets counts the files of all languages.
	targets int
}

// noTests says why some code has no suite.
type noTests string

func (n noTests) Error() string { return string(n) }

// Detect returns the stacks that test these targets. If other code has a suite, code that has none is added to tree.Unjudged.
func Detect(ctx context.Context, options *project.Options, tree *project.Tree, targets []project.Target) (stacks []*Stack, notices []string, err error) {
	d := &detector{ctx, options, tree, npm.NewProject(tree), len(targets)}
	d.packages.Uninstalled = !options.Borrows()
	var untested []string
	for _, k := range kinds {
		suites, err := d.suites(k, targets)
		if err != nil {
			return nil, nil, err
		}
		for _, dir := range slices.Sorted(maps.Keys(suites)) {
			found, err := d.detect(k, dir, suites[dir], targets)
			if why, ok := err.(noTests); ok { //nolint:errorlint // it is never wrapped
				untested = append(untested, fmt.Sprintf("%s and the %s code beside it: %s", suites[dir][0].Source.Path, k.language, why))
				d.recordUntested(suites[dir], why)
				continue
			} else if err != nil {
				return nil, nil, err
			}
			found.Name, found.Targets = strings.TrimSuffix(string(k.language)+" in "+dir, " in ."), suites[dir]
			found.Language, found.Dir = k.language, d.narrowed(dir)
			stacks = append(stacks, found)
		}
	}
	if len(stacks) == 0 && len(untested) > 0 {
		return nil, nil, fault.Refuse("found no tests for %s", untested[0]).WithHint("give the test command after --")
	}
	for _, why := range untested {
		notices = append(notices, "not mutated, for want of tests, are "+why)
	}
	if len(options.Command) > 0 {
		shareToolchains(stacks)
	}
	return stacks, notices, nil
}

// recordUntested notes the files that would have had a mutant to judge, so that no gate passes over them.
func (d *detector) recordUntested(targets []project.Target, why noTests) {
	for _, target := range targets {
		if slices.ContainsFunc(target.Mutants, func(m mutators.Mutant) bool { return m.Ignored == "" }) {
			d.tree.Unjudged = append(d.tree.Unjudged, reports.Unjudged{File: target.Source.Path, Reason: "it has no test suite (" + string(why) + ")"})
		}
	}
}

func (k kind) runs(target project.Target) bool {
	language := target.Source.Language
	return language == k.language || language == mutators.TypeScript && k.language == mutators.JavaScript
}

// suites groups a kind's targets by the folder that their tests start in.
func (d *detector) suites(k kind, targets []project.Target) (map[string][]project.Target, error) {
	suites := map[string][]project.Target{}
	for _, target := range targets {
		if !k.runs(target) {
			continue
		}
		dir := cmp.Or(d.options.Cwd, ".")
		if len(d.options.Command) == 0 {
			var err error
			if dir, err = k.suiteOf(d, target.Source.Path); err != nil {
				return nil, err
			}
		}
		suites[dir] = append(suites[dir], target)
	}
	return suites, nil
}

func (d *detector) detect(k kind, dir string, own, all []project.Target) (*Stack, error) {
	if len(d.options.Command) > 0 {
		program := path.Base(d.options.Command[0])
		for _, other := range kinds {
			if other.language != k.language && other.programs.MatchString(program) && slices.ContainsFunc(all, other.runs) {
				return nil, noTests("the test command is for " + string(other.language) + ", and --lang would choose otherwise")
			}
		}
	}
	return k.detect(d, dir, own)
}

// shareToolchains serves a command such as make test, which may start the tests of every language.
func shareToolchains(stacks []*Stack) {
	var mounts, files, watched []string
	for _, s := range stacks {
		mounts, files, watched = append(mounts, s.Mounts...), append(files, s.Files...), append(watched, s.Watched...)
	}
	for i, s := range stacks {
		s.Mounts, s.Files, s.Watched, s.neighbours = mounts, files, watched, slices.Concat(stacks[:i], stacks[i+1:])
	}
}

func newStack(t *toolchain.Toolchain, probe ...string) *Stack {
	return &Stack{Toolchain: t.Name, Mounts: t.Mounts, Watched: t.Watched, Settings: t.Settings, Files: t.Files, Notices: t.Notices, Probe: probe, env: t.Env}
}

// environment returns the variables of the stack's programs.
func (s *Stack) environment(passed []string) func(runner.Box) runner.Env {
	return func(box runner.Box) runner.Env {
		env := runner.NewEnv(box, passed)
		for _, other := range s.neighbours {
			env = other.env(box, env)
		}
		return s.env(box, env)
	}
}

// build returns the user's build step, or else the stack's own.
func (d *detector) build(usual []string) []string {
	if d.options.Build == "" {
		return usual
	}
	return []string{"sh", "-c", d.options.Build}
}

// narrowed returns --cwd if that lies in a suite's folder, and otherwise the folder.
func (d *detector) narrowed(dir string) string {
	if d.options.Cwd != "" && paths.Within(d.options.Cwd, cmp.Or(dir, ".")) {
		return d.options.Cwd
	}
	return cmp.Or(dir, ".")
}

// text returns a file of the project, or "".
func (d *detector) text(dir, name string) string {
	text, _ := project.ReadText(d.tree.Root, path.Join(dir, name)) // its own tools will say what is wrong with it
	return text
}
