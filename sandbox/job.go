package sandbox

import (
	"errors"
	"io"

	"mutbox/sandbox/internal/wire"
)

// ErrLost is wrapped by the errors of a box that is gone. The job has no verdict, and may be tried in a new box.
var ErrLost = errors.New("the sandbox was lost")

// ErrTakenAway comes with ErrLost if the job had no part in the loss, as when a pod is evicted or cut off.
var ErrTakenAway = errors.New("taken away")

// ErrUnavailable is wrapped by the error of a start for which a Remote back end had no room in time. Its other boxes go on.
var ErrUnavailable = errors.New("no pod could be started")

// Paths are a box's folders as its jobs see them.
type Paths struct {
	// Root is the copy of the project, and Tools that of the snapshot's overlay. Both are put back after each job.
	Root, Tools string
	// Cache survives between jobs.
	Cache string
	// Home is HOME, which is put back too.
	Home string
	// Path is the environment's own PATH.
	Path string
}

// BytecodeFolder is the part of Paths.Cache for PYTHONPYCACHEPREFIX. A file that a job made takes its bytecode with it.
const BytecodeFolder = wire.BytecodeFolder

// These types travel to and from the supervisor, so package wire defines and explains them.
type (
	Program = wire.Program
	Budget  = wire.Budget
	Limits  = wire.Limits
	Result  = wire.Result
	Ending  = wire.Ending
)

// A Job is one run of a program, or one request to a warm server.
//
// Every program gets descriptor 4, a shared file of 256 MiB with six little-endian 64-bit fields: a step number, the
// step's CPU and wall budgets in microseconds, the length of a report that starts at offset 64, and the numbers of tests
// done and in all. The step's clocks restart when its number changes.
//
// A warm server also gets a socket as descriptor 3, and writes "ready\n" to it once. For each request it forks, writes
// "pid N\n", waits, and writes "status W\n" with the raw wait status. The files and processes that exist at "ready"
// are the base of its jobs. It stays for as long as jobs name an equal Program.
type Job struct {
	Program Program
	// Prepare runs once in each box, before any file is laid. What it writes stays, and is put back to from then on.
	// Build runs before a cold Program, with the files laid. If either fails, the job ends there.
	Prepare, Build *Program
	// Request, unless nil, makes Program a warm server and is the one line handed to it.
	Request []byte
	// InPlace is for a server that cannot fork. It does the job itself, under the job's budgets, and writes only
	// "status W\n", or "last W\n" if it wants no more. Whatever stops the job ends the server.
	InPlace bool
	// Files are laid over the copy for this job only. Their paths are relative to the root, with slashes.
	Files map[string][]byte
	// Budget is for the job, Startup for starting its warm server, and BuildBudget for each of Prepare and Build.
	Budget, Startup, BuildBudget Budget
	// Input is what the standard input of a cold job holds.
	Input []byte
	// Stdin, Stdout and Stderr stream to and from a cold job. Streamed output has no limit and is not in the Result.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Combined, in place of the two, streams both in their order.
	Combined io.Writer
	// Markers, if any, thin out a flood: after the first MiB, Combined gets only the lines that hold one of them.
	Markers []string
	// KeepOutput asks for the output even of a job that exits with 0, or of a warm job.
	KeepOutput bool
	// Progress, unless nil, is told now and then how far the job says that it is.
	Progress func(done, total int)
}

// The endings of a job.
const (
	Exited         = wire.Exited
	Signalled      = wire.Signalled
	OutOfCPU       = wire.OutOfCPU
	OutOfTime      = wire.OutOfTime
	OutOfMemory    = wire.OutOfMemory
	OutOfProcesses = wire.OutOfProcesses
	OutOfDisk      = wire.OutOfDisk
	TooMuchOutput  = wire.TooMuchOutput
	NotStarted     = wire.NotStarted
	ServerFailed   = wire.ServerFailed
)

func (j Job) message() wire.Job {
	return wire.Job{
		Program: j.Program, Prepare: j.Prepare, Build: j.Build, Files: j.Files,
		Warm: j.Request != nil, InPlace: j.InPlace, Request: j.Request, Input: j.Input,
		Budget: j.Budget, Startup: j.Startup, BuildBudget: j.BuildBudget,
		StreamStdin: j.Stdin != nil, StreamStdout: j.Stdout != nil, StreamStderr: j.Stderr != nil,
		StreamBoth: j.Combined != nil, Markers: j.Markers, KeepOutput: j.KeepOutput, TellProgress: j.Progress != nil,
	}
}
