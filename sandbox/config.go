package sandbox

import (
	"mutbox/images"
	"mutbox/internal/fault"
)

// Config describes the boxes of one run.
type Config struct {
	// Root is the project's absolute path on the host.
	Root        string
	Snapshot    *Snapshot
	Environment images.Environment
	// Mounts are the folders and files that the user asked to share.
	Mounts []images.Mount
	// Neighbours are copies of what the project needs from around it, each with the path that it stands for.
	Neighbours []images.Mount
	Limits     Limits
	// Network is "none" (the default), "host" or the name of one of the back end's networks.
	Network string
	// Runtime names one of the back end's OCI runtimes.
	Runtime string
	// Strict turns a limit that cannot be enforced from a notice into a refusal.
	Strict bool
	// Keep names the folders, such as "__pycache__", in which the bytecode of the project's Python files stays between jobs.
	Keep []string
	// Derived names the entries of Paths.Cache that an update removes, because they hold for one snapshot only.
	Derived []string
	// ExactTimes gives replaced and restored files the present time, not the next whole second. It is for build tools that
	// compare nanoseconds, and would build a file from the future again and again.
	ExactTimes bool
	// Notice is called for each protection that is weaker than the user asked for. Boxes may call it at once, with the same text.
	Notice func(string)
	// SetupFailed is called for each box in which the environment's Setup failed. It may be nil.
	SetupFailed func(Result)
}

// check refuses a config that is out of range, or that a back end with these traits cannot serve.
func (c Config) check(traits Traits) error {
	switch containers := traits.Has(RunsImages); {
	case min(c.Limits.Memory, c.Limits.Disk, int64(c.Limits.Pids)) < 0:
		return fault.Refuse("--memory, --disk and --pids cannot be negative")
	case c.Strict && !traits.Has(Isolated):
		return NeedsDocker("--untrusted")
	case c.Environment.Image != "" && !containers:
		return NeedsDocker("--image")
	case c.Environment.Image == "" && traits.Has(Remote):
		return NeedsImage()
	case c.Runtime != "" && !containers:
		return NeedsDocker("--runtime")
	case c.Network != "" && c.Network != "none" && c.Network != "host" && !containers:
		return NeedsDocker("a named --network")
	}
	return c.Snapshot.checkFits(c.Limits.Disk)
}
