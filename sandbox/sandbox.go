package sandbox

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"mutbox/internal/fault"
)

// A starter starts one box of a run.
type starter func(context.Context) (*Box, error)

// A Sandbox starts the boxes of one run, and removes them all at its end.
type Sandbox struct {
	start starter
	// removeAll ends the boxes that are left, once none is starting.
	removeAll func() error
	imageEnv  []string
	imageID   string

	closed     context.Context
	markClosed context.CancelFunc
	// starting is held for reading by each Start, so that Close misses no box.
	starting sync.RWMutex
}

var errSandboxClosed = errors.New("the sandbox is closed")

// Prepare checks cfg against the engine and makes what its boxes have in common. It starts none.
func (e *Engine) Prepare(ctx context.Context, cfg Config) (*Sandbox, error) {
	if cfg.Snapshot == nil || !filepath.IsAbs(cfg.Root) {
		return nil, fault.Fail("a sandbox needs a snapshot and the project's absolute path")
	}
	if min(cfg.Limits.Memory, cfg.Limits.Disk, int64(cfg.Limits.Pids)) < 0 {
		return nil, fault.Refuse("--memory, --disk and --pids cannot be negative")
	}
	cfg.Root, cfg.Limits, cfg.Notice = filepath.Clean(cfg.Root), cfg.Limits.withDefaults(), onceEach(cfg.Notice)
	if err := cfg.Snapshot.checkFits(cfg.Limits.Disk); err != nil {
		return nil, err
	}
	cfg.Snapshot.noticeLeftOut(cfg.Notice)
	cfg.Snapshot.noticeDamage(cfg.Notice)
	discardDamagedSupervisors(cfg.Notice)
	for _, text := range e.notices {
		cfg.Notice(text)
	}

	s := &Sandbox{}
	if e.docker == nil {
		if err := checkLocalConfig(cfg); err != nil {
			return nil, err
		}
		start, err := e.prepareLocal(cfg)
		if err != nil {
			return nil, err
		}
		boxes := &localBoxes{startOne: start}
		s.start, s.removeAll = boxes.start, boxes.closeAll
	} else {
		run, err := e.prepareContainers(ctx, cfg)
		if err != nil {
			return nil, err
		}
		s.start, s.removeAll, s.imageEnv = run.start, run.removeAll, run.image.variables()
		if cfg.Environment.Image != "" {
			s.imageID = run.image.id
		}
		if cfg.Environment.Setup != nil {
			s.start = withSetup(run.start, cfg, s.imageEnv)
		}
	}
	s.closed, s.markClosed = context.WithCancel(context.Background())
	return s, nil
}

// ImageEnv returns the variables that the user's image sets, but for PATH and those that the supervisor owns.
// Programs in such an image expect them, so they belong at the front of a job's Env.
func (s *Sandbox) ImageEnv() []string { return slices.Clone(s.imageEnv) }

// ImageID changes when the name of the user's image comes to mean another one. Without such an image it is empty.
func (s *Sandbox) ImageID() string { return s.imageID }

// Start returns a new box with its own copy of the snapshot. Many may start at once.
func (s *Sandbox) Start(ctx context.Context) (*Box, error) {
	s.starting.RLock()
	defer s.starting.RUnlock()
	if s.closed.Err() != nil {
		return nil, errSandboxClosed
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.closed, cancel)()
	return s.start(ctx)
}

// Close removes every box of this run, busy or not. It works after the run's context is cancelled.
func (s *Sandbox) Close() error {
	s.markClosed()
	s.starting.Lock()
	defer s.starting.Unlock()
	return s.removeAll()
}

// onceEach passes each text on once, however many boxes come upon it.
func onceEach(notice func(string)) func(string) {
	var said sync.Map
	return func(text string) {
		if _, again := said.LoadOrStore(text, true); !again && notice != nil {
			notice(text)
		}
	}
}

// inParallel calls do for all items at once, and joins the errors.
func inParallel[T any](items []T, do func(T) error) error {
	var group sync.WaitGroup
	errs := make([]error, len(items))
	for i, item := range items {
		group.Go(func() { errs[i] = do(item) })
	}
	group.Wait()
	return errors.Join(errs...)
}

func needsDocker(what string) error {
	return fault.Refuse("%s needs Docker, and the tests would run without it", what).WithHint("start a Docker engine and pass --sandbox docker")
}

// checkLocalConfig refuses what only Docker can give.
func checkLocalConfig(cfg Config) error {
	switch {
	case cfg.Strict:
		return needsDocker("--untrusted")
	case cfg.Environment.Image != "":
		return needsDocker("--image")
	case cfg.Runtime != "":
		return needsDocker("--runtime")
	case cfg.Network != "" && cfg.Network != "none" && cfg.Network != "host":
		return needsDocker("a named --network")
	}
	return nil
}

// localBoxes are the boxes of a run with no Docker.
type localBoxes struct {
	startOne starter
	mu       sync.Mutex
	started  []*Box
}

func (p *localBoxes) start(ctx context.Context) (*Box, error) {
	box, err := p.startOne(ctx)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.started = append(p.started, box)
	return box, nil
}

func (p *localBoxes) closeAll() error {
	started := p.started
	p.started = nil
	return inParallel(started, (*Box).Close)
}
