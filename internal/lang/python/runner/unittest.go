package runner

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"mutbox/internal/fault"
	"mutbox/internal/lang"
	"mutbox/internal/model"
	"mutbox/pyshim"
)

// A unittestRunner serves a command that runs one suite of unittest or Django. If the baseline shows that the command
// does something else, it is from then on run whole, as any other command is.
type unittestRunner struct {
	*Runner
	whole lang.Runner
	// obstacle is set once the command is known to need that.
	obstacle atomic.Pointer[string]
}

// wholeCommand stands for the tests of such a command.
var wholeCommand = model.Test{ID: "command", Name: "the test command"}

const runsNoSuite = "the command runs no suite of unittest in its own process"

// Unittest serves a suite whose command is known to start unittest. importRoots are as for Pytest.
func Unittest(importRoots []string) lang.NewRunner {
	return func(s *lang.Suite) lang.Runner {
		whole := OtherCommand(s)
		runner := newRunner(s, pyshim.Unittest, importRoots, ".")
		runner.Argv = s.Command
		return &unittestRunner{Runner: runner, whole: whole}
	}
}

func (r *unittestRunner) Run(ctx context.Context, box lang.Box, plan model.Plan) (model.Outcome, error) {
	if r.obstacle.Load() == nil {
		outcome, err := r.Runner.Run(ctx, box, plan)
		obstacle := obstacleIn(plan, outcome)
		switch {
		case err != nil || obstacle == "":
			return outcome, err
		case plan.Mode != model.Plain:
			outcome.Kind, outcome.Reason, outcome.Map = model.Inconclusive, obstacle, nil
			return outcome, nil
		case plan.Describe:
			r.obstacle.Store(&obstacle)
		}
	} else if plan.Mode != model.Plain {
		return model.Outcome{Kind: model.Inconclusive, Reason: *r.obstacle.Load()}, nil
	}
	outcome, err := r.whole.Run(ctx, box, plan)
	if plan.Describe {
		outcome.Tests = []model.Test{wholeCommand}
	}
	if outcome.Kind == model.Passed {
		outcome.Results = []model.Result{{Test: wholeCommand.ID, Status: model.TestPassed, Time: model.Budget{CPU: outcome.CPU, Wall: outcome.Wall}}}
	}
	return outcome, err
}

// obstacleIn returns why an outcome shows that the tests cannot be judged one by one, or "".
func obstacleIn(plan model.Plan, outcome model.Outcome) string {
	reason, isFromShim := strings.CutPrefix(outcome.Reason, pyshim.RunsWhole)
	switch {
	case isFromShim:
		return reason
	case !plan.Describe:
		return ""
	case outcome.Runner == "" && (outcome.Kind == model.Passed || outcome.Kind == model.Inconclusive && plan.Mode != model.Plain):
		return runsNoSuite
	case outcome.Kind == model.Passed && (outcome.LoadFailed || hasFailure(outcome.Results)):
		return "the command passes although some of its tests fail"
	}
	return ""
}

func hasFailure(results []model.Result) bool {
	return slices.ContainsFunc(results, func(result model.Result) bool { return result.Status == model.TestFailed })
}

var missingModule = regexp.MustCompile(`ImportError|ModuleNotFoundError|No module named`)

// Diagnose names the usual reasons for which the command does not get to its tests.
func (r *unittestRunner) Diagnose(baseline model.Outcome) error {
	cause := cmp.Or(baseline.Message, lang.Gist(baseline.Output))
	switch {
	case baseline.Finished && len(baseline.Tests) == 0 && baseline.Runner != "" && !baseline.LoadFailed:
		return fault.Refuse("unittest found no tests").
			WithHint("name their folder with --tests-dir, or give your own command after --")
	case baseline.Kind == model.Failed && len(baseline.Results) == 0 && missingModule.MatchString(cause):
		return lang.Uninstalled{Refusal: fault.Refuse("the tests cannot be loaded: %s", cause).
			WithHint("install the project's test dependencies, choose another interpreter with --python, or give your own command after --; the output is in .mutbox/%s", lang.BaselineLog)}
	case baseline.LoadFailed:
		return fault.Refuse("the tests cannot be loaded: %s", cause).
			WithHint("mend it, or give your own command after --; the output is in .mutbox/%s", lang.BaselineLog)
	}
	return lang.FailsUnmutated(baseline)
}
