package wire

import "time"

// SupervisorThreads is how much of a container's process limit the supervisor keeps for itself.
const SupervisorThreads = 16

// Limits are what one job may use. Zero is no limit.
type Limits struct {
	Memory, Disk int64
	Pids         int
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
}

// Ready says that the copy stands.
type Ready struct {
	// Enforced has the limits of the supervisor's cgroup.
	Enforced Limits
}

// A Program is a command. Its texts travel as bytes, since JSON strings would mangle what is not UTF-8.
type Program struct {
	Argv, Env [][]byte
	Dir       []byte
}

// A Budget is time that may be spent. Zero is no limit.
type Budget struct{ CPU, Wall time.Duration }

// A File is laid over the copy for one job.
type File struct{ Path, Content []byte }

// A Job is a cold run of Program or, if Warm, a Request to it.
type Job struct {
	Program                                 Program
	Prepare, Build                          *Program
	Warm, InPlace                           bool
	Request, Input                          []byte
	Files                                   []File
	Budget, Startup, BuildBudget            Budget
	StreamStdin, StreamStdout, StreamStderr bool
	// StreamBoth sends stderr with stdout, in their order.
	StreamBoth bool
	KeepOutput bool
}

// An Ending says how a job ended.
type Ending string

// The endings, which package sandbox explains.
const (
	Exited         Ending = "exited"
	Signalled      Ending = "signalled"
	OutOfCPU       Ending = "out of CPU time"
	OutOfTime      Ending = "out of time"
	OutOfMemory    Ending = "out of memory"
	OutOfProcesses Ending = "out of processes"
	OutOfDisk      Ending = "out of disk space"
	TooMuchOutput  Ending = "too much output"
	NotStarted     Ending = "not started"
	ServerFailed   Ending = "server failed"
)

// Known reports whether e is one of the endings above.
func (e Ending) Known() bool {
	switch e {
	case Exited, Signalled, OutOfCPU, OutOfTime, OutOfMemory, OutOfProcesses, OutOfDisk, TooMuchOutput, NotStarted, ServerFailed:
		return true
	}
	return false
}

// A Result ends a job. The job's output and report come just before it, in frames of their own.
type Result struct {
	Ending    Ending
	ExitCode  int
	CPU, Wall time.Duration
	Server    int
	Spoiled   bool
	// Preparing and Building say that it ended before its Program, and Built is the time of those two steps.
	Preparing, Building bool
	Built               Budget
}

// BytecodeFolder is the part of the cache that is meant for PYTHONPYCACHEPREFIX.
const BytecodeFolder = "bytecode"
