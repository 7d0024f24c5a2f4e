package gotest

import (
	"slices"
	"time"

	"mutbox/internal/goswitch"
	"mutbox/internal/runner"
	"mutbox/internal/runner/command"
	"mutbox/sandbox"
)

// maxStartTime bounds what a package may spend on starting again for each of its tests, beyond ten whole runs.
const maxStartTime = 5 * time.Second

// cheapSuite is well under what compiling and linking a group takes.
const cheapSuite = 250 * time.Millisecond

// survey is the traced baseline. What a test runs alone is all that it may depend on, a memo's filling included.
func (s *session) survey() (all runner.Outcome, err error) {
	if s.files == nil {
		if all, err = s.list(); err == nil && all.Kind == runner.Passed {
			all, err = s.firstBuild()
		}
		if err != nil || all.Kind != runner.Passed {
			s.files = nil
			return unswitchable(all), err
		}
	}
	starts := s.starts(s.trial)
	if all, err = command.RunAll(s.trial, starts, s.run); err != nil {
		return all, err
	}
	all.Load = nil
	for _, st := range starts {
		if err := s.surveyPackage(st, &all); err != nil {
			return all, err
		}
	}
	slices.Sort(all.Load)
	all.Load, all.Map = slices.Compact(all.Load), codeMap{s.Switches, all.CPU < cheapSuite && all.Wall < 4*cheapSuite}
	return all, nil
}

func cost(outcome runner.Outcome) sandbox.Budget {
	return sandbox.Budget{CPU: outcome.CPU, Wall: outcome.Wall}
}

func (s *session) surveyPackage(st start, all *runner.Outcome) error {
	p := st.program
	load, err := s.run(start{p, []runner.Test{}, 1})
	if err != nil {
		return err
	}
	whole, err := s.run(st)
	if err != nil {
		return err
	}
	p.load, p.whole, p.alone = cost(load), cost(whole), map[string]sandbox.Budget{}
	p.together = time.Duration(len(whole.Tests))*p.load.CPU > maxStartTime+10*p.whole.CPU
	// Code that only several tests together reach is left to the whole suite, like code at load.
	unexplained := map[runner.Point]bool{}
	for _, point := range whole.Load {
		unexplained[point] = !p.together
	}
	for _, test := range whole.Tests {
		alone := whole
		if !p.together {
			if alone, err = s.run(start{p, []runner.Test{test}, 1}); err != nil {
				return err
			}
			p.alone[test.ID] = cost(alone)
		}
		for _, point := range alone.Load {
			delete(unexplained, point)
		}
		all.Traces[test.ID] = runner.Trace{Points: alone.Load, Written: s.Switches.Written(test.Name, alone.Load)}
	}
	all.Load = append(all.Load, load.Load...)
	for point, is := range unexplained {
		if is {
			all.Load = append(all.Load, point)
		}
	}
	return s.checkCopies(st, whole, all.Traces)
}

// checkCopies finds the functions whose tests can tell a copy from the original, as by the depth of the stack.
func (s *session) checkCopies(st start, usual runner.Outcome, traces map[string]runner.Trace) error {
	copying := *s
	copying.mutant = goswitch.Copies
	copied, err := copying.run(st)
	if err != nil || copied.Kind == runner.Passed {
		return err
	}
	noticed := map[runner.Point]bool{}
	for _, result := range usual.Results {
		same := slices.ContainsFunc(copied.Results, func(other runner.Result) bool { return other.Test == result.Test && other.Status == result.Status })
		if !same || copied.LoadFailed {
			for _, point := range traces[result.Test].Points {
				noticed[point] = true
			}
		}
	}
	s.Switches.Unswitch(noticed)
	return nil
}

type codeMap struct {
	switches *goswitch.Program
	cheap    bool
}

// Refusal is nil: a module cannot load another copy of its own packages.
func (codeMap) Refusal() error { return nil }

func (c codeMap) Site(m *runner.Mutant) runner.Site {
	s := c.switches.Switch(m.ID)
	site := runner.Site{Unswitchable: s.Number == 0, Untraced: s.Point < 0, Unproven: c.switches.MayBypass, WholeIsCheap: c.cheap && !c.switches.MayBypass}
	if s.Point >= 0 {
		site.Runs = []runner.Span{{First: runner.Point(s.Point), Last: runner.Point(s.Point)}}
	}
	return site
}
