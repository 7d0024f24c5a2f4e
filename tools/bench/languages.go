//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

var otherProjects = flag.String("others", "", "run only these of the projects in Go, JavaScript, Ruby and Rust; the parts install and oracle then take those")

var contests = []contest{golang, node, ruby, rust}

func otherNames() (all []string) {
	for _, k := range contests {
		for _, p := range k.projects {
			all = append(all, p.name)
		}
	}
	return all
}

// A contest compares mutbox with the usual mutation tester of one language, its peer.
type contest struct {
	peer     string
	projects []project
	// install is a shell command that puts the peer in $TOOLS, if it needs that, and fetch one that puts $NAME $VERSION in $PROJECT.
	install, fetch string
	// warm, if any, fills the caches that a user of the peer would have.
	warm []string
	// oracle has the arguments that give scripts/oracle.py its commands. Those see the project's variables.
	oracle []string
	// run returns the peer's command, and count reads how many of its mutants ran tests.
	run   func(b *bench, c checkout) []string
	count func(b *bench, c checkout, s *sample) error
}

func (b *bench) tools(peer string) string { return filepath.Join(b.dir, peer) }

func readJSON(path string, into any) error {
	text, err := os.ReadFile(path)
	return errors.Join(err, json.Unmarshal(text, into))
}

// shell returns the command that runs one of the contest's scripts.
func (k contest) shell(b *bench, c checkout, script string) []string {
	variables := []string{"TOOLS=" + b.tools(k.peer), "NAME=" + c.name, "VERSION=" + c.version, "PROJECT=" + c.root}
	return append(append([]string{"env", "-C", filepath.Dir(c.root)}, append(variables, c.variables...)...), "sh", "-c", script)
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
	if _, err := os.Stat(b.tools(k.peer)); err != nil && k.install != "" {
		return runAll(ctx, k.shell(b, c, k.install))
	}
	return nil
}

// chosen returns the projects that -others names, or all if it is empty.
func (k contest) chosen() []project {
	return slices.DeleteFunc(slices.Clone(k.projects), func(p project) bool { return *otherProjects != "" && !listed(*otherProjects, p.name) })
}

// hold returns the part of the benchmark that runs a contest.
func (b *bench) hold(k contest) func(context.Context) error {
	return func(ctx context.Context) error {
		var all []comparison
		chosen := k.chosen()
		if len(chosen) == 0 {
			return fmt.Errorf("-others has none of the projects that run beside %s", k.peer)
		}
		for _, p := range chosen {
			c, result := b.checkout(p), comparison{name: p.name, peers: []string{k.peer}, samples: map[string]samples{}}
			if err := k.setUp(ctx, b, c); err != nil {
				return err
			}
			if err := b.warmUp(ctx, c, b.mutbox); err != nil {
				return err
			}
			steps := []step{{inDocker, func() (sample, error) { return b.runWithoutBuilds(ctx, c) }}, {k.peer, func() (sample, error) { return k.runPeer(ctx, b, c) }}}
			if err := b.runRounds(ctx, c, result, steps); err != nil {
				return err
			}
			all = append(all, result)
		}
		printContest(os.Stdout, all)
		return nil
	}
}

// runWithoutBuilds has mutbox build the dependencies in each round, as the peer does.
func (b *bench) runWithoutBuilds(ctx context.Context, c checkout) (sample, error) {
	if err := os.RemoveAll(filepath.Join(b.cacheHome(), "mutbox", "builds")); err != nil {
		return sample{}, err
	}
	return b.runMutbox(ctx, c, b.usualRun(inDocker))
}

// withMemoryLimit gives each process of a peer 4 GiB. The peers set no limit, and a runaway mutant can take the machine down.
var withMemoryLimit = []string{"prlimit", "--data=4294967296"}

func (k contest) runPeer(ctx context.Context, b *bench, c checkout) (s sample, err error) {
	if k.warm != nil {
		if _, err := b.measure(ctx, c, launch{log: "warm"}, k.warm...); err != nil {
			return s, err
		}
	}
	// Survivors make some peers exit with an error, so only their results tell whether they ran.
	if s.cost, err = b.measure(ctx, c, launch{log: k.peer, limit: b.peerTime}, slices.Concat(withMemoryLimit, k.run(b, c))...); err == nil {
		err = k.count(b, c, &s)
	}
	return s, err
}
