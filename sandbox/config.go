package sandbox

import (
	"cmp"

	"mutbox/images"
)

// The limits that apply where Limits has a zero.
const (
	DefaultMemory = 2 << 30
	DefaultDisk   = 1 << 30
	DefaultPids   = 512
)

// Limits bound what the jobs of one box may use.
type Limits struct {
	// Memory is in bytes. There is no swap.
	Memory int64
	// Disk is the size in bytes of each writable place: the project's copy, the temporary folder and so on.
	Disk int64
	// Pids counts processes and threads.
	Pids int
}

func (l Limits) withDefaults() Limits {
	return Limits{cmp.Or(l.Memory, DefaultMemory), cmp.Or(l.Disk, DefaultDisk), cmp.Or(l.Pids, DefaultPids)}
}

// Config describes the boxes of one run.
type Config struct {
	// Root is the project's absolute path on the host.
	Root        string
	Snapshot    *Snapshot
	Environment images.Environment
	// Mounts are the folders and files that the user asked to share.
	Mounts []images.Mount
	Limits Limits
	// Network is "none" (the default), "host" or the name of one of the engine's networks.
	Network string
	// Runtime names one of the engine's OCI runtimes.
	Runtime string
	// Strict turns a limit that cannot be enforced from a notice into a refusal.
	Strict bool
	// Keep names the folders, such as "__pycache__", in which the bytecode of the project's Python files stays between jobs.
	Keep []string
	// ExactTimes gives laid and restored files the present time, not the next whole second. It is for build tools that
	// compare nanoseconds, and would build a file from the future again and again.
	ExactTimes bool
	// Notice hears of everything that is weaker than was asked for. It may be nil.
	Notice func(string)
	// SetupFailed hears of each box in which the environment's Setup failed. It may be nil.
	SetupFailed func(Result)
}
