// Package config turns flags, MUTBOX_ variables and the project's
// configuration file into one validated Config.
package config

import (
	"log/slog"
	"time"

	"mutbox/images"
	"mutbox/mutators"
)

// Config is everything a command needs to know, validated.
type Config struct {
	// Root is the project's folder: absolute, with symlinks resolved.
	Root string
	// Dir is the folder that paths typed by the user start from: Root or one inside it.
	Dir string
	// Cwd is the package that is mutated and tested, as a slash path below Root, or "" for all of the project.
	Cwd string
	// Paths are slash paths relative to Root that exist and lie inside it.
	Paths         []string
	Mutate        []string
	Ignore        []string
	Extensions    []string // each with its leading dot
	Languages     []mutators.Language
	Files         []string
	Mutants       []string
	Operators     []string
	SkipOperators []string
	NoPragmas     bool
	Choice        Choice
	CoveredOnly   bool
	// Narrowed is true if this run's scope is not simply the one that the project's configuration gives, shards aside.
	Narrowed bool

	Python     string
	TestsDirs  []string
	PytestArgs []string
	Command    []string
	Build      string // a shell command
	// TypeChecker is the name of a known one, or a shell command.
	TypeChecker string
	NoStats     bool
	// ProjectChosePython is true if Python comes from the project's own file, which the user has not trusted.
	ProjectChosePython bool

	Isolate           bool
	VerifySurvivors   bool
	FlakyRuns         int
	FlakyRunsGiven    bool
	TimeoutMultiplier float64
	Timeout           time.Duration // 0 = derived from the baseline
	BaselineTimeout   time.Duration
	MaxTime           time.Duration // 0 = none

	Sandbox   string // auto, docker, builtin or process
	Env       string // auto, host or build
	Image     string
	BaseImage string
	Install   Install
	Yes       bool
	CopyGit   bool
	Untrusted bool
	Workers   int // 0 = auto
	Memory    int64
	Disk      int64
	Pids      int
	Network   string
	Runtime   string
	Mounts    []images.Mount
	PassEnv   []string // NAME=VALUE

	Rounds Rounds
	Stream Stream
	Gate   Gate
	Cache  Cache

	NoCache  bool
	Reports  []Output
	LogLevel slog.Level
	// Notices tell the user what was ignored or assumed while loading.
	Notices []string
	// Script names another tool's configuration that is a program. Load takes what it gives as Input.Evaluated.
	Script string
	// ScriptMayGate is true unless that program plainly sets no threshold.
	ScriptMayGate bool
}

// Output is one report to write.
type Output struct {
	Format string
	Path   string // absolute, or "-" for standard output
}
