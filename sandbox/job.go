package sandbox

import (
	"errors"
	"io"
	"time"

	"mutbox/sandbox/internal/wire"
)

// ErrLost is wrapped by the errors of a box that is gone. The job has no verdict, and may be tried in a new box.
var ErrLost = errors.New("the sandbox was lost")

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

// A Job is one run of a program, or one request to a warm server.
//
// Every program gets descriptor 4, a shared file of 256 MiB with four little-endian 64-bit fields: a step number, the
// step's CPU and wall budgets in microseconds, and the length of a report that starts at offset 64. The step's
// clocks restart when its number changes.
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
	// KeepOutput asks for the output even of a job that exits with 0, or of a warm job.
	KeepOutput bool
}

// An Ending says how a job ended, in words fit for a message.
type Ending string

// The endings of a job.
const (
	Exited    = Ending(wire.Exited)
	Signalled = Ending(wire.Signalled)
	OutOfCPU  = Ending(wire.OutOfCPU)
	OutOfTime = Ending(wire.OutOfTime)
	// OutOfMemory is only for a job that reached its own limit.
	OutOfMemory = Ending(wire.OutOfMemory)
	// OutOfProcesses and OutOfDisk are only for a job that also failed.
	OutOfProcesses = Ending(wire.OutOfProcesses)
	OutOfDisk      = Ending(wire.OutOfDisk)
	TooMuchOutput  = Ending(wire.TooMuchOutput)
	// NotStarted is for a command that could not be run. The output says why.
	NotStarted = Ending(wire.NotStarted)
	// ServerFailed is for a warm server that died, broke its protocol or never got ready. The output says why.
	ServerFailed = Ending(wire.ServerFailed)
)

// A Result is what a job did. Its output and report are untrusted.
type Result struct {
	Ending Ending
	// ExitCode is the signal's number if a signal ended the job.
	ExitCode int
	// Output is the head and tail of both streams.
	Output []byte
	// Report is what the job left in its shared file, however it ended.
	Report    []byte
	CPU, Wall time.Duration
	// Server counts the warm servers that this box has started.
	Server int
	// Spoiled says that the box must be replaced. This result still holds.
	Spoiled bool
	// Preparing and Building say that the job ended in that step. Built is what the two took; CPU and Wall leave it out.
	Preparing, Building bool
	Built               Budget
}

func (p *Program) message() *wire.Program {
	if p == nil {
		return nil
	}
	return &wire.Program{Argv: toBytes(p.Argv), Env: toBytes(p.Env), Dir: []byte(p.Dir)}
}

func (j Job) message() wire.Job {
	message := wire.Job{
		Program: *j.Program.message(), Prepare: j.Prepare.message(), Build: j.Build.message(),
		Warm: j.Request != nil, InPlace: j.InPlace, Request: j.Request, Input: j.Input,
		Budget: wire.Budget(j.Budget), Startup: wire.Budget(j.Startup), BuildBudget: wire.Budget(j.BuildBudget),
		StreamStdin: j.Stdin != nil, StreamStdout: j.Stdout != nil, StreamStderr: j.Stderr != nil,
		StreamBoth: j.Combined != nil, KeepOutput: j.KeepOutput,
	}
	for path, content := range j.Files {
		message.Files = append(message.Files, wire.File{Path: []byte(path), Content: content})
	}
	return message
}

func toBytes(texts []string) [][]byte {
	all := make([][]byte, len(texts))
	for i, text := range texts {
		all[i] = []byte(text)
	}
	return all
}
