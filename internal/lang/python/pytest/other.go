package pytest

import (
	"regexp"
	"strings"

	"mutbox/internal/lang"
	"mutbox/pyshim"
)

// OtherCommand serves any command. Its exit status decides, but no coverage floor or lint sets that.
func OtherCommand(s *lang.Suite) lang.Runner {
	s.Overlay = pyshim.Overlay(nil)
	s.Plain.Test = func(box lang.Box, _ lang.RunOptions) lang.Launch {
		paths := box.Paths()
		launch := pyshim.CommandLaunch(paths.Root, paths.Tools)
		importPath := s.Plain.Env(box).Prepend("PYTHONPATH", paths.Root, launch.ImportPath...).Get("PYTHONPATH")
		return lang.Launch{Argv: keepingImportPath(s.Command, launch.ImportPath), Env: append(launch.Env, "PYTHONPATH="+importPath)}
	}
	return s.Plain
}

var (
	ownImportPath = regexp.MustCompile(`(^|[\s;&(])PYTHONPATH=([^\s;])`)
	needsNoQuotes = regexp.MustCompile(`^[\w/.:-]+$`)
)

// keepingImportPath puts folders at the front of each PYTHONPATH that a command sets, as in `env PYTHONPATH=src pytest`.
func keepingImportPath(argv, folders []string) []string {
	front := strings.Join(folders, ":")
	if !needsNoQuotes.MatchString(front) {
		return argv
	}
	kept := make([]string, len(argv))
	for i, word := range argv {
		kept[i] = ownImportPath.ReplaceAllString(word, "${1}PYTHONPATH="+front+":${2}")
	}
	return kept
}
