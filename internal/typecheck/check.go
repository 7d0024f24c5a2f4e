package typecheck

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"maps"
	"path"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"mutbox/internal/engine"
	"mutbox/internal/fault"
	"mutbox/internal/lang"
	"mutbox/internal/lang/all"
	"mutbox/internal/model"
	"mutbox/sandbox"
)

const (
	// maxOutput bounds what is kept of one run.
	maxOutput = 64 << 20
	// maxBoxes bounds the boxes in which one run is tried.
	maxBoxes = 20
)

// packageBins are those of every language, since a checker for one may be a package of another, as pyright is.
var packageBins = all.Collect(func(info lang.Info) []string { return info.PackageBins })

// Options describe one check. The runner gives the checker the tests' environment, in which it starts in Dir.
type Options struct {
	Mutants []*model.Mutant
	Runner  lang.Runner
	Start   func(context.Context) (engine.Box, error)
	Workers int
	Timeout time.Duration
	Dir     string
	Log     *slog.Logger
}

// Check returns the first error of each mutant that, by itself, gives a line more errors than it had.
func (c Checker) Check(ctx context.Context, options Options) (map[string]string, error) {
	groups, rejected := pack(options.Mutants), map[string]string{}
	var mu sync.Mutex
	var taken atomic.Int64
	var unavailable error
	workers, ctx := errgroup.WithContext(ctx)
	// A worker whose box is late, or never comes, leaves the groups to the others.
	wanted, allTaken := context.WithCancel(ctx)
	defer allTaken()
	for number := range min(options.Workers, len(groups)) {
		workers.Go(func() error {
			s := &session{Checker: c, Options: options, number: number, rejected: map[string]string{}}
			defer s.end()
			err := s.begin(wanted)
			if wanted.Err() != nil {
				return context.Cause(ctx)
			}
			late := errors.Is(err, sandbox.ErrUnavailable)
			for err == nil {
				at := int(taken.Add(1)) - 1
				if at >= len(groups) {
					allTaken()
					break
				}
				err = s.judge(ctx, groups[at])
			}
			mu.Lock()
			defer mu.Unlock()
			if maps.Copy(rejected, s.rejected); late {
				unavailable, err = err, nil
			}
			return err
		})
	}
	if err := workers.Wait(); err != nil || int(taken.Load()) >= len(groups) {
		return rejected, err
	}
	return rejected, unavailable
}

// A session is one worker's box, with what the checker said there of the unchanged code.
type session struct {
	Checker
	Options
	engine.Box
	number   int
	usual    map[place]int
	passes   bool
	rejected map[string]string
}

func (s *session) Worker() int { return s.number }

func (s *session) end() {
	if s.Box != nil {
		_ = s.Close() // the sandbox removes what is left
		s.Box = nil
	}
}

func (s *session) begin(ctx context.Context) error {
	complaints, outcome, err := s.run(ctx, nil)
	if err != nil {
		return err
	}
	s.usual, s.passes = map[place]int{}, outcome.Kind == model.Passed
	for _, c := range complaints {
		if !c.isLint() {
			s.usual[c.place]++
		}
	}
	if !s.passes && (len(complaints) == 0 || outcome.ExitCode < 0 || s.maxStatus > 0 && outcome.ExitCode > s.maxStatus) {
		return fault.Refuse("the type checker does not get through the unchanged code: %s", lang.Gist(outcome.Output)).
			WithHint("install %.80s beside the tests' own packages, and check that it runs with no network", s.name)
	}
	return nil
}

type cappedBuffer struct{ bytes.Buffer }

func (b *cappedBuffer) Write(p []byte) (int, error) {
	b.Buffer.Write(p[:min(len(p), maxOutput-b.Len())])
	return len(p), nil
}

// run goes on in another box if its own is taken away.
func (s *session) run(ctx context.Context, group []suspect) ([]complaint, model.Outcome, error) {
	for range maxBoxes - 1 {
		if complaints, outcome, err := s.runOnce(ctx, group); !errors.Is(err, sandbox.ErrTakenAway) {
			return complaints, outcome, err
		}
		s.end()
	}
	return s.runOnce(ctx, group)
}

func (s *session) runOnce(ctx context.Context, group []suspect) (_ []complaint, outcome model.Outcome, err error) {
	if s.Box == nil {
		if s.Box, err = s.Start(ctx); err != nil {
			s.Box = nil
			return nil, outcome, err
		}
	}
	paths := s.Paths()
	argv := []string{"sh", "-c", s.script, paths.Cache}
	for _, name := range s.files {
		argv = append(argv, path.Join(paths.Root, name))
	}
	program, output := s.Runner.Program(s, argv), &cappedBuffer{}
	program.Dir, program.Env = s.Dir, lang.Env(program.Env).Prepend("PATH", path.Join(paths.Root, s.Dir), packageBins...)
	result, err := s.Run(ctx, sandbox.Job{Program: program, Files: filesOf(group), Budget: sandbox.Budget{Wall: s.Timeout}, Combined: output})
	if result.Spoiled {
		s.end()
	}
	outcome = lang.ByEnding(result)
	outcome.Output = output.Bytes()
	s.Log.Debug("type check", "mutants", len(group), "took", result.Wall)
	return s.read(output.String(), paths.Root, s.Dir), outcome, err
}

// judge clears a group that has no new errors. It rejects a mutant only on a run that has no other.
func (s *session) judge(ctx context.Context, group []suspect) error {
	complaints, outcome, err := s.run(ctx, group)
	if err != nil || outcome.Kind == model.Passed {
		return err
	}
	errors := s.newErrors(group, complaints)
	// A command of the user's may name no place. One that a limit stopped has rejected nothing.
	if len(errors) == 0 && !slices.ContainsFunc(complaints, complaint.isLint) && s.passes && !s.known && outcome.ExitCode > 0 {
		errors = []complaint{{text: lang.Gist(outcome.Output)}}
	}
	if len(errors) == 0 {
		return nil
	}
	if len(group) == 1 {
		s.rejected[group[0].ID] = errors[0].text
		return nil
	}
	for _, part := range split(group, errors) {
		if err := s.judge(ctx, part); err != nil {
			return err
		}
	}
	return nil
}

// newErrors returns the errors beyond those that each line had, at their places in the unchanged code.
func (s *session) newErrors(group []suspect, complaints []complaint) (errors []complaint) {
	allowed := map[place]int{}
	for at, count := range s.usual {
		allowed[folded(group, at)] += count
	}
	for _, c := range complaints {
		if c.isLint() {
			continue
		}
		c.place = unmoved(group, c.place)
		if allowed[c.place]--; allowed[c.place] < 0 {
			errors = append(errors, c)
		}
	}
	return errors
}
