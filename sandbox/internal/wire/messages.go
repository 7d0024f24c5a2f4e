package wire

import (
	"cmp"
	"slices"
	"time"
)

// SupervisorThreads is how much of a container's process limit the supervisor keeps for itself.
const SupervisorThreads = 16

// Limits bound what the jobs of one box may use.
type Limits struct {
	// Memory is in bytes. There is no swap.
	Memory int64
	// Disk is the size in bytes of each writable place: the project's copy, the temporary folder and so on.
	Disk int64
	// Pids counts processes and threads.
	Pids int
}

// WithDefaults replaces each zero with its default.
func (l Limits) WithDefaults() Limits {
	return Limits{Memory: cmp.Or(l.Memory, 2<<30), Disk: cmp.Or(l.Disk, 1<<30), Pids: cmp.Or(l.Pids, 512)}
}

// Setup tells a new supervisor where things go. All paths are absolute.
type Setup struct {
	Container                           bool
	Root, Tools, Cache, Home, Tmp, Path string
	Limits                              Limits
	Keep, Mounted                       []string
	ExactTimes                          bool
	// Links are symlinks to add to the copy, from their path to their target.
	Links map[string]string
	// Folder holds everything outside a container, and is removed when the supervisor exits.
	Folder string
	// WritableRoot says that a job could open the root's own folders, which must then be put back too.
	WritableRoot bool
	Fence        *Fence
	Pod          *Pod
}

// Ready says that the copy of the project is made.
type Ready struct {
	// Enforced has the limits of the supervisor's cgroup, and LimitsSwap says that it has one for swap too.
	Enforced   Limits
	LimitsSwap bool
}

// A Program is a command to run in a box.
type Program struct {
	// Argv[0] is looked up in the job's PATH.
	Argv []string
	// Env gets HOME, TMPDIR, PATH and LANG unless it has them.
	Env []string
	// Dir is relative to the root.
	Dir string
}

// A Budget is the time that a job may take. Zero is no limit.
type Budget struct {
	// CPU counts the job's whole process tree.
	CPU time.Duration
	// Wall leaves out the time spent waiting for a CPU.
	Wall time.Duration
}

// A Job is a cold run of Program or, if Warm, a Request to it. sandbox.Job explains the fields.
type Job struct {
	Program                                 Program
	Prepare, Build                          *Program
	Warm, InPlace                           bool
	Request, Input                          []byte
	Files                                   map[string][]byte
	Budget, Startup, BuildBudget            Budget
	StreamStdin, StreamStdout, StreamStderr bool
	// StreamBoth sends stderr with stdout, in their order.
	StreamBoth bool
	// Markers are those of sandbox.Job.
	Markers    []string
	KeepOutput bool
	// TellProgress asks for a Progress message now and then.
	TellProgress bool
	// Stretch, if above 1, multiplies every budget, those of the job's steps too.
	Stretch float64
	// Update, unless nil, is all that the job asks for.
	Update *Update
}

// An Update turns the snapshot that a box holds into a newer one.
type Update struct {
	// Removed names entries of the snapshot, the innermost first. Archive then adds some, in the snapshot's format.
	Removed []string
	Archive []byte
	// Derived names the entries of the cache to remove.
	Derived []string
}

// Progress is how many of its tests a job says that it has done. It is untrusted.
type Progress struct{ Done, Total uint32 }

// An Ending says how a job ended, in words fit for a message.
type Ending string

// The endings of a job.
const (
	Exited    Ending = "exited"
	Signalled Ending = "signalled"
	OutOfCPU  Ending = "out of CPU time"
	OutOfTime Ending = "out of time"
	// OutOfMemory is only for a job that reached its own limit.
	OutOfMemory Ending = "out of memory"
	// OutOfProcesses and OutOfDisk are only for a job that also failed.
	OutOfProcesses Ending = "out of processes"
	OutOfDisk      Ending = "out of disk space"
	TooMuchOutput  Ending = "too much output"
	// NotStarted is for a command that could not be run. The output says why.
	NotStarted Ending = "not started"
	// ServerFailed is for a warm server that died, broke its protocol or never got ready. The output says why.
	ServerFailed Ending = "server failed"
)

// Known reports whether e is one of the endings above.
func (e Ending) Known() bool {
	return slices.Contains([]Ending{
		Exited, Signalled, OutOfCPU, OutOfTime, OutOfMemory, OutOfProcesses, OutOfDisk, TooMuchOutput, NotStarted, ServerFailed,
	}, e)
}

// A Result is what a job did. Its output and report are untrusted.
type Result struct {
	Ending Ending
	// ExitCode is the signal's number if a signal ended the job.
	ExitCode int
	// Output is the head and tail of both streams. It and Report travel in frames of their own, just before the Result.
	Output []byte `json:"-"`
	// Report is what the job left in its shared file, however it ended.
	Report    []byte `json:"-"`
	CPU, Wall time.Duration
	// Server counts the warm servers that this box has started.
	Server int
	// Spoiled says that the box must be replaced. This result still holds.
	Spoiled bool
	// OpeningsMissed says that the KindOpened frames of this box have not named all that its jobs opened.
	OpeningsMissed bool
	// Preparing and Building say that the job ended in that step. Built is what the two took; CPU and Wall leave it out.
	Preparing, Building bool
	Built               Budget
}

// BytecodeFolder is the part of the cache that is meant for PYTHONPYCACHEPREFIX.
const BytecodeFolder = "bytecode"
