package cargo

import (
	"cmp"
	"slices"
	"time"

	"mutbox/internal/lang"
	"mutbox/internal/lang/rust/rustswitch"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

const (
	// maxStartTime bounds what a program may spend on starting again for each of its tests, beyond ten whole runs.
	maxStartTime = 5 * time.Second
	// cheapSuite is well under what compiling and linking a group takes, even for the smallest crate.
	cheapSuite = 500 * time.Millisecond
	// cheapOrder is the time of a suite that can run up to each killing test again.
	cheapOrder = 100 * time.Millisecond
)

// survey runs the traced baseline. It traces each test alone, so that the trace includes code whose result an earlier test would have cached.
func (s *session) survey() (model.Outcome, error) {
	if s.built == nil {
		if err := s.buildAndList(); err != nil {
			s.built = nil
			return s.unswitchable(err)
		}
	}
	starts := s.wholeSuite(s.plan.Skip)
	whole, err := s.run(trial{traced: true, keepGoing: true, watchesFiles: true}, starts)
	if err != nil || whole.Kind == model.Inconclusive {
		return whole.Outcome, err
	}
	s.built.suiteTime, s.writesFiles = sandbox.Budget{CPU: whole.CPU, Wall: whole.Wall}, whole.wrote
	all := whole.Outcome
	if all.Load, err = s.traceAlone(whole.processes); err != nil {
		return all, err
	}
	for i, result := range all.Results {
		t := s.tests[result.Test]
		took := cmp.Or(t.took, t.program.took)
		all.Traces[t.ID], all.Results[i].Time = s.traceOf(t), sandbox.Budget{CPU: took, Wall: took}
	}
	if err := s.checkCopies(starts, all); err != nil {
		return all, err
	}
	code := codeMap{Runner: s.Runner, cheap: whole.Wall < max(cheapSuite, s.built.took.Wall/10)}
	for _, p := range s.built.programs {
		code.probes = union(code.probes, p.probes)
	}
	code.sourceUsers, err = s.sourceUsers(starts, all)
	if all.Map = code; s.plan.Calls {
		s.calls = s.newCallMap(code.sourceUsers)
		all.Calls = s.calls.ofBaseline(all)
	}
	return all, err
}

// buildAndList builds the test programs, and runs each to learn the names of its tests. No flag could list those of
// a program with a harness of its own.
func (s *session) buildAndList() (err error) {
	if _, err = s.provideDependencies(); err != nil {
		return err
	}
	s.switches.Settle(s.plan.Settled)
	if s.built, err = s.firstBuild(); err != nil {
		return err
	}
	if s.built.packed, err = s.pack(nil, "pack-programs", s.buildFolder(), s.inCache(dependenciesFolder)); err != nil {
		return err
	}
	starts := slices.DeleteFunc(s.wholeSuite(nil), func(st start) bool { return st.program.hasExamples })
	listing, err := s.run(trial{keepGoing: true}, starts)
	if err == nil && listing.overflowed {
		s.hasLargeStacks = true
		listing, err = s.run(trial{keepGoing: true}, starts)
	}
	for _, p := range listing.processes {
		for _, ended := range p.output.endings {
			p.program.tests = append(p.program.tests, &test{program: p.program, inBuild: *ended})
		}
	}
	if s.nameTests(); err == nil && len(s.tests) == 0 {
		return buildFailure{model.Outcome{Message: noNamedTests}}
	}
	return err
}

// traceAlone notes the time and the probes of each program and test, given a run of the suite. It returns the probes that
// no test explains, as those of a program that names none. They are left to the whole suite, like code at load.
func (s *session) traceAlone(whole []*process) (unexplained []model.Probe, err error) {
	for _, ran := range whole {
		p := ran.program
		if p.hasExamples {
			ran.tests[0].took, ran.tests[0].probes, p.probes = ran.took, ran.probes, union(p.probes, ran.probes)
			continue
		}
		tests := ran.tests
		if tests == nil {
			tests = p.tests
		}
		p.took, p.probes = ran.took, union(p.probes, ran.probes)
		if err := s.traceTests(p, tests); err != nil {
			return nil, err
		}
		var explained []model.Probe
		for _, t := range tests {
			explained = union(explained, t.probes)
		}
		p.probes = union(p.probes, explained)
		unexplained = union(unexplained, slices.DeleteFunc(slices.Clone(ran.probes), func(probe model.Probe) bool {
			_, found := slices.BinarySearch(explained, probe)
			return found
		}))
	}
	return unexplained, nil
}

// traceTests gives each test a process. Once that proves too slow, the others count as running all that their program does.
func (s *session) traceTests(p *program, tests []*test) error {
	var spent time.Duration
	for some := range slices.Chunk(tests, 32) {
		for _, t := range some {
			t.probes = p.probes
		}
		if p.together = p.together || spent > maxStartTime+10*p.took; p.together {
			continue
		}
		alone, err := s.run(trial{traced: true, keepGoing: true}, byProgram(some, true))
		if err != nil {
			return err
		}
		spent += alone.CPU
		for _, ran := range alone.processes {
			if ran.exitCode == 0 {
				ran.tests[0].took, ran.tests[0].probes = ran.took, ran.probes
			}
		}
	}
	return nil
}

func union(a, b []model.Probe) []model.Probe {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// traceOf counts every test as leaving state for later ones, if any may. A kill must then hold after all tests before it,
// or if they are slow, after the first and the last few.
func (s *session) traceOf(t *test) model.Trace {
	trace := model.Trace{Probes: t.probes}
	switch {
	case !s.writesFiles && (!s.switches.SharesState || t.program.hasExamples):
	case s.built.suiteTime.CPU < cheapOrder:
		trace.Left = []string{t.ID}
	default:
		trace.Left, trace.Written = []string{t.File}, []string{"state"}
	}
	return trace
}

// checkCopies finds the functions whose tests can tell a copy from the original, as by the number of a line.
func (s *session) checkCopies(starts []start, usual model.Outcome) error {
	copied, err := s.run(trial{mutant: rustswitch.Copies, keepGoing: true}, starts)
	if err != nil || copied.Kind == model.Passed {
		return err
	}
	for _, id := range lang.EndOtherwise(usual.Results, copied.Results) {
		s.switches.Unswitch(s.tests[id].probes)
	}
	for _, p := range failedOutsideTests(copied) {
		s.switches.Unswitch(p.probes)
	}
	return nil
}

func failedOutsideTests(r run) (programs []*program) {
	for _, p := range r.processes {
		if !p.program.hasExamples && p.exitCode != 0 && !p.output.hasFailure() {
			programs = append(programs, p.program)
		}
	}
	return programs
}

// sourceUsers returns the IDs of the tests that build or read the files in scope, as those of trybuild do, and "" for a
// program that names none. The programs are built already, so no other test notices when those files are broken.
func (s *session) sourceUsers(starts []start, usual model.Outcome) ([]string, error) {
	laid := map[string][]byte{}
	for _, name := range s.switches.Sources {
		laid[name] = []byte("this is not Rust\n")
	}
	broken, err := s.run(trial{keepGoing: true, laid: laid}, starts)
	users := lang.EndOtherwise(usual.Results, broken.Results)
	if len(failedOutsideTests(broken)) > 0 {
		users = append(users, "")
	}
	return users, err
}

type codeMap struct {
	*Runner
	// cheap says that a run of the whole suite costs much less than a build.
	cheap bool
	// probes has all that the suite runs.
	probes []model.Probe
	// sourceUsers see the files, in which no mutant is switched on.
	sourceUsers []string
}

// Refusal is nil: a crate's tests are compiled with it.
func (codeMap) Refusal() error { return nil }

func (c codeMap) Site(m *model.Mutant) model.Site {
	s := c.switches.Switch(m.ID)
	// With large stacks, a mutant may pass that would overflow the usual one.
	unproven := c.switches.MayBypass(m) || c.hasLargeStacks
	site := model.Site{Rejection: s.Rejection, Unswitchable: s.Number == 0, Untraced: s.Probe < 0, Unproven: unproven}
	if len(c.sourceUsers) > 0 || c.switches.EmbedsSource || c.built.hasUnseenExample {
		site.Exposed, site.ExposedTo, site.Untraced = true, c.sourceUsers, true
	} else if !unproven {
		_, isEntered := slices.BinarySearch(c.probes, s.Entry)
		site.WholeIsCheap, site.UncoveredIsCheap = c.cheap, c.cheap || !isEntered
	}
	if s.Probe >= 0 {
		site.Runs = []model.Span{{First: s.Probe, Last: s.Probe}}
	}
	return site
}
