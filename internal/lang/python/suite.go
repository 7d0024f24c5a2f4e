package python

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/lang"
	"mutbox/internal/lang/python/interpreter"
	"mutbox/internal/lang/python/runner"
	"mutbox/internal/lang/python/testcommand"
	"mutbox/internal/project"
	"mutbox/sandbox"
)

// SuiteOf is the project's own folder, from which pytest finds the tests of every package.
func (d *detector) SuiteOf(string) (string, error) { return ".", nil }

// Suite describes the tests that start in a folder.
func (d *detector) Suite(_ string, targets []project.Target) (*lang.Suite, error) {
	options := d.Options
	if len(options.Command)+len(options.TestsDirs)+len(options.PytestArgs) == 0 && len(targets) < d.TargetCount && !d.mentionsTests() {
		return nil, lang.NoTests("no file is named like a test")
	}
	setup, err := interpreter.Detect(options, d.Tree)
	if err != nil {
		return nil, err
	}
	setup.Runtime, setup.AdjustEnv = strings.TrimSpace("python "+setup.Version), pythonEnv(options.Root, setup)
	command := d.testCommand(setup)
	suite := d.NewSuite(&setup.Toolchain, command.Dir, d.CommandOr(command.Argv(setup.Interpreter)...))
	suite.VersionCommand, suite.ExtraArgs = []string{setup.Interpreter, "--version"}, options.PytestArgs
	suite.Runners = map[testcommand.Framework][]lang.NewRunner{
		testcommand.Pytest:   {runner.Pytest(setup.ImportRoots), runner.OtherCommand},
		testcommand.Unittest: {runner.Unittest(setup.ImportRoots)},
		testcommand.Several:  {runner.OtherCommand},
	}[command.Framework]
	suite.Extra, suite.Keep = setup.Extra, []string{"__pycache__"}
	return suite, nil
}

// testCommand finds how the tests start, and gives the setup the variables that they need. Of the user's own command, it
// only says the folder and whether it is one of unittest.
func (d *detector) testCommand(setup *interpreter.Setup) testcommand.Command {
	options := d.Options
	if len(options.Command) > 0 {
		if testcommand.RunsUnittest(d.Tree, options.Cwd, options.Command) {
			return testcommand.Command{Framework: testcommand.Unittest, Dir: options.Cwd}
		}
		return testcommand.Command{Dir: options.Cwd}
	}
	command := testcommand.Find(options, d.Tree, setup.MayHave)
	for _, pair := range command.Env {
		if folders, isImportPath := strings.CutPrefix(pair, "PYTHONPATH="); isImportPath {
			for folder := range strings.SplitSeq(folders, ":") {
				setup.AddImportRoot(path.Join(command.Dir, folder))
			}
		} else {
			setup.Defaults = append(setup.Defaults, pair)
		}
	}
	// No test reads the files that the command came from, so the cache would not see it change.
	line := command.Line("python")
	setup.Settings = append(setup.Settings, "test command="+command.Dir+": "+line)
	if command.Origin != "" && line != "python -m pytest" {
		setup.Notices = append(setup.Notices, fmt.Sprintf("the test command is taken from %s: %.300s", command.Origin, line))
	}
	return command
}

var testFile = regexp.MustCompile(`(?i)(^|/)[^/]*test[^/]*\.py$|(^|/)pytest\.ini$`)

// mentionsTests tells a Python package from the stray scripts of a project in another language.
func (d *detector) mentionsTests() bool {
	return slices.ContainsFunc(d.Tree.Files, testFile.MatchString) || strings.Contains(d.Tree.Text("pyproject.toml"), "pytest")
}

func pythonEnv(root string, setup *interpreter.Setup) func(lang.Box, lang.Env) lang.Env {
	return func(box lang.Box, env lang.Env) lang.Env {
		paths := box.Paths()
		env = env.Prepend("PYTHONPATH", paths.Root, setup.ImportRoots...).
			// Sets iterate alike in every process, so that two runs agree.
			WithDefault("PYTHONHASHSEED", "0")
		// A copy that stands elsewhere leaves the project's own folder open to writes.
		exposesProject := setup.InProject && paths.Root != root
		if !setup.HasBytecode || exposesProject {
			// Read-only dependencies would be compiled anew at every start, and the project's own must not change.
			env = env.WithDefault("PYTHONPYCACHEPREFIX", path.Join(paths.Cache, sandbox.BytecodeFolder))
		}
		return env
	}
}
