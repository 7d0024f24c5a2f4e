package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"mutbox/sandbox/internal/supervisor/files"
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
	if j.Update != nil {
		return &outcome{Result: wire.Result{Ending: wire.Exited}}, s.update(j.Update)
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

// update changes what the folders are put back to. No server is running, since the job is not warm.
func (s *supervisor) update(update *wire.Update) error {
	for _, name := range update.Derived {
		if err := files.RemoveAll(path.Join(s.setup.Cache, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("emptying the cache: %w", err)
		}
	}
	return s.tree.Update(update.Removed, bytes.NewReader(update.Archive))
}
