package pytest

import (
	"mutbox/internal/runner"
	"mutbox/internal/runner/command"
	"mutbox/pyshim"
)

// OtherCommand starts a command that is not plainly pytest. Its exit status decides, but no coverage floor or lint sets that.
func OtherCommand(argv []string, env func(runner.Box) runner.Env) func(runner.Box, command.Wish) command.Launch {
	return func(box runner.Box, _ command.Wish) command.Launch {
		paths := box.Paths()
		launch := pyshim.CommandLaunch(paths.Root, paths.Tools)
		importPath := env(box).Prepend("PYTHONPATH", paths.Root, launch.ImportPath...).Get("PYTHONPATH")
		return command.Launch{Argv: argv, Env: append(launch.Env, "PYTHONPATH="+importPath)}
	}
}
