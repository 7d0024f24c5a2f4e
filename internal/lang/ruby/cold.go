package ruby

import (
	"cmp"
	"context"
	"fmt"
	"regexp"

	"mutbox/internal/lang"
	"mutbox/internal/lang/shim"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

// uninstalled matches what Bundler, RubyGems and the shell say of a missing gem.
var uninstalled = regexp.MustCompile(`.*(Could not find .* in (locally installed gems|any of the|the gems|rubygems)|` +
	`Gem::MissingSpec|cannot load such file -- [^./]|(rspec|rake|bundle): (command )?not found).*`)

// runCold takes the plain path. Its baseline also shows whether a server can stand for the command.
func (r *runner) runCold(ctx context.Context, box lang.Box, plan model.Plan) (model.Outcome, error) {
	outcome, err := r.PlainRunner.Run(ctx, box, plan)
	switch cold := r.cold.Load(); {
	case !plan.Describe:
	case r.obstacle != "":
		outcome.Unswitchable = r.obstacle
	case cold == nil || cold.Runner == "":
		outcome.Unswitchable = "the tests use neither RSpec nor Minitest"
	case cold.Processes > 1:
		outcome.Unswitchable = fmt.Sprintf("the test command starts %d test processes", cold.Processes)
	}
	return outcome, err
}

func (r *runner) launchCold(box lang.Box, asked lang.RunOptions) lang.Launch {
	launch := lang.Launch{Argv: r.suite.Command, Env: r.shimEnv(box, asked)}
	isBaseline := asked.Verbose && len(asked.Known) == 0
	if isBaseline {
		launch.Env = append(launch.Env, "MUTBOX_DESCRIBE=1")
	}
	launch.Read = func(result sandbox.Result) lang.RunReport {
		report, err := shim.Parse(result.Report)
		if err != nil {
			return lang.RunReport{} // the exit status still decides
		}
		if isBaseline {
			r.cold.Store(report)
		}
		return runReportOf(report)
	}
	return launch
}

// runReportOf numbers the tests that a command runs more than once, and ends one whose failure has ended the process.
func runReportOf(report *shim.Report) lang.RunReport {
	for _, failure := range report.Failures {
		if failure.Test != "" && failure.Test == report.Running {
			report.Results, report.Running = append(report.Results, model.Result{Test: failure.Test, Status: model.TestFailed}), ""
		}
	}
	run := lang.RunReport{Runner: lang.FirstLine(report.Runner), Running: report.Running}
	tests, runs := map[string]model.Test{}, map[string]int{}
	for _, test := range report.Tests {
		tests[test.ID] = test
	}
	for _, result := range report.ResultsWithMessages() {
		test := tests[result.Test]
		if runs[result.Test]++; runs[result.Test] > 1 {
			result.Test = fmt.Sprintf("%s(%d)", result.Test, runs[result.Test])
		}
		test.ID, result.Message = result.Test, lang.Brief(result.Message)
		run.Tests, run.Results = append(run.Tests, test), append(run.Results, result)
	}
	for _, failure := range report.Failures {
		if failure.Test == "" {
			run.Fault = cmp.Or(run.Fault, failure.Message, "no message")
		}
	}
	return run
}
