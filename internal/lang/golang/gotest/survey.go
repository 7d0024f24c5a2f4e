package gotest

import (
	"path"
	"slices"
	"time"

	"mutbox/internal/lang"
	"mutbox/internal/lang/golang/goswitch"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

// maxStartTime bounds what a package may spend on starting again for each of its tests, beyond ten whole runs.
const maxStartTime = 5 * time.Second

// cheapSuite is well under what compiling and linking a group takes.
const cheapSuite = 250 * time.Millisecond

// survey runs the traced baseline. It traces each test alone, so that the trace includes code whose result an earlier test would have cached.
func (s *session) survey() (all model.Outcome, err error) {
	spared := map[string][]model.KeptTest{}
	for _, test := range s.plan.Spared {
		spared[test.Listed.File] = append(spared[test.Listed.File], test)
	}
	isSpared := func(p *testProgram) bool { return spared[p.importPath] != nil }
	if s.files == nil {
		if all, err = s.prepare(isSpared); err != nil || all.Kind != model.Passed {
			s.files = nil
			return unswitchable(all), err
		}
	}
	starts := s.starts(s.plan)
	due := slices.DeleteFunc(slices.Clone(starts), func(st start) bool { return isSpared(st.program) })
	if all, err = lang.RunAll(s.plan, due, s.run); err != nil {
		return all, err
	}
	code := codeMap{switches: s.Switches, programs: s.packages, importPaths: s.importPaths, linkers: s.linkers}
	all.Runner, all.Load, all.Tests = s.name, nil, nil
	for _, st := range starts {
		if isSpared(st.program) {
			st.program.recall(spared[st.program.importPath], &all)
			continue
		}
		whole, err := s.surveyPackage(st, &all)
		if err != nil {
			return all, err
		}
		users, err := s.sourceUsers(st, whole)
		if err != nil {
			return all, err
		}
		if len(users) > 0 || s.wasMended {
			pin(whole.Tests, all.Traces)
		}
		code.sourceUsers, all.Tests = append(code.sourceUsers, users...), append(all.Tests, whole.Tests...)
	}
	if s.renews {
		// No plain run lists the tests, and one that has panicked by chance has hidden those after it.
		if all.Finished = all.Finished && len(all.Tests) == len(all.Results)+len(s.plan.Spared); len(s.plan.Skip) == 0 {
			s.Assume(all.Tests)
		}
	}
	slices.Sort(all.Load)
	all.Load, all.Map = slices.Compact(all.Load), code
	if s.plan.Calls {
		s.calls = s.newCallMap(code.sourceUsers)
		all.Calls = s.calls.of(all.Load, all.Traces)
		s.calls.usual = all.Calls.ByTest
	}
	return all, nil
}

// prepare builds the programs that the baseline has to run.
func (s *session) prepare(isSpared func(*testProgram) bool) (outcome model.Outcome, err error) {
	s.renews = len(s.plan.Known) > 0
	if outcome, err = s.list(); err != nil || outcome.Kind != model.Passed {
		return outcome, err
	}
	s.built = slices.DeleteFunc(slices.Clone(s.packages), isSpared)
	s.watchTests()
	s.Switches.Settle(s.plan.Settled)
	if err = s.unswitchForDependencies(); err != nil {
		return outcome, err
	}
	if outcome, err = s.firstBuild(); err != nil || outcome.Kind != model.Passed {
		return outcome, err
	}
	return outcome, s.packPrograms()
}

// recall adds to all what a kept baseline has of a package, in place of a survey.
func (p *testProgram) recall(tests []model.KeptTest, all *model.Outcome) {
	p.reaches = map[model.Probe]bool{}
	for _, test := range tests {
		probes := test.Probes
		if kept := test.Program; kept != nil {
			p.load, p.whole, all.Load, probes = kept.Start, kept.Whole, append(all.Load, kept.Load...), slices.Concat(probes, kept.Load)
		}
		for _, probe := range probes {
			p.reaches[probe] = true
		}
		all.Tests, all.Traces[test.Test] = append(all.Tests, test.Listed), test.Trace
	}
}

// pin keeps later baselines from leaving out a package of which the survey learns more than recall would.
func pin(tests []model.Test, traces map[string]model.Trace) {
	for _, test := range tests {
		trace := traces[test.ID]
		trace.Pinned = true
		traces[test.ID] = trace
	}
}

func cost(outcome model.Outcome) sandbox.Budget {
	return sandbox.Budget{CPU: outcome.CPU, Wall: outcome.Wall}
}

// surveyPackage adds a package's traces to all, and returns a run of its tests.
func (s *session) surveyPackage(st start, all *model.Outcome) (whole model.Outcome, err error) {
	p := st.program
	load, err := s.run(start{p, []model.Test{}, 1})
	if err != nil {
		return whole, err
	}
	whole, left, err := s.runWatched(st, all.Results)
	if err != nil {
		return whole, err
	}
	p.load, p.whole, p.alone = cost(load), cost(whole), map[string]sandbox.Budget{}
	p.together = time.Duration(len(whole.Tests))*p.load.CPU > maxStartTime+10*p.whole.CPU
	// Code that only several tests together reach is left to the whole suite, like code at load.
	unexplained := map[model.Probe]bool{}
	p.reaches = map[model.Probe]bool{}
	for _, probe := range slices.Concat(load.Load, whole.Load) {
		p.reaches[probe] = true
	}
	for _, probe := range whole.Load {
		unexplained[probe] = !p.together
	}
	program := &model.Program{Load: slices.Clone(load.Load), Start: p.load, Whole: p.whole}
	for i, test := range whole.Tests {
		trace, isKnown := s.plan.Known[test.ID]
		switch {
		case p.together:
			trace = model.Trace{Probes: whole.Load, Written: s.Switches.Written(test.Name, whole.Load), Pinned: true}
		case isKnown:
			trace = model.Trace{Probes: trace.Probes, Written: trace.Written, Borrowed: true}
		default:
			if trace, err = s.traceAlone(p, test, load.Load); err != nil {
				return whole, err
			}
		}
		for _, probe := range trace.Probes {
			delete(unexplained, probe)
			p.reaches[probe] = true
		}
		trace.Left = left[test.Name]
		if i == 0 {
			trace.Program = program
		}
		all.Traces[test.ID] = trace
	}
	for probe, is := range unexplained {
		if is {
			program.Load = append(program.Load, probe)
		}
	}
	slices.Sort(program.Load)
	program.Load = slices.Compact(program.Load)
	all.Load = append(all.Load, program.Load...)
	return whole, s.checkCopies(st, whole, all.Traces)
}

// traceAlone takes the probes that the program hits with no test. What it writes there is no test's doing, unless the test hits them again.
func (s *session) traceAlone(p *testProgram, test model.Test, atLoad []model.Probe) (model.Trace, error) {
	following := *s
	following.hit, following.wantsHits = hits{}, true
	alone, err := following.run(start{p, []model.Test{test}, 1})
	p.alone[test.ID] = cost(alone)
	own := slices.DeleteFunc(slices.Clone(alone.Load), func(probe model.Probe) bool {
		_, isAtLoad := slices.BinarySearch(atLoad, probe)
		return isAtLoad
	})
	return model.Trace{Probes: alone.Load, Written: s.Switches.Written(test.Name, append(own, following.hit.byTest[test.ID].Probes...))}, err
}

// checkCopies finds the functions whose tests can tell a copy from the original, as by the depth of the stack.
func (s *session) checkCopies(st start, usual model.Outcome, traces map[string]model.Trace) error {
	for _, copies := range []int{goswitch.AllCopies, goswitch.Copies} {
		copying := *s
		copying.mutant = copies
		copied, err := copying.run(st)
		if err != nil || copied.Kind == model.Passed {
			return err
		}
		noticed := map[model.Probe]bool{}
		for _, result := range usual.Results {
			if endsOtherwise(result, copied) {
				for _, probe := range traces[result.Test].Probes {
					noticed[probe] = true
				}
			}
		}
		s.Switches.Unswitch(noticed, copies)
		pin(usual.Tests, traces)
	}
	return nil
}

// endsOtherwise reports whether a test's result does not come back in another run.
func endsOtherwise(result model.Result, run model.Outcome) bool {
	return run.LoadFailed || !slices.ContainsFunc(run.Results, func(other model.Result) bool {
		return other.Test == result.Test && other.Status == result.Status
	})
}

type codeMap struct {
	switches    *goswitch.Program
	programs    []*testProgram
	importPaths map[string]string
	linkers     map[string]map[string]bool
	// sourceUsers are the IDs of the tests that build or read the source, where no mutant is switched on.
	sourceUsers []string
}

// Refusal is nil: a module cannot load another copy of its own packages.
func (codeMap) Refusal() error { return nil }

func (c codeMap) Site(m *model.Mutant) model.Site {
	s := c.switches.Switch(m.ID)
	site := model.Site{Rejection: s.Rejection, Unswitchable: s.Number == 0, Untraced: s.Probe < 0, Unproven: c.switches.MayBypass}
	var whole sandbox.Budget
	for _, p := range c.programs {
		if p.maySee(c.switches, m) {
			whole.CPU, whole.Wall = whole.CPU+p.whole.CPU, whole.Wall+p.whole.Wall
		}
	}
	site.WholeIsCheap = !c.switches.MayBypass && whole.CPU < cheapSuite && whole.Wall < 4*cheapSuite
	site.UncoveredIsCheap = site.WholeIsCheap // it then runs no program
	if len(c.sourceUsers) > 0 {
		site.Exposed, site.ExposedTo, site.Untraced = true, c.sourceUsers, true
	} else if !c.switches.MayBypass {
		site.SeenBy = c.linkers[c.importPaths[path.Dir(m.Source.Path)]]
	}
	if s.Probe >= 0 {
		site.Runs = []model.Span{{First: model.Probe(s.Probe), Last: model.Probe(s.Probe)}}
	}
	return site
}
