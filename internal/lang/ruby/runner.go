package ruby

import (
	"bytes"
	"context"
	"encoding/json"
	"path"
	"slices"
	"sync/atomic"

	"mutbox/internal/lang"
	"mutbox/internal/lang/shim"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

// A runner hands the switched plans to the shim's fork servers, and the others to the plain runner.
type runner struct {
	*lang.PlainRunner
	suite *lang.Suite
	// obstacle says why the command cannot be served, if that is known before it runs.
	obstacle string
	// cold is the report of the plain baseline, and code the map from the traced one.
	cold atomic.Pointer[shim.Report]
	code atomic.Pointer[codeMap]
	// fork is where fresh servers fork, if not in the usual place.
	fork atomic.Int32
}

// A fresh server usually forks before the first target that the tests load. These earlier places make a mutant dearer.
const (
	// beforeProject is before any file of the project that they load.
	beforeProject = iota + 1
	// inLauncher is before the first target that Rake or Bundler itself loads.
	inLauncher
)

// newRunner serves any command. Every Ruby process loads the shim, which names the tests of RSpec and Minitest.
func newRunner(s *lang.Suite) lang.Runner {
	addShim(s)
	s.Units = unitsOf(s.Project.Tree)
	r := &runner{PlainRunner: s.Plain, suite: s, obstacle: obstacleIn(s)}
	s.Plain.Test = r.launchCold
	return r
}

func (r *runner) Abilities() model.Abilities {
	if r.obstacle != "" {
		return model.Abilities{}
	}
	return model.Abilities{Modes: []model.Mode{model.Warm, model.Fresh}, Steps: true, Groups: true}
}

func (r *runner) Run(ctx context.Context, box lang.Box, plan model.Plan) (model.Outcome, error) {
	switch {
	case plan.Mode == model.Plain:
		return r.runCold(ctx, box, plan)
	case plan.Describe:
		return r.trace(ctx, box, plan)
	case plan.Mode == model.Warm && plan.Mutant != nil && !plan.Rewind && r.code.Load().definitionOf(plan.Mutant) == nil:
		return model.Outcome{Kind: model.Inconclusive, Reason: "it is in no method that can be defined again"}, nil
	}
	outcome, _, err := r.serve(ctx, box, plan, r.fork.Load())
	return outcome, err
}

// trace runs the traced baseline. If that does not pass, the start of the suite may not survive a fork, as a database
// in memory does not. It then tries an earlier fork, and keeps to that if more tests pass. It does the same if a Rake task
// has loaded much of the project and then run the tests itself.
func (r *runner) trace(ctx context.Context, box lang.Box, plan model.Plan) (model.Outcome, error) {
	outcome, code, err := r.traceAt(ctx, box, plan, r.fork.Load())
	for _, earlier := range []int32{inLauncher, beforeProject} {
		mayHelp := outcome.Kind != model.Passed && !r.passesAsCold(outcome)
		if earlier == inLauncher {
			mayHelp = code != nil && code.needsLauncher()
		}
		if err != nil || r.code.Load() != nil || !mayHelp || r.fork.Load() == earlier {
			continue
		}
		again, itsCode, err := r.traceAt(ctx, box, plan, earlier)
		if err != nil {
			return again, err
		}
		gain := passes(again.Results) - passes(outcome.Results)
		if gain > 0 || gain == 0 && earlier == inLauncher && itsCode != nil && again.Kind == outcome.Kind {
			outcome, code = again, itsCode
			r.fork.Store(earlier)
		}
	}
	if code != nil {
		r.code.Store(code)
		outcome.Map = code
	}
	return outcome, err
}

func (r *runner) traceAt(ctx context.Context, box lang.Box, plan model.Plan, fork int32) (model.Outcome, *codeMap, error) {
	outcome, report, err := r.serve(ctx, box, plan, fork)
	if report == nil {
		return outcome, nil, err
	}
	return outcome, newCodeMap(r, report), err
}

// passesAsCold reports whether the plain baseline is done, and has passed no more tests.
func (r *runner) passesAsCold(outcome model.Outcome) bool {
	cold := r.cold.Load()
	return cold != nil && passes(cold.Results) <= passes(outcome.Results)
}

func passes(results []model.Result) int {
	return len(slices.DeleteFunc(slices.Clone(results), func(result model.Result) bool { return result.Status != model.TestPassed }))
}

func (r *runner) serve(ctx context.Context, box lang.Box, plan model.Plan, fork int32) (model.Outcome, *shim.Report, error) {
	request, err := json.Marshal(r.request(plan))
	if err != nil {
		return model.Outcome{}, nil, err
	}
	job := sandbox.Job{
		Program: r.server(box, plan, fork), Request: asRuby(request), Files: plan.Files,
		Budget: plan.Budgets.Whole, Startup: plan.Budgets.Whole, KeepOutput: plan.Describe || plan.Tracebacks,
	}
	// A server also compiles and indexes what its children need.
	job.Startup.CPU, job.Startup.Wall = 2*job.Startup.CPU, 2*job.Startup.Wall
	if m := plan.Mutant; m != nil && plan.Mode == model.Fresh {
		job.Files = map[string][]byte{m.Source.Path: m.Source.Apply(m.Mutant)}
	}
	result, err := box.Run(ctx, job)
	if err != nil {
		return model.Outcome{}, nil, err
	}
	outcome, report := shim.Outcome(plan, result)
	if code := r.code.Load(); code != nil && code.hasUnseenCalls() {
		outcome.Calls = nil
		for i := range outcome.Then {
			outcome.Then[i].Calls = nil
		}
	}
	return outcome, report, nil
}

// asRuby makes JSON a Ruby literal too, which the shim can read with no library. Only # means more in a Ruby string.
func asRuby(request []byte) []byte { return bytes.ReplaceAll(request, []byte("#"), []byte(`\u0023`)) }

func (r *runner) server(box lang.Box, plan model.Plan, fork int32) sandbox.Program {
	role := "fresh"
	if plan.Mode == model.Warm {
		role = "warm"
	} else if fork == beforeProject {
		role = "early"
	}
	program := r.Program(box, r.suite.Command)
	program.Env = slices.Concat(program.Env, r.shimEnv(box, lang.RunOptions{}), []string{"MUTBOX_SERVE=" + role})
	if plan.Calls {
		program.Env = append(program.Env, "MUTBOX_CALLS=1")
	}
	if fork == inLauncher {
		program.Env = append(program.Env, "MUTBOX_IN_LAUNCHER=1")
	}
	if plan.Describe {
		program.Env = append(program.Env, "MUTBOX_TRACE_FILE="+path.Join(box.Paths().Cache, "ruby-trace"))
	} else if code := r.code.Load(); code != nil {
		program.Env = append(program.Env, code.shortcuts[plan.Mode]...)
	}
	return program
}

func (r *runner) request(plan model.Plan) shim.Request {
	code := r.code.Load()
	request := shim.NewRequest(plan, func(m *model.Mutant) (named shim.Switch) {
		if m == nil {
			return named
		}
		if named.Mutant = m.ID; plan.Mode == model.Warm {
			if definition := code.definitionOf(m); definition != nil {
				named.Function = definition
			}
		}
		return named
	})
	if plan.Group != nil {
		request.Watch = shim.WatchedLines(plan.Group, code.index)
	}
	if plan.Mode == model.Fresh {
		for _, test := range slices.Concat(plan.Tests, plan.Within, plan.Beside) {
			request.Files = append(request.Files, test.File)
		}
		request.Files = slices.Compact(request.Files)
	}
	return request
}
