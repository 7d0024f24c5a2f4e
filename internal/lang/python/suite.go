package python

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/lang"
	"mutbox/internal/lang/python/interpreter"
	"mutbox/internal/lang/python/runner"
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
	suite := d.NewSuite(&setup.Toolchain, options.Cwd, d.CommandOr(append([]string{setup.Interpreter, "-m", "pytest"}, fromCwd(options, options.TestsDirs)...)...))
	suite.VersionCommand, suite.ExtraArgs = []string{setup.Interpreter, "--version"}, options.PytestArgs
	suite.Runners = []lang.NewRunner{runner.Pytest(setup.ImportRoots), runner.OtherCommand}
	suite.Extra, suite.Keep = setup.Extra, []string{"__pycache__"}
	return suite, nil
}

var testFile = regexp.MustCompile(`(?i)(^|/)[^/]*test[^/]*\.py$|(^|/)pytest\.ini$`)

// mentionsTests tells a Python package from the stray scripts of a project in another language.
func (d *detector) mentionsTests() bool {
	return slices.ContainsFunc(d.Tree.Files, testFile.MatchString) || strings.Contains(d.Tree.Text("pyproject.toml"), "pytest")
}

// fromCwd makes paths of the project relative to the folder that the tests start in.
func fromCwd(options *project.Options, names []string) (relative []string) {
	for _, name := range names {
		name, _ = filepath.Rel(path.Join(".", options.Cwd), name) // both are relative to the root
		relative = append(relative, name)
	}
	return relative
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
