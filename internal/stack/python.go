package stack

import (
	"path"
	"slices"
	"strings"

	"mutbox/internal/config"
	"mutbox/internal/project"
	"mutbox/internal/python"
	"mutbox/internal/runner"
	"mutbox/internal/runner/command"
	"mutbox/internal/runner/pytest"
	"mutbox/pyshim"
)

func detectPython(cfg *config.Config, tree *project.Tree, targets []project.Target) (*Stack, error) {
	setup, err := python.Detect(cfg, tree)
	if err != nil {
		return nil, err
	}
	stack := &Stack{
		Name: "python", Toolchain: strings.TrimSpace("python " + setup.Version), Targets: targets,
		Mounts: setup.Toolchain, Extra: setup.Extra, Keep: []string{"__pycache__"}, Notices: setup.Notices,
		Probe: []string{setup.Interpreter, "--version"},
	}
	argv, args, isPytest := []string{setup.Interpreter, "-m", "pytest"}, cfg.TestsDirs, true
	if len(cfg.Command) > 0 {
		argv, args, isPytest = pytest.Recognise(cfg.Command)
	}
	if !isPytest {
		stack.Runner = func(passed []string) runner.Runner {
			return &command.Runner{Argv: cfg.Command, Env: pythonEnv(cfg.Root, setup, passed)}
		}
		return stack, nil
	}

	files := make([]pyshim.File, len(targets))
	for i, target := range targets {
		files[i] = pyshim.File(target)
	}
	if stack.Overlay, err = pyshim.Overlay(files); err != nil {
		return nil, err
	}
	stack.Probe = slices.Concat(argv, []string{"--version"})
	stack.Runner = func(passed []string) runner.Runner {
		return &pytest.Runner{
			Argv: argv, Args: slices.Concat(cfg.PytestArgs, args), Env: pythonEnv(cfg.Root, setup, passed),
			Files: files, ImportRoots: setup.ImportRoots,
		}
	}
	return stack, nil
}

func pythonEnv(root string, setup *python.Setup, passed []string) func(runner.Box) runner.Env {
	return func(box runner.Box) runner.Env {
		paths := box.Paths()
		env := runner.NewEnv(box, slices.Concat(setup.Env, passed)).
			Prepend("PATH", paths.Root, setup.BinDirs...).
			Prepend("PYTHONPATH", paths.Root, setup.ImportRoots...).
			// Sets iterate alike in every process, so that two runs agree.
			WithDefault("PYTHONHASHSEED", "0")
		// A copy that stands elsewhere leaves the project's own folder open to writes.
		exposesProject := setup.InProject && paths.Root != root
		if !setup.HasBytecode || exposesProject {
			// Read-only dependencies would be compiled anew at every start, and the project's own must not change.
			env = env.WithDefault("PYTHONPYCACHEPREFIX", path.Join(paths.Cache, "bytecode"))
		}
		return env
	}
}
