//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
)

// A contest compares mutbox with the usual mutation tester of one language, its peer.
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

// shell returns the command that runs one of the contest's scripts.
func (k contest) shell(b *bench, c checkout, script string) []string {
	variables := []string{"TOOLS=" + b.tools(k.peer), "NAME=" + c.name, "VERSION=" + c.version, "PROJECT=" + c.root}
	return append(append([]string{"env", "-C", filepath.Dir(c.root)}, append(variables, c.needs...)...), "sh", "-c", script)
}

// fetchOnce fetches the project, unless an earlier benchmark has.
func (k contest) fetchOnce(ctx context.Context, b *bench, c checkout) error {
	if _, err := os.Stat(c.clean); err == nil {
		return nil
	}
	base := filepath.Dir(c.root)
	return runAll(ctx, []string{"rm", "-rf", base}, []string{"mkdir", "-p", base}, k.shell(b, c, k.fetch), []string{"mv", c.root, c.clean})
}

// setUp fetches the project and installs the peer, unless an earlier benchmark has.
func (k contest) setUp(ctx context.Context, b *bench, c checkout) error {
	if err := k.fetchOnce(ctx, b, c); err != nil {
		return err
	}
	if _, err := os.Stat(b.tools(k.peer)); err != nil {
		return runAll(ctx, k.shell(b, c, k.install))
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
			if err := b.warmUp(ctx, c, b.mutbox); err != nil {
				return err
			}
			steps := []step{b.mutboxStep(ctx, c, b.usualRun(inDocker)), {k.peer, func() (sample, error) { return k.runPeer(ctx, b, c) }}}
			if err := b.runRounds(ctx, c, result, steps); err != nil {
				return err
			}
			all = append(all, result)
		}
		printContest(os.Stdout, all)
		return nil
	}
}

func (k contest) runPeer(ctx context.Context, b *bench, c checkout) (s sample, err error) {
	if k.warm != nil {
		if _, err := b.measure(ctx, c, launch{log: "warm"}, k.warm...); err != nil {
			return s, err
		}
	}
	// Survivors make some peers exit with an error, so only their results tell whether they ran.
	if s.cost, err = b.measure(ctx, c, launch{log: k.peer, limit: b.peerTime}, k.run(b, c)...); err == nil {
		s.Tested, err = k.count(c)
	}
	return s, err
}
