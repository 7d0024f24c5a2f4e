package runner

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"mutbox/internal/fault"
	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/internal/paths"
	"mutbox/internal/project"
	"mutbox/pyshim"
)

// slowSuite is about twice the time in which pytest starts.
const slowSuite = 1500 * time.Millisecond

// Pytest serves a suite whose command is plainly pytest. importRoots are the folders from which the project's code is imported.
func Pytest(importRoots []string) lang.NewRunner {
	return func(s *lang.Suite) lang.Runner {
		argv, args, known := recognise(s.Command)
		if len(s.Project.Options.Command) == 0 {
			// The usual command is INTERPRETER -m pytest, whatever the interpreter is called.
			argv, args = s.Command[:3], s.Command[3:]
		} else if !known {
			return nil
		}
		runner := newRunner(s, pyshim.Pytest, importRoots, s.Plain.Dir)
		runner.Argv, runner.Args = argv, slices.Concat(s.Project.Options.PytestArgs, args)
		s.VersionCommand = slices.Concat(argv, []string{"--version"})
		// pytest would collect a path among the user's arguments as well.
		if !slices.ContainsFunc(runner.Args, func(arg string) bool { return paths.Exists(path.Join(s.Project.Tree.Root, runner.Dir, arg)) }) {
			s.Focus, s.FocusFrom = runner.focusedOn, slowSuite
		}
		return runner
	}
}

// focusedOn returns a runner that has pytest collect only those of the files that lie in its folder.
func (r *Runner) focusedOn(files []string, _ []project.Target) lang.Runner {
	args := slices.Clone(r.Args)
	for _, name := range files {
		if inside, ok := paths.Inside(path.Join("/", r.Dir), "/"+name); ok && path.Ext(name) == ".py" {
			args = append(args, "./"+inside)
		}
	}
	if len(args) == len(r.Args) {
		return nil
	}
	return &Runner{PlainRunner: r.PlainRunner, Adapter: r.Adapter, Argv: r.Argv, Args: args, Files: r.Files, ImportRoots: r.ImportRoots}
}

// recognise splits a command that is plainly pytest into what starts it and its arguments.
func recognise(command []string) (argv, args []string, ok bool) {
	name := path.Base(command[0])
	switch {
	case name == "pytest" || name == "py.test":
		return command[:1], command[1:], true
	case strings.HasPrefix(name, "python") && len(command) >= 3 && command[1] == "-m" && command[2] == "pytest":
		return command[:3], command[3:], true
	}
	return nil, nil, false
}

// usageError matches the line in which pytest says why it refuses its arguments or its configuration.
var usageError = regexp.MustCompile(`(?m)^ERROR: (?:usage: .*\n(?:\s.*\n)*.*?: error: )?(.{1,300})`)

// Diagnose names the usual reasons for which pytest does not get to its tests.
func (r *Runner) Diagnose(baseline model.Outcome) error {
	usage := usageError.FindSubmatch(baseline.Output)
	switch {
	case bytes.Contains(baseline.Output, []byte("No module named pytest")):
		return fault.Refuse("pytest is not installed for %s", r.Argv[0]).
			WithHint("install it there, choose another interpreter with --python, or give your own command after --")
	case bytes.Contains(baseline.Output, []byte("has no attribute 'PytestPluginManager'")):
		return fault.Refuse("pytest is older than version 7").WithHint("upgrade it")
	case usage != nil && len(baseline.Results) == 0 && baseline.Kind == model.Failed && !bytes.Contains(baseline.Output, []byte("ERROR collecting")):
		return fault.Refuse("pytest refuses to start: %s", usage[1]).
			WithHint("check --pytest-args and the project's pytest settings; the output is in .mutbox/%s", lang.BaselineLog)
	case baseline.LoadFailed:
		refusal := fault.Refuse("pytest cannot collect the tests: %s", baseline.Message)
		if strings.Contains(baseline.Message, "ImportError") || strings.Contains(baseline.Message, "ModuleNotFoundError") {
			return lang.Uninstalled{Refusal: refusal.WithHint(
				"install the project's test dependencies for %s, or choose another interpreter with --python; the output is in .mutbox/%s", r.Argv[0], lang.BaselineLog)}
		}
		return refusal.WithHint("mend it, or leave the file out with --pytest-args; the output is in .mutbox/%s", lang.BaselineLog)
	case baseline.Finished && len(baseline.Tests) == 0 && baseline.Runner != "":
		return fault.Refuse("pytest found no tests").
			WithHint("name their folder with --tests-dir, or give your own command, as in: mutbox run -- python -m unittest")
	}
	return lang.FailsUnmutated(baseline)
}
