package lang

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"mutbox/internal/fault"
	"mutbox/internal/paths"
	"mutbox/internal/project"
)

// A Project is what a Detector looks at.
type Project struct {
	// Context lives no longer than one call of Detect.
	Context context.Context
	Options *project.Options
	Tree    *project.Tree
	// TargetCount is the number of files to mutate, in all languages.
	TargetCount int
}

// NoTests says why some code has no suite.
type NoTests string

func (n NoTests) Error() string { return string(n) }

// A SuiteError says why one suite cannot run.
type SuiteError struct {
	Name    string
	Targets []project.Target
	Err     error
}

func (e *SuiteError) Error() string { return e.Name + ": " + e.Err.Error() }

func (e *SuiteError) Unwrap() error { return e.Err }

// Detect returns the suites that test these targets. If other code has a suite, code that has none is added to tree.Unjudged.
// If only some suites are refused, it returns the others, with a fault.Several that has a SuiteError for each of those.
func Detect(ctx context.Context, languages []Language, options *project.Options, tree *project.Tree, targets []project.Target) (suites []*Suite, notices []string, err error) {
	p := &Project{ctx, options, tree, len(targets)}
	var untested []string
	var refused fault.Several
	for _, language := range languages {
		info, detector := language.Info(), language.Detector(p)
		byFolder, err := p.bySuiteFolder(info, detector, targets)
		if err != nil {
			return nil, nil, err
		}
		for _, dir := range slices.Sorted(maps.Keys(byFolder)) {
			var suite *Suite
			name := strings.TrimSuffix(string(info.Name())+" in "+dir, " in .")
			if err = p.commandOfAnother(info, languages, targets); err == nil {
				suite, err = detector.Suite(dir, byFolder[dir])
			}
			if why, isUntested := errors.AsType[NoTests](err); isUntested {
				untested = append(untested, fmt.Sprintf("%s and the %s code beside it: %s", byFolder[dir][0].Source.Path, info.Name(), why))
				tree.LeaveUnjudged(byFolder[dir], "it has no test suite ("+string(why)+")")
				continue
			} else if fault.IsRefusal(err) {
				refused = append(refused, &SuiteError{name, byFolder[dir], err})
				continue
			} else if err != nil {
				return nil, nil, err
			}
			suite.Name, suite.Targets = name, byFolder[dir]
			suite.Language, suite.Dir = language, p.Narrowed(dir)
			suite.borrowSearchPaths(info.SearchPaths)
			suite.Runner, suites = suite.chooseRunner(), append(suites, suite)
		}
	}
	if len(suites) == 0 && len(refused) == 1 {
		return nil, nil, errors.Unwrap(refused[0])
	} else if len(suites)+len(refused) == 0 && len(untested) > 0 {
		return nil, nil, fault.Refuse("found no tests for %s", untested[0]).WithHint("give the test command after --")
	}
	for _, why := range untested {
		notices = append(notices, "not mutated, for want of tests, are "+why)
	}
	if len(options.Command) > 0 {
		shareToolchains(suites)
	}
	if len(refused) > 0 {
		return suites, notices, refused
	}
	return suites, notices, nil
}

// bySuiteFolder groups one language's targets by the folder that their tests start in.
func (p *Project) bySuiteFolder(info Info, detector Detector, targets []project.Target) (_ map[string][]project.Target, err error) {
	byFolder := map[string][]project.Target{}
	for _, target := range targets {
		if !info.Runs(target.Source.Language) {
			continue
		}
		dir := cmp.Or(p.Options.Cwd, ".")
		if len(p.Options.Command) == 0 {
			if dir, err = detector.SuiteOf(target.Source.Path); err != nil {
				return nil, err
			}
		}
		byFolder[dir] = append(byFolder[dir], target)
	}
	return byFolder, nil
}

// commandOfAnother returns NoTests if the user's command plainly runs the tests of another language in scope.
func (p *Project) commandOfAnother(own Info, languages []Language, targets []project.Target) error {
	for _, language := range languages {
		other := language.Info()
		if len(p.Options.Command) > 0 && other.Name() != own.Name() && other.Programs.MatchString(path.Base(p.Options.Command[0])) &&
			slices.ContainsFunc(targets, func(target project.Target) bool { return other.Runs(target.Source.Language) }) {
			return NoTests("the test command is for " + string(other.Name()) + ", and --lang would choose otherwise")
		}
	}
	return nil
}

// shareToolchains gives each suite the others' toolchains too, because a command such as make test may start the tests of every language.
func shareToolchains(suites []*Suite) {
	var mounts, files, watched []string
	for _, s := range suites {
		mounts, files, watched = append(mounts, s.Mounts...), append(files, s.Files...), append(watched, s.Watched...)
	}
	for i, s := range suites {
		s.Mounts, s.Files, s.Watched, s.siblings = mounts, files, watched, slices.Concat(suites[:i], suites[i+1:])
	}
}

// HasNeighbours reports whether anything comes along from outside the project.
func (p *Project) HasNeighbours() bool { return p.Tree.Around != nil && len(p.Tree.Around.Files()) > 0 }

// CommandOr returns the user's test command, or else the usual one.
func (p *Project) CommandOr(usual ...string) []string {
	if len(p.Options.Command) > 0 {
		return p.Options.Command
	}
	return usual
}

// Narrowed returns --cwd if that lies in a suite's folder, and otherwise the folder.
func (p *Project) Narrowed(dir string) string {
	if dir = cmp.Or(dir, "."); p.Options.Cwd != "" && paths.Within(p.Options.Cwd, dir) {
		return p.Options.Cwd
	}
	return dir
}
