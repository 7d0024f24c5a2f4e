package main

import (
	"fmt"

	"mutbox/sandbox/internal/wire"
)

// runSteps prepares the box, builds, and runs the job's program, as far as each succeeds.
func (s *supervisor) runSteps(j job) (o *outcome, err error) {
	var built wire.Budget
	defer func() {
		if o != nil {
			o.Built = built
		}
	}()
	step := func(program *wire.Program) (*outcome, error) {
		o, err := s.runCold(job{Job: wire.Job{Program: *program, Budget: j.BuildBudget}})
		if err == nil {
			built.CPU, built.Wall = built.CPU+o.CPU, built.Wall+o.Wall
			o.CPU, o.Wall = 0, 0
		}
		return o, err
	}
	if j.Prepare != nil && !s.prepared {
		if o, err = step(j.Prepare); err != nil {
			return nil, err
		}
		if o.Preparing = o.failed(); o.Preparing {
			return o, nil
		}
		if err := s.tree.Adopt(); err != nil {
			return nil, fmt.Errorf("keeping what was prepared: %w", err)
		}
		s.prepared = true
	}
	if j.Warm {
		return s.runWarm(j)
	}
	if err := s.lay(j); err != nil {
		return nil, err
	}
	if j.Build != nil {
		if o, err = step(j.Build); err != nil {
			return nil, err
		}
		if o.Building = o.failed(); o.Building {
			return o, nil
		}
	}
	return s.runCold(j)
}
