// Package runner runs a suite of pytest or unittest through pyshim, and reads its report. other.go runs any other Python command,
// and units.go splits a file into functions for the cache.
package runner

import (
	"context"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"mutbox/internal/lang"
	"mutbox/internal/lang/shim"
	"mutbox/internal/model"
	"mutbox/internal/project"
	"mutbox/pyshim"
	"mutbox/sandbox"
)

// A Runner runs one project's suite.
type Runner struct {
	*lang.PlainRunner
	Adapter pyshim.Adapter
	// Argv starts the framework, as in "python -m pytest". The shim's own arguments go between it and Args.
	Argv, Args []string
	// Files are those of the overlay, in its order. ImportRoots are the folders from which they are imported.
	Files       []project.Target
	ImportRoots []string

	// filesDir is the folder from which the adapter names the files of tests.
	filesDir string
	surveyed atomic.Pointer[codeMap]
}

var roles = map[model.Mode]pyshim.Role{model.Warm: pyshim.Warm, model.Fresh: pyshim.Fresh, model.Plain: pyshim.Plain}

// newRunner adds the shim to a suite.
func newRunner(s *lang.Suite, adapter pyshim.Adapter, importRoots []string, filesDir string) *Runner {
	s.Overlay, s.BuildCache = pyshim.Overlay(s.Targets), pyshim.BuildCache
	if s.Plain.Build == nil {
		s.Units = unitsFrom(filesDir, outermostNames(s.Project.Tree.Code, append([]string{filesDir}, importRoots...)))
		s.Units.Regions = func() []model.Region { return regionsOf(s.Targets) }
	}
	return &Runner{PlainRunner: s.Plain, Adapter: adapter, Files: s.Targets, ImportRoots: importRoots, filesDir: filesDir}
}

// Abilities has them all, unless the user's build step makes something of the sources that no switch can reach.
func (r *Runner) Abilities() model.Abilities {
	if r.Build != nil {
		return model.Abilities{}
	}
	return model.Abilities{Modes: []model.Mode{model.Warm, model.Fresh}, Steps: true, Groups: true, Renews: true}
}

// Run hands the plan to a warm server, or starts the tests from cold.
func (r *Runner) Run(ctx context.Context, box lang.Box, plan model.Plan) (model.Outcome, error) {
	request, err := json.Marshal(r.request(plan))
	if err != nil {
		return model.Outcome{}, err
	}
	job := sandbox.Job{
		Program: r.program(box, plan), Files: plan.Files, Budget: plan.Budgets.Whole, Startup: plan.Budgets.Whole,
		Build: r.Step(box, r.Build), BuildBudget: plan.Budgets.Build, KeepOutput: plan.Describe || plan.Tracebacks,
	}
	if plan.Mode == model.Plain {
		job.Input = request
	} else {
		job.Request = request
	}
	result, err := box.Run(ctx, job)
	if err != nil {
		return model.Outcome{}, err
	}
	outcome, report := shim.Outcome(plan, result)
	var survey pyshim.Survey
	if report != nil && json.Unmarshal(report.Survey, &survey) == nil {
		code := newCodeMap(r, report, &survey)
		r.surveyed.Store(code)
		outcome.Map = code
	}
	return outcome, nil
}

func (r *Runner) program(box lang.Box, plan model.Plan) sandbox.Program {
	var shortcuts pyshim.Shortcuts
	if code := r.surveyed.Load(); code != nil && !plan.Describe && !plan.Early {
		shortcuts = code.shortcuts
	}
	paths := box.Paths()
	launch := r.Adapter.Launch(roles[plan.Mode], paths.Root, paths.Tools, paths.Cache, shortcuts)
	if plan.Calls && plan.Mode != model.Plain {
		launch.Env = append(launch.Env, pyshim.RecordCalls)
	}
	if plan.Describe && plan.Mode != model.Plain {
		launch.Env = append(launch.Env, pyshim.FillBuildCache)
	}
	env := r.Env(box).Prepend("PYTHONPATH", paths.Root, launch.ImportPath...)
	return sandbox.Program{Argv: slices.Concat(r.Argv, launch.Args, r.Args), Env: append(env, launch.Env...), Dir: r.Dir}
}

func (r *Runner) request(plan model.Plan) shim.Request {
	request := shim.NewRequest(plan, r.switchOf)
	if plan.Group != nil {
		request.Watch = shim.WatchedLines(plan.Group, r.surveyed.Load().index)
	}
	if plan.Tests == nil {
		request.WholeFiles, _ = filesAndNames(r.filesDir, plan.Within)
		request.Files, request.Names = filesAndNames(r.filesDir, slices.Concat(plan.Within, plan.Beside))
	} else if plan.Mode == model.Fresh {
		request.Files, request.Names = filesAndNames(r.filesDir, plan.Tests)
	}
	if code := r.surveyed.Load(); code != nil && len(request.Files) > 0 {
		request.Files = append(request.Files, code.survey.Writers...)
	}
	if code := r.surveyed.Load(); code != nil && plan.Early {
		request.Patterns = code.shortcuts.Patterns
	}
	return request
}

func (r *Runner) switchOf(mutant *model.Mutant) (named shim.Switch) {
	if code := r.surveyed.Load(); mutant != nil && code != nil {
		named.Mutant = mutant.ID
		if function, inDefaults := code.functionAround(mutant); function != nil {
			named.Function, named.InDefaults = function, inDefaults
		}
		if table, _ := code.lambdaAround(mutant); table != nil {
			named.Function = &table.Function
		}
	}
	return named
}

// filesAndNames lists what the framework must collect in order to find the tests. It names files from the project's root.
func filesAndNames(dir string, tests []model.Test) (files, names []string) {
	fileSet, nameSet := map[string]bool{}, map[string]bool{}
	for _, test := range tests {
		fileSet[path.Join(dir, test.File)] = true
		for _, name := range strings.Split(test.Function, "::")[1:] {
			nameSet[name] = true
		}
	}
	return slices.Collect(maps.Keys(fileSet)), slices.Collect(maps.Keys(nameSet))
}
