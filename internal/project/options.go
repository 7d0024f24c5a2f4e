package project

import (
	"runtime"

	"mutbox/images"
	"mutbox/mutators"
	"mutbox/reports"
)

// Options are what the user has said about the project: where it is, what to mutate and how its tests start.
// The configuration has validated them. Relative paths have slashes, and start from Root.
type Options struct {
	// Root is the project's folder: absolute, with symlinks resolved.
	Root string
	// Cwd is the package that is mutated and tested, or "" for all of the project.
	Cwd string
	// Files are the globs that choose what the snapshot holds.
	Files []string
	// Planted has contents that stand in for those of some files, in the sandbox too. A file with nil is left out.
	Planted map[string][]byte

	// These choose the mutants, as the flags of the same names do. Each extension has its leading dot.
	Paths, Mutate, Ignore, Extensions []string
	Languages                         []mutators.Language
	Mutants, Operators, SkipOperators []string
	Noise                             []string
	NoPragmas, WellTyped              bool
	Choice                            Choice

	// Command is the user's own test command, and Build a shell command to run before it.
	Command []string
	Build   string
	// TypeChecker is the name of a known one, or a shell command.
	TypeChecker           string
	TestsDirs, PytestArgs []string
	Python                string
	// ProjectChosePython is true if Python comes from the project's own file, which the user has not trusted.
	ProjectChosePython bool

	// Env is auto, host or build. Image is the user's own, and BaseImage the one that a built environment starts from.
	Env, Image, BaseImage string
	// OnHost is true if the tests run unconfined, and so have this machine's system and all its files.
	OnHost  bool
	Mounts  []images.Mount
	PassEnv []string // NAME=VALUE
}

// Borrows reports whether the tests run with this machine's toolchain.
func (o *Options) Borrows() bool { return o.Image == "" && o.Env != "build" }

// OS names the system that the tests run on, as GOOS does.
func (o *Options) OS() string {
	if o.OnHost {
		return runtime.GOOS
	}
	return "linux"
}

// Choice narrows the mutants within the files in scope.
type Choice struct {
	Diff                 string
	DiffLines, DiffCode  bool
	Functions, SkipLines []string
	// Places has all paths that were named, if any of them came with lines.
	Places []reports.Place
	// A sample has a share or a count.
	SampleShare             float64
	SampleCount, SampleSeed int
	// Shard counts from 1 to Shards, which is 0 for a whole run.
	Shard, Shards int
}

// PlaceNames returns Places as the command line takes them.
func (c Choice) PlaceNames() (names []string) {
	for _, place := range c.Places {
		names = append(names, place.String())
	}
	return names
}

// Samples reports whether only a sample is asked for.
func (c Choice) Samples() bool { return c.SampleShare > 0 || c.SampleCount > 0 }
