// Package config turns flags, MUTBOX_ variables and the project's
// configuration file into one validated Config.
package config

import (
	"log/slog"
	"time"

	"mutbox/internal/gate"
	"mutbox/internal/project"
	"mutbox/sandbox"
)

// Config is everything a command needs to know, validated.
type Config struct {
	project.Options
	// Dir is the folder that paths typed by the user start from: Root or one inside it.
	Dir         string
	CoveredOnly bool
	// Narrowed is true if this run's scope is not simply the one that the project's configuration gives, shards aside.
	Narrowed bool

	NoStats bool

	Isolate           bool
	VerifySurvivors   bool
	FlakyRuns         int
	TimeoutMultiplier float64
	Timeout           time.Duration // 0 = derived from the baseline
	BaselineTimeout   time.Duration
	MaxTime           time.Duration // 0 = none

	Sandbox   string // one of backends.Choices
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
	Cluster   sandbox.Cluster

	Rounds Rounds
	Stream Stream
	Gate   gate.Rules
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
