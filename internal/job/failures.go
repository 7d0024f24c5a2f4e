package job

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mutbox/internal/fault"
	"mutbox/internal/judge"
	"mutbox/internal/lang"
	"mutbox/internal/project"
	"mutbox/reports"
)

// setAside leaves a suite that cannot run out of the job, so that the others still get their report. Its code is
// recorded as not judged, which no gate passes. It returns the error if the job must stop.
func (j *job) setAside(ctx context.Context, failed *lang.SuiteError) error {
	if !j.outlivesSuites || ctx.Err() != nil || !fault.IsRefusal(failed) {
		return failed.Err
	}
	j.failed = append(j.failed, failed)
	cause := lang.FirstLine(j.secrets.Mask(failed.Err.Error()))
	j.tree.LeaveUnjudged(failed.Targets, "its test suite cannot run ("+cause+")")
	j.targets = slices.DeleteFunc(j.targets, func(target project.Target) bool {
		return slices.ContainsFunc(failed.Targets, func(own project.Target) bool { return own.Source == target.Source })
	})
	if j.suiteCount > 1 {
		j.notice(fmt.Sprintf("the suite %q cannot run, so its code is not judged: %s", failed.Name, cause))
	}
	return nil
}

// failures returns the errors of the suites that were set aside, or nil.
func (j *job) failures() error {
	if len(j.failed) == 0 {
		return nil
	}
	// A cause that all suites share, such as a snapshot that is too large, is no suite's own.
	first := j.failed[0].Err
	if len(j.failed) == j.suiteCount && !slices.ContainsFunc(j.failed, func(f *lang.SuiteError) bool { return f.Err.Error() != first.Error() }) {
		return first
	}
	var all fault.Several
	for _, failed := range j.failed {
		all = append(all, failed)
	}
	return all
}

// explain completes the refusal of a baseline with its command and its cure, and keeps the tests' output.
// It returns any other error as it is.
func (j *job) explain(ctx context.Context, s *suite, err error) error {
	refusal, ok := errors.AsType[*judge.BaselineError](err)
	if !ok {
		return err
	}
	if len(j.suites) > 1 {
		j.baselineLog = fmt.Appendf(j.baselineLog, "==== %s ====\n", reports.Printable(s.Name))
	}
	j.baselineLog = append(j.baselineLog, reports.Printable(j.secrets.Mask(string(refusal.Output)))...)

	hint := fault.HintOf(j.hintAtEnvironment(err))
	if cure := j.compareWithHost(ctx, s, err.Error(), refusal.Output); cure != "" {
		hint = cure + "; the output is in .mutbox/" + lang.BaselineLog
	}
	explained := fault.Refuse("%w\nthe command of the suite %q is: %.500s", err, s.Name, s.CommandLine()).WithHint("%s", hint)
	if unkept := j.keepLog(lang.BaselineLog, j.baselineLog); unkept != nil {
		explained.Err = errors.Join(explained.Err, unkept)
	}
	return explained
}

// explainFailingTests gives a notice if the tests that always fail lack something that this machine has.
func (j *job) explainFailingTests(ctx context.Context, own *observer) {
	var messages []string
	for _, record := range own.quarantined {
		if test := record.Quarantined; test.Failures == test.Runs {
			messages = append(messages, test.Message)
		}
	}
	if cure := j.compareWithHost(ctx, own.suite, strings.Join(messages, "\n"), nil); cure != "" {
		own.Notice("some tests may fail only in the sandbox: " + cure)
	}
}
