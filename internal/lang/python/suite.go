package stack

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mutbox/internal/project"
	"mutbox/internal/python"
	"mutbox/internal/runner"
	"mutbox/internal/runner/command"
	"mutbox/internal/runner/pytest"
	"mutbox/pyshim"
	"mutbox/sandbox"
)

func detectPython(d *detector, _ string, targets []project.Target) (*Stack, error) {
	options := d.options
	if len(options.Command)+len(options.TestsDirs)+len(options.PytestArgs) == 0 && len(targets) < d.targets && !d.mentionsPythonTests() {
		return nil, noTests("no file is named like a test")
	}
	setup, err := python.Detect(options, d.tree)
	if err != nil {
		return nil, err
	}
	stack := &Stack{
		Toolchain: strings.TrimSpace("python " + setup.Version), env: pythonEnv(options.Root, setup),
		Mounts: setup.Toolchain, Watched: setup.Watched, Extra: setup.Extra, Keep: []string{"__pycache__"}, Notices: setup.Notices,
		Probe: []string{setup.Interpreter, "--version"},
	}
	argv, args, isPytest := []string{setup.Interpreter, "-m", "pytest"}, fromCwd(options, options.TestsDirs), true
	if len(options.Command) > 0 {
		argv, args, isPytest = pytest.Recognise(options.Command)
	}
	if !isPytest {
		stack.Runner = func(passed []string) runner.Runner {
			env := stack.environment(passed)
			return &command.Runner{Test: pytest.OtherCommand(options.Command, env), Build: d.build(nil), Dir: options.Cwd, Env: env}
		}
		stack.Overlay, err = pyshim.Overlay(nil)
		return stack, err
	}

	files := make([]pyshim.File, len(targets))
	for i, target := range targets {
		files[i] = pyshim.File(target)
	}
	if stack.Overlay, err = pyshim.Overlay(files); err != nil {
		return nil, err
	}
	stack.Probe, stack.RecordsCalls = slices.Concat(argv, []string{"--version"}), options.Build == ""
	stack.Runner = func(passed []string) runner.Runner {
		return &pytest.Runner{
			Argv: argv, Args: slices.Concat(options.PytestArgs, args), Env: stack.environment(passed), Build: d.build(nil), Dir: options.Cwd,
			Files: files, ImportRoots: setup.ImportRoots,
		}
	}
	return stack, nil
}

var pythonTestFile = regexp.MustCompile(`(?i)(^|/)[^/]*test[^/]*\.py$|(^|/)pytest\.ini$`)

// mentionsPythonTests tells a Python package from the stray scripts of a project in another language.
func (d *detector) mentionsPythonTests() bool {
	return slices.ContainsFunc(d.tree.Files, pythonTestFile.MatchString) || strings.Contains(d.text(".", "pyproject.toml"), "pytest")
}

func fromCwd(options *project.Options, names []string) (relative []string) {
	for _, name := range names {
		name, _ = filepath.Rel(path.Join(".", options.Cwd), name) // both are relative to the root
		relative = append(relative, name)
	}
	return relative
}

func pythonEnv(root string, setup *python.Setup) func(runner.Box, runner.Env) runner.Env {
	return func(box runner.Box, env runner.Env) runner.Env {
		paths := box.Paths()
		env = env.WithDefaults(setup.Env).
			Prepend("PATH", paths.Root, setup.BinDirs...).
			Prepend("PYTHONPATH", paths.Root, setup.ImportRoots...).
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
