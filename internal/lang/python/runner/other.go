package runner

import (
	"context"
	"regexp"
	"strings"

	"mutbox/internal/lang"
	"mutbox/internal/model"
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
	return commandRunner{s.Plain}
}

// A commandRunner gives no verdict if only a coverage floor failed the command. That can happen under a script or a
// makefile which replaces PYTHONPATH, and so starts Python without the shim that lifts the floor.
type commandRunner struct{ *lang.PlainRunner }

var (
	missedFloor = regexp.MustCompile(`Coverage failure: total of |FAIL Required test coverage of `)
	failedTests = regexp.MustCompile(`(?m)^(FAILED|ERROR) |\d+ (failed|errors?)\b`)
)

func (r commandRunner) Run(ctx context.Context, box lang.Box, plan model.Plan) (model.Outcome, error) {
	outcome, err := r.PlainRunner.Run(ctx, box, plan)
	if outcome.Kind == model.Failed && outcome.Finished && missedFloor.Match(outcome.Output) && !failedTests.Match(outcome.Output) {
		outcome.Kind = model.Inconclusive
		outcome.Reason = "a coverage floor failed the test command; remove it, or keep PYTHONPATH, as in PYTHONPATH=src:$PYTHONPATH"
	}
	return outcome, err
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
