//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"
)

// A contest sets mutbox against the usual tool of one language.
type contest struct {
	peer     string
	projects []project
	// install is a shell command that puts the peer in $TOOLS, and fetch one that puts $NAME $VERSION in $PROJECT.
	install, fetch string
	// warm, if any, fills the caches that a user of the peer would have.
	warm []string
	// run returns the peer's command, and count reads how many of its mutants ran tests.
	run   func(b *bench, c checkout) []string
	count func(c checkout) (int, error)
}

func (b *bench) tools(peer string) string { return filepath.Join(b.dir, peer) }

func readJSON(path string, into any) error {
	text, err := os.ReadFile(path)
	return errors.Join(err, json.Unmarshal(text, into))
}

// setUp does what has not been done before.
func (k contest) setUp(ctx context.Context, b *bench, c checkout) error {
	base := filepath.Dir(c.root)
	shell := func(script string) []string {
		variables := []string{"TOOLS=" + b.tools(k.peer), "NAME=" + c.name, "VERSION=" + c.version, "PROJECT=" + c.root}
		return append(append([]string{"env", "-C", base}, append(variables, c.needs...)...), "sh", "-c", script)
	}
	if _, err := os.Stat(c.clean); err != nil {
		err := runAll(ctx, []string{"rm", "-rf", base}, []string{"mkdir", "-p", base}, shell(k.fetch), []string{"mv", c.root, c.clean})
		if err != nil {
			return err
		}
	}
	if _, err := os.Stat(b.tools(k.peer)); err != nil {
		return runAll(ctx, shell(k.install))
	}
	return nil
}

// hold returns the part of the benchmark that runs a contest.
func (b *bench) hold(k contest) func(context.Context) error {
	return func(ctx context.Context) error {
		var all []comparison
		for _, p := range k.projects {
			c, result := b.checkout(p), comparison{name: p.name, peers: []string{k.peer}, samples: map[string]samples{}}
			if err := k.setUp(ctx, b, c); err != nil {
				return err
			}
			if err := b.warmUp(ctx, c); err != nil {
				return err
			}
			for round, started := 0, time.Now(); round == 0 || round < b.runs && time.Since(started) < b.projectTime; round++ {
				if err := k.round(ctx, b, c, result); err != nil {
					return fmt.Errorf("%s: %w", c.name, err)
				}
			}
			all = append(all, result)
		}
		if printContest(os.Stdout, all); all[0].samples[inDocker][0].Switched > 0 {
			printSwitched(os.Stdout, all)
		}
		return nil
	}
}

func (k contest) round(ctx context.Context, b *bench, c checkout, result comparison) error {
	ours, err := b.runMutbox(ctx, c, inDocker, "docker", b.workers)
	if err := errors.Join(err, c.reset(ctx)); err != nil {
		return err
	}
	if k.warm != nil {
		if _, err := b.measure(ctx, c, "warm", 0, k.warm...); err != nil {
			return err
		}
	}
	var theirs sample
	// Survivors make some peers exit with an error, so only their results tell whether they ran.
	if theirs.cost, err = b.measure(ctx, c, k.peer, b.peerTime, k.run(b, c)...); err == nil {
		theirs.Tested, err = k.count(c)
	}
	result.samples[inDocker], result.samples[k.peer] = append(result.samples[inDocker], ours), append(result.samples[k.peer], theirs)
	log.Printf("%s: %.1f s for %d mutants, and %s %.1f s for %d", c.name, ours.Wall, ours.Tested, k.peer, theirs.Wall, theirs.Tested)
	return errors.Join(err, endStrays())
}
