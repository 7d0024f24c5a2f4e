package testcommand

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"mutbox/internal/project"
)

// commandOf finds the test command among the lines of a task. Its other steps, such as linters, are left out.
func (f *finder) commandOf(t task) (Command, bool) {
	var found []Command
	for _, line := range t.lines {
		dir, env := f.inside(f.dir, t.dir), slices.Clone(t.env)
		for _, words := range simpleCommands(line) {
			switch {
			case words[0] == "cd" && len(words) == 2:
				dir = f.inside(dir, words[1])
			case words[0] == "export":
				env = append(env, words[1:]...)
			case dir != "":
				command, isTest := f.testCommand(words, env, dir)
				if isTest && !slices.ContainsFunc(found, func(c Command) bool { return c.Dir == dir && c.Line("") == command.Line("") }) {
					found = append(found, command)
				}
			}
		}
	}
	switch {
	case len(found) == 0:
		return Command{}, false
	case len(found) == 1:
		found[0].Origin = t.file
		return found[0], true
	case slices.ContainsFunc(found, func(c Command) bool { return c.Framework == Pytest }):
		// By itself, pytest finds the tests of them all.
		return Command{Args: []string{"-m", "pytest"}, Dir: f.dir}, true
	}
	return Command{Framework: Several, Dir: f.dir, Origin: t.file, parts: found}, true
}

// inside returns the folder that a name leads to from dir, or "" if that is unknown or outside the project.
func (f *finder) inside(dir, name string) string {
	if rest, isFromRoot := strings.CutPrefix(name, rootMark); isFromRoot {
		dir, name = f.dir, "."+rest
	}
	if joined := path.Join(dir, name); dir != "" && !path.IsAbs(name) && !strings.Contains(name, "$") && filepath.IsLocal(joined) {
		return joined
	}
	return ""
}

var (
	// endsArguments matches a comment, a pipe, an alternative or a redirection.
	endsArguments = regexp.MustCompile(`^(#|\||\d?>|&>|<)`)
	assignment    = regexp.MustCompile(`^[A-Za-z_]\w*=`)
	// idleVariable matches those that only steer reports, or that mutbox sets itself.
	idleVariable = regexp.MustCompile(`^(PYTHON|PYTEST_|COVERAGE_|COV_|MUTBOX_|PIP_|UV_|(PATH|HOME|TMPDIR)=)`)
)

// simpleCommands splits a line at && and semicolons.
func simpleCommands(line string) (commands [][]string) {
	words, _ := shellquote.Split(line) // a line that cannot be split names no command
	for start, i := 0, 0; i < len(words); i++ {
		word, ends := strings.CutSuffix(words[i], ";")
		if words[i] = word; !ends && word != "&&" && i < len(words)-1 {
			continue
		}
		command := words[start : i+1]
		if at := slices.IndexFunc(command, endsArguments.MatchString); at >= 0 {
			command = command[:at]
		}
		if command = slices.DeleteFunc(slices.Clone(command), project.Names{"", "&&", "$@", `$\*`}.Match); len(command) > 0 {
			commands = append(commands, command)
		}
		start = i + 1
	}
	return commands
}

// testCommand reads one simple command, and reports whether it runs tests in a way that can be followed.
func (f *finder) testCommand(words, env []string, dir string) (Command, bool) {
	for len(words) > 0 && (assignment.MatchString(words[0]) || words[0] == "env") {
		env, words = append(slices.Clip(env), words[0]), words[1:]
	}
	root := relativeTo(dir, []string{f.dir})[0]
	command := Command{Dir: dir, Env: f.variables(env, dir)}
	for _, word := range pythonArgs(words) {
		command.Args = append(command.Args, strings.ReplaceAll(word, rootMark, root))
	}
	options, target := splitOptions(command.Args)
	if len(target) >= 2 && target[0] == "-m" && target[1] == "pytest" {
		command.Args = append([]string{"-m", "pytest"}, f.pytestSelection(target[2:], dir)...)
		return command, true
	}
	// A script that a task runs beside its tests may well import Django.
	isNamedSo := slices.ContainsFunc(target[:min(len(target), 3)], func(word string) bool { return strings.Contains(path.Base(word), "test") })
	command.Framework, command.Args = Unittest, slices.Concat(options, f.expandGlobs(f.withoutMissingRunner(target, dir), dir))
	return command, isNamedSo && runsUnittest(f.Tree, dir, target) && !strings.ContainsAny(strings.Join(command.Args, ""), "$`")
}

// variables keeps the pairs whose values are known, and that matter to the tests.
func (f *finder) variables(env []string, dir string) (kept []string) {
	for _, pair := range env {
		if folders, isImportPath := strings.CutPrefix(pair, "PYTHONPATH="); isImportPath {
			var known []string
			for folder := range strings.SplitSeq(folders, ":") {
				if inside := f.inside(dir, folder); folder != "" && inside != "" {
					known = append(known, inside)
				}
			}
			if len(known) > 0 {
				kept = append(kept, "PYTHONPATH="+strings.Join(relativeTo(dir, known), ":"))
			}
		} else if assignment.MatchString(pair) && !idleVariable.MatchString(pair) && !strings.ContainsAny(pair, "$`\x00") {
			name, _, _ := strings.Cut(pair, "=")
			kept = append(slices.DeleteFunc(kept, func(earlier string) bool { return strings.HasPrefix(earlier, name+"=") }), pair)
		}
	}
	return kept
}

// withoutMissingRunner drops a Django runner that only tox installs, which is mostly one that writes a report for CI.
func (f *finder) withoutMissingRunner(args []string, dir string) []string {
	for i, arg := range args {
		runner, isJoined := strings.CutPrefix(arg, "--testrunner=")
		end := i + 1
		if arg == "--testrunner" && end < len(args) {
			runner, end = args[end], end+1
		} else if !isJoined {
			continue
		}
		if top, _, _ := strings.Cut(runner, "."); !f.installed(top) && !f.hasModule(dir, top) && !f.hasModule("src", top) {
			return slices.Concat(args[:i], args[end:])
		}
	}
	return args
}

// expandGlobs does the shell's work on the names of test files.
func (f *finder) expandGlobs(args []string, dir string) (expanded []string) {
	for i, arg := range args {
		var matches []string
		if strings.Contains(arg, "*") && i > 0 && !slices.Contains(args, "discover") && args[i-1] != "-k" && args[i-1] != "-p" && args[i-1] != "--pattern" {
			pattern := project.Names{path.Join(dir, arg)}
			matches = slices.DeleteFunc(slices.Clone(f.SourceFiles), func(name string) bool { return !pattern.Match(name) })
		}
		if len(matches) == 0 {
			expanded = append(expanded, arg)
		}
		expanded = append(expanded, relativeTo(dir, matches)...)
	}
	return expanded
}
