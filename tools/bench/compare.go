//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"time"

	"golang.org/x/sync/errgroup"
)

// The runs of a round.
const (
	inDocker  = "mutbox"
	inProcess = "process"
	oneWorker = "one-worker"
	mutmut    = "mutmut"
	irradiate = "irradiate"
	// testsAlone is a plain run of the suite, and testsPaired two of them side by side.
	testsAlone  = "alone"
	testsPaired = "paired"
)

var pythonPeers = []string{mutmut, irradiate}

// A comparison holds one project's samples by their run.
type comparison struct {
	name    string
	peers   []string
	samples map[string]samples
}

func (b *bench) compareAll(ctx context.Context) error {
	var all []comparison
	for _, p := range projects {
		c, result := b.checkout(p), comparison{p.name, pythonPeers, map[string]samples{}}
		var err error
		if listed(b.projects, p.name) {
			err = b.compare(ctx, c, result)
		} else if b.earlier {
			err = b.readEarlier(c, result)
		}
		if err != nil {
			return err
		}
		if len(result.samples) > 0 {
			all = append(all, result)
		}
	}
	if len(all) == 0 {
		return fmt.Errorf("-projects names none that is known: %s", b.projects)
	}
	printComparisons(os.Stdout, all)
	if b.chart == "" {
		return nil
	}
	return writeChart(b.chart, all)
}

// compare stores its samples too, so that a long benchmark can be run one project at a time.
func (b *bench) compare(ctx context.Context, c checkout, result comparison) error {
	if err := errors.Join(c.install(ctx, b.python, true), b.warmUp(ctx, c)); err != nil {
		return err
	}
	for round, started := 0, time.Now(); round == 0 || round < b.runs && time.Since(started) < b.projectTime; round++ {
		if err := b.round(ctx, c, result); err != nil {
			return err
		}
	}
	stored, err := json.Marshal(result.samples)
	return errors.Join(err, os.WriteFile(b.logPath(c, "samples"), stored, 0o600))
}

func (b *bench) readEarlier(c checkout, result comparison) error {
	stored, err := os.ReadFile(b.logPath(c, "samples"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return errors.Join(err, json.Unmarshal(stored, &result.samples))
}

// warmUp has mutbox compile its supervisor, which a release embeds.
func (b *bench) warmUp(ctx context.Context, c checkout) error {
	if err := c.reset(ctx); err != nil {
		return err
	}
	_, err := b.measure(ctx, c, "doctor", 0, b.mutbox, "doctor", "--sandbox", "docker")
	return err
}

// round runs each tool once, in turn.
func (b *bench) round(ctx context.Context, c checkout, result comparison) error {
	peerLimit := func() time.Duration {
		return max(b.peerTime, time.Duration(result.samples[inDocker].median(wall)*float64(time.Second)))
	}
	for _, step := range []struct {
		name string
		run  func() (sample, error)
	}{
		{inDocker, func() (sample, error) { return b.runMutbox(ctx, c, inDocker, "docker", b.workers) }},
		{mutmut, func() (sample, error) { return b.runMutmut(ctx, c, peerLimit()) }},
		{irradiate, func() (sample, error) { return b.runIrradiate(ctx, c, peerLimit()) }},
		{inProcess, func() (sample, error) { return b.runMutbox(ctx, c, inProcess, "process", b.workers) }},
		{oneWorker, func() (sample, error) { return b.runMutbox(ctx, c, oneWorker, "docker", 1) }},
		{testsAlone, func() (sample, error) { return b.runTests(ctx, c, 1) }},
		{testsPaired, func() (sample, error) { return b.runTests(ctx, c, 2) }},
	} {
		if (step.name == oneWorker || step.name == testsPaired) && !listed(b.oneWorker, c.name) || step.name == inProcess && !listed(b.inProcess, c.name) {
			continue
		}
		s, err := step.run()
		if err = errors.Join(err, endStrays()); err != nil {
			return fmt.Errorf("%s, %s: %w", c.name, step.name, err)
		}
		result.samples[step.name] = append(result.samples[step.name], s)
		s.Detected = nil
		log.Printf("%s, %s: %+v", c.name, step.name, s)
	}
	return nil
}

// runTests times plain runs of the suite side by side. Start is the time of the run before, which had no bytecode.
func (b *bench) runTests(ctx context.Context, c checkout, together int) (s sample, err error) {
	run := func() error {
		took, err := b.measure(ctx, c, "pytest", 0, c.program("python"), "-m", "pytest", "-q", "-p", "no:cacheprovider")
		if err == nil && took.Failed {
			err = errors.New("the tests fail; see " + b.logPath(c, "pytest"))
		}
		return err
	}
	if err := c.reset(ctx); err != nil {
		return s, err
	}
	started := time.Now()
	if err := run(); err != nil {
		return s, err
	}
	s.Start, started = time.Since(started).Seconds(), time.Now()
	var group errgroup.Group
	for range together {
		group.Go(run)
	}
	err = group.Wait()
	s.Wall = time.Since(started).Seconds()
	return s, err
}
