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
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// The names of the steps. The first four are mutbox: in Docker, in the process sandbox, with one worker, and its earlier version.
const (
	inDocker  = "mutbox"
	inProcess = "process"
	oneWorker = "one-worker"
	earlier   = "earlier"
	mutmut    = "mutmut"
	irradiate = "irradiate"
	// testsAlone is a plain run of the suite, and testsPaired two of them side by side.
	testsAlone  = "alone"
	testsPaired = "paired"
)

var pythonPeers = []string{mutmut, irradiate}

// A comparison holds one project's samples, by the name of the step that took them.
type comparison struct {
	name string
	// peers are the tools that mutbox is compared with, which may include its earlier version.
	peers   []string
	samples map[string]samples
}

// A step measures one tool once. A round runs each step in turn, so that a slow spell of the machine hits all tools alike.
type step struct {
	name string
	run  func() (sample, error)
}

// comparePython measures the Python projects, prints their tables and draws the chart.
func (b *bench) comparePython(ctx context.Context) (err error) {
	peers := names(b.peers)
	if b.earlier != "" {
		peers = append([]string{earlier}, peers...)
		if b.earlier, err = b.findOrBuild(ctx, b.earlier); err != nil {
			return err
		}
	}
	if err := b.installChosen(ctx); err != nil {
		return err
	}
	var all []comparison
	for _, p := range projects {
		c, result := b.checkout(p), comparison{p.name, peers, map[string]samples{}}
		if listed(b.projects, p.name) {
			err = b.measureProject(ctx, c, result)
		} else if b.stored {
			if err = readJSON(b.logPath(c, "samples"), &result.samples); errors.Is(err, fs.ErrNotExist) {
				err = nil
			}
		}
		if err != nil {
			return err
		}
		if len(result.samples) > 0 {
			all = append(all, result)
		}
	}
	printComparisons(os.Stdout, all)
	if b.chart == "" {
		return nil
	}
	return writeChart(b.chart, all)
}

func (b *bench) measureProject(ctx context.Context, c checkout, result comparison) error {
	if err := b.warmUp(ctx, c, b.mutbox); err != nil {
		return err
	}
	if b.earlier != "" {
		if err := b.warmUp(ctx, c, b.earlier); err != nil {
			return err
		}
	}
	if err := b.runRounds(ctx, c, result, b.pythonSteps(ctx, c, result)); err != nil {
		return err
	}
	for _, other := range []string{earlier, inProcess, oneWorker} {
		differing, _ := result.differences(other)
		for _, difference := range differing {
			log.Printf("%s: %s", c.name, difference)
		}
	}
	return nil
}

// runRounds fills a comparison. It also stores the samples, so that a long benchmark can be run one project at a time.
func (b *bench) runRounds(ctx context.Context, c checkout, result comparison, steps []step) error {
	for round, started := 0, time.Now(); round == 0 || round < b.runs && time.Since(started) < b.projectTime; round++ {
		for _, step := range steps {
			if err := c.reset(ctx); err != nil {
				return err
			}
			s, err := step.run()
			if err = errors.Join(err, endStrays()); err != nil {
				return fmt.Errorf("%s, %s: %w", c.name, step.name, err)
			}
			result.samples[step.name] = append(result.samples[step.name], s)
			log.Printf("%s, %s: %.1f s for %d mutants", c.name, step.name, s.Wall, s.Tested)
		}
	}
	stored, err := json.Marshal(result.samples)
	return errors.Join(err, os.WriteFile(b.logPath(c, "samples"), stored, 0o600))
}

// warmUp has mutbox compile its supervisor now. A release comes with one, so that time must not count.
func (b *bench) warmUp(ctx context.Context, c checkout, mutbox string) error {
	if err := c.reset(ctx); err != nil {
		return err
	}
	_, err := b.measure(ctx, c, launch{log: "doctor"}, mutbox, "doctor", "--sandbox", "docker")
	return err
}

func (b *bench) mutboxStep(ctx context.Context, c checkout, how mutboxRun) step {
	return step{how.name, func() (sample, error) { return b.runMutbox(ctx, c, how) }}
}

func (b *bench) pythonSteps(ctx context.Context, c checkout, result comparison) []step {
	peerLimit := func() time.Duration {
		return max(b.peerTime, time.Duration(result.samples[inDocker].median(wall)*float64(time.Second)))
	}
	ours := func(name, program, sandbox string, workers int) step {
		how := mutboxRun{name: name, program: program, sandbox: sandbox, workers: workers, streams: true, arguments: names(b.paths)}
		if name != earlier {
			how.arguments = append(how.arguments, strings.Fields(b.flags)...)
		}
		return b.mutboxStep(ctx, c, how)
	}
	var steps []step
	add := func(wanted bool, more ...step) {
		if wanted {
			steps = append(steps, more...)
		}
	}
	add(true, ours(inDocker, b.mutbox, "docker", b.workers), step{testsAlone, func() (sample, error) { return b.runTests(ctx, c, 1) }})
	add(b.earlier != "", ours(earlier, b.earlier, "docker", b.workers))
	add(listed(b.peers, mutmut), step{mutmut, func() (sample, error) { return b.runMutmut(ctx, c, peerLimit()) }})
	add(listed(b.peers, irradiate), step{irradiate, func() (sample, error) { return b.runIrradiate(ctx, c, peerLimit()) }})
	add(listed(b.inProcess, c.name), ours(inProcess, b.mutbox, "process", b.workers))
	add(listed(b.oneWorker, c.name), ours(oneWorker, b.mutbox, "docker", 1), step{testsPaired, func() (sample, error) { return b.runTests(ctx, c, 2) }})
	return steps
}

// runTests times plain runs of the suite side by side. One run comes before them to write the bytecode, and FirstVerdict is its time.
func (b *bench) runTests(ctx context.Context, c checkout, together int) (s sample, err error) {
	run := func() error {
		took, err := b.measure(ctx, c, launch{log: "pytest"}, c.program("python"), "-m", "pytest", "-q", "-p", "no:cacheprovider")
		if err == nil && took.Failed {
			err = errors.New("the tests fail; see " + b.logPath(c, "pytest"))
		}
		return err
	}
	started := time.Now()
	if err := run(); err != nil {
		return s, err
	}
	s.FirstVerdict, started = time.Since(started).Seconds(), time.Now()
	var group errgroup.Group
	for range together {
		group.Go(run)
	}
	err = group.Wait()
	s.Wall = time.Since(started).Seconds()
	return s, err
}
