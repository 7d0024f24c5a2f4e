//go:build linux

// Command bench measures mutbox beside other mutation testers, and prints the tables of docs/performance.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A bench holds the settings of one benchmark.
type bench struct {
	dir, mutbox, earlier, python, chart string
	parts, projects, peers              string
	flags, paths                        string
	oneWorker, inProcess, rerunProjects string
	runs, workers, scale, sample        int
	oracleSample, oracleSeed            int
	earlierShare                        float64
	peerShards                          int
	stored                              bool
	projectTime, peerTime, writingTime  time.Duration
}

func main() {
	var b bench
	flag.StringVar(&b.dir, "dir", "", "the folder for projects, environments and logs")
	flag.StringVar(&b.mutbox, "mutbox", "", "the program to measure")
	flag.StringVar(&b.earlier, "earlier", "", "also run this mutbox on the Python and Ruby projects: a program, or a git ref to build")
	flag.StringVar(&b.flags, "flags", "", "more flags for -mutbox on the Python projects, such as those that give the mutants of -earlier")
	flag.StringVar(&b.paths, "paths", "", "have each mutbox mutate only these files of the Python projects; the peers do not heed it")
	flag.StringVar(&b.python, "python", "python3", "the interpreter from which environments are made")
	flag.StringVar(&b.chart, "chart", "", "write the chart to this SVG file")
	flag.StringVar(&b.parts, "parts", "projects,list,scale,go,node,rust,rerun", "what to do; install only fetches the projects, and oracle checks their last verdicts")
	flag.StringVar(&b.projects, "projects", strings.Join(projectNames(), ","), "the Python projects to mutate")
	flag.StringVar(&b.peers, "peers", strings.Join(pythonPeers, ","), "the other tools to run on them")
	flag.StringVar(&b.oneWorker, "one-worker", "markupsafe,itsdangerous", "the projects that also run with one worker")
	flag.StringVar(&b.inProcess, "process", "markupsafe,itsdangerous,click", "the projects that also run in the process sandbox")
	flag.StringVar(&b.rerunProjects, "rerun-projects", strings.Join(editedNames(), ","), "the projects on which the part rerun times watch, retest, a second run and --diff")
	flag.DurationVar(&b.writingTime, "writing-time", 12*time.Second, "how long watch stands idle before the new test is saved")
	flag.Float64Var(&b.earlierShare, "earlier-share", 1, "have -earlier run this share of a Ruby project's mutants, and estimate the rest")
	flag.IntVar(&b.peerShards, "peer-shards", 1, "have cargo-mutants run one in this many of its mutants, and estimate the rest")
	flag.BoolVar(&b.stored, "stored", false, "also show the other projects, as they were last measured")
	flag.IntVar(&b.runs, "runs", 3, "the rounds for each project")
	flag.IntVar(&b.workers, "workers", 2, "the workers of each tool")
	flag.IntVar(&b.scale, "scale", 100_000, "the mutants of the larger generated project")
	flag.IntVar(&b.sample, "irradiate-sample", 0, "have irradiate run at most this many mutants, and estimate the rest")
	flag.IntVar(&b.oracleSample, "oracle-sample", 0, "have the oracle check this many mutants of each project, and not all")
	flag.IntVar(&b.oracleSeed, "oracle-seed", 0, "draw another sample for the oracle")
	flag.DurationVar(&b.projectTime, "project-time", time.Hour, "begin no further round on a project after this long")
	flag.DurationVar(&b.peerTime, "peer-time", time.Hour, "stop a peer after this long, though never before mutbox's own time")
	flag.Parse()
	log.SetFlags(log.Ltime)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := b.run(ctx)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(ctx context.Context) (err error) {
	if b.dir == "" || b.mutbox == "" || b.projects == "" || min(b.runs, b.peerShards) < 1 {
		return errors.New("-dir, -mutbox, -projects, and at least one run and one shard are needed")
	}
	for _, path := range []*string{&b.dir, &b.mutbox} {
		if *path, err = filepath.Abs(*path); err != nil {
			return err
		}
	}
	parts := map[string]func(context.Context) error{
		"install": b.installChosen, "projects": b.comparePython, "oracle": b.askOracle, "list": b.listDjango, "scale": b.scaleUp,
		"go": b.hold(golang), "node": b.hold(node), "rust": b.hold(rust), "ruby": b.compareRuby, "rerun": b.rerun,
	}
	err = errors.Join(
		checkNames("-parts", b.parts, slices.Sorted(maps.Keys(parts))),
		checkNames("-projects", b.projects, projectNames()),
		checkNames("-others", *otherProjects, otherNames()),
		checkNames("-rerun-projects", b.rerunProjects, editedNames()),
		checkNames("-peers", b.peers, pythonPeers))
	if err != nil {
		return err
	}
	if err := errors.Join(adoptStrays(), os.MkdirAll(filepath.Join(b.dir, "logs"), 0o755)); err != nil {
		return err
	}
	for _, name := range names(b.parts) {
		if err := parts[name](ctx); err != nil {
			return err
		}
	}
	return nil
}

func names(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}

func listed(list, name string) bool { return slices.Contains(names(list), name) }

func checkNames(option, list string, known []string) error {
	for _, name := range names(list) {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%s has %q, and knows only %q", option, name, known)
		}
	}
	return nil
}
