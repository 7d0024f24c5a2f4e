// Package sandbox runs a project's tests away from the project itself. A Snapshot is a frozen copy of the project, a Box
// is one writable copy with a supervisor that runs jobs in it, and a Backend is the place where boxes run.
package sandbox

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"mutbox/images"
	"mutbox/internal/fault"
)

// setupTime bounds an environment's setup command, which may compile a project's extensions.
const setupTime = 15 * time.Minute

// A Sandbox starts the boxes of one run, and removes them all at its end.
type Sandbox struct {
	Launcher
	cfg Config
	// open has a key for each *Box that is not removed yet.
	open    sync.Map
	opened  openedLog
	updates updates

	closed     context.Context
	markClosed context.CancelFunc
	// starting is held for reading by each Start, so that Close misses no box.
	starting sync.RWMutex
}

// Prepare checks cfg against a back end, and makes what the boxes of a run share. It starts no box.
func Prepare(ctx context.Context, backend Backend, cfg Config) (*Sandbox, error) {
	if cfg.Snapshot == nil || !filepath.IsAbs(cfg.Root) {
		return nil, fault.Fail("a sandbox needs a snapshot and the project's absolute path")
	}
	cfg.Root, cfg.Limits = filepath.Clean(cfg.Root), cfg.Limits.WithDefaults()
	if err := cfg.check(backend.Info().Traits); err != nil {
		return nil, err
	}
	cfg.Snapshot.tell(cfg.Notice)
	DiscardDamagedSupervisors(cfg.Notice)
	launcher, err := backend.Prepare(ctx, cfg)
	if err != nil {
		return nil, err
	}
	var setup []string
	if launcher.ImageEnv, setup = images.CutSetup(launcher.ImageEnv); cfg.Environment.Setup == nil {
		cfg.Environment.Setup = setup
	}
	s := &Sandbox{Launcher: launcher, cfg: cfg}
	s.closed, s.markClosed = context.WithCancel(context.Background())
	return s, nil
}

// Start returns a new box with its own copy of the snapshot. Many may start at once.
func (s *Sandbox) Start(ctx context.Context) (*Box, error) {
	s.starting.RLock()
	defer s.starting.RUnlock()
	if s.closed.Err() != nil {
		return nil, errors.New("the sandbox is closed")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.closed, cancel)()
	box, err := s.Launcher.Start(ctx)
	if err != nil {
		return nil, err
	}
	box.opened = &s.opened
	s.track(box)
	if err = s.catchUp(ctx, box); err == nil {
		err = s.setUpEnvironment(ctx, box)
	}
	if err != nil {
		return nil, errors.Join(err, box.Close())
	}
	return box, nil
}

// track remembers a box until it is removed. A box that could not be removed stays, so that Close reports it.
func (s *Sandbox) track(box *Box) {
	s.open.Store(box, nil)
	remove := box.remove
	box.remove = func() error {
		err := remove()
		if err == nil {
			s.open.Delete(box)
		}
		return err
	}
}

// setUpEnvironment runs the environment's setup command. The tests may not need it, so its failure is only reported.
func (s *Sandbox) setUpEnvironment(ctx context.Context, box *Box) error {
	if s.cfg.Environment.Setup == nil {
		return nil
	}
	result, err := box.Run(ctx, Job{
		Prepare: &Program{Argv: s.cfg.Environment.Setup, Env: s.ImageEnv}, Program: Program{Argv: []string{"true"}}, BuildBudget: Budget{Wall: setupTime},
	})
	if result.Preparing && s.cfg.SetupFailed != nil {
		s.cfg.SetupFailed(result)
	}
	return err
}

// Close removes every box of this run, busy or not. It works after the run's context is cancelled.
func (s *Sandbox) Close() error {
	s.markClosed()
	s.starting.Lock()
	defer s.starting.Unlock()
	var closing errgroup.Group
	for box := range s.open.Range {
		closing.Go(box.(*Box).Close)
	}
	err := closing.Wait()
	if s.Finish != nil {
		s.Finish()
	}
	return err
}
