package gotest

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"mutbox/internal/lang"
	"mutbox/internal/lang/golang/goswitch"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

// A session is one plan on the switched path.
type session struct {
	*Runner
	ctx    context.Context
	box    lang.Box
	plan   model.Plan
	mutant int
	// deferred says that the mutant is in the second build.
	deferred bool
	// laid are files that lie over the copy while the tests run.
	laid map[string][]byte
	// watch, unless nil, has the program look for what its tests leave.
	watch *watch
	// hit gathers the probes of all its programs, if the plan asks for a mutant's calls or the survey for those of a test.
	hit       hits
	wantsHits bool
}

func (s *session) followsCalls() bool { return s.wantsHits || s.plan.Calls && s.plan.Mutant != nil }

// run starts one program. The outcome's Load has all probes that ran in it.
func (s *session) run(st start) (model.Outcome, error) {
	reader := newReader("")
	job, read := s.job(st), func(line []byte) {
		if reader.addFramed(st.program.importPath, line); s.watch != nil {
			s.watch.add(line)
		}
	}
	result, err := lang.RunByLine(s.ctx, s.box, job, read)
	if err == nil && result.Ending == sandbox.NotStarted {
		var built model.Outcome
		if built, err = s.provideMissing(st.program); err != nil || built.Kind != model.Passed {
			return unswitchable(built), err
		}
		result, err = lang.RunByLine(s.ctx, s.box, job, read)
	}
	if err != nil {
		return model.Outcome{}, err
	}
	s.Inner.notice(reader)
	outcome := lang.ByEnding(result)
	if outcome.Finished = result.Ending == sandbox.Exited; outcome.Finished && outcome.Kind != model.Passed {
		reader.addEvent(event{Action: "fail", Package: st.program.importPath})
	}
	runReport := reader.finish()
	// One that runs again is the same test.
	for i, test := range runReport.Tests {
		runReport.Results[i].Test = test.Function
	}
	runReport.Running, _, _ = strings.Cut(runReport.Running, " (")
	runReport.Refine(&outcome, func(string) bool { return true }, nil)
	outcome.Tests = runReport.Tests
	if bytes.Contains(runReport.Output, []byte("\n"+goswitch.Misfit+"\n")) {
		outcome.Kind, outcome.Reason = model.Inconclusive, goswitch.Misfit
	}
	for probe, hit := range result.Report[:min(len(result.Report), s.Switches.Probes)] {
		if hit != 0 {
			outcome.Load = append(outcome.Load, model.Probe(probe))
		}
	}
	if s.followsCalls() {
		s.hit.add(st.program, result.Report, s.Switches.Probes)
	}
	if s.plan.Trace {
		outcome.Traces = map[string]model.Trace{}
		for _, test := range outcome.Results {
			outcome.Traces[test.Test] = model.Trace{Probes: outcome.Load}
		}
	}
	return outcome, nil
}

func unswitchable(build model.Outcome) model.Outcome {
	return model.Outcome{Kind: model.Inconclusive, Reason: build.Reason, Message: cmp.Or(build.Message, lang.Gist(build.Output)), Output: build.Output}
}

func (s *session) job(st start) sandbox.Job {
	// Without -test.timeout, the runtime sees a deadlock at once.
	argv := []string{s.inPrograms(st.program.binary), "-test.paniconexit0", "-test.v=test2json", "-test.count=" + strconv.Itoa(st.times)}
	for _, flag := range s.Call.TestFlags {
		argv = append(argv, "-test."+flag[1:])
	}
	if !s.plan.KeepGoing && !s.Inner.found.Load() {
		argv = append(argv, "-test.failfast")
	}
	if st.tests != nil {
		names := make([]string, len(st.tests))
		for i, test := range st.tests {
			names[i] = regexp.QuoteMeta(test.Name)
		}
		argv = append(argv, "-test.run=^("+strings.Join(names, "|")+")$")
	}
	env := s.Env(s.box).With("PWD", path.Join(s.box.Paths().Root, st.program.dir))
	probes := 0
	if s.plan.Trace || s.followsCalls() {
		probes = s.Switches.Probes
	}
	env = env.With("MUTBOX_MUTANT", strconv.Itoa(s.mutant)).With("MUTBOX_TRACE", strconv.Itoa(probes))
	if s.watch != nil {
		env = slices.Concat(env, s.watch.variables(s.box.Paths().Root))
	} else if s.followsCalls() {
		env = env.With("MUTBOX_WATCH_PROBES", strconv.Itoa(probes))
	}
	job := sandbox.Job{Program: sandbox.Program{Argv: argv, Env: env, Dir: st.program.dir}, Files: s.laid, Budget: s.budget(st)}
	// A runaway often logs in each turn of its loop, which would cost the engine and the host ten times its own budget.
	if s.plan.Mutant != nil {
		job.Markers = []string{frame, goswitch.Misfit, "panic: "}
	}
	return job
}

func (s *session) budget(st start) sandbox.Budget {
	allow, p := s.plan.Budgets.Allow, st.program
	if allow == nil {
		return s.plan.Budgets.Whole
	}
	usual := p.whole
	if st.tests != nil && !p.together {
		usual = p.load
		for _, test := range st.tests {
			alone, timed := p.alone[test.ID]
			if !timed {
				alone = p.whole
			}
			usual.CPU, usual.Wall = usual.CPU+max(alone.CPU-p.load.CPU, 0), usual.Wall+max(alone.Wall-p.load.Wall, 0)
		}
	}
	return allow(sandbox.Budget{CPU: usual.CPU * time.Duration(st.times), Wall: usual.Wall * time.Duration(st.times)})
}

// CanSwitch reports whether the command's flags leave the choice of tests to mutbox.
func (c Command) CanSwitch() bool {
	return !slices.ContainsFunc(c.TestFlags, func(flag string) bool {
		return strings.HasPrefix(flag, "-cpu") || strings.HasPrefix(flag, "-run") && strings.Contains(flag, "/")
	})
}
