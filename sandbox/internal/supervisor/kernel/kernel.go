// Package kernel is what the supervisor asks of the operating system: its processes, its limits and its shared state.
package kernel

import (
	"os"
	"time"
)

// A Process is a descendant of the supervisor.
type Process struct {
	PID, Parent, Threads int
	// Dead is true for a process that only waits to be reaped.
	Dead bool
	// CPU is its own time, and ReapedCPU that of the children that it has waited for.
	CPU, ReapedCPU time.Duration
	// Resident counts shared pages in full.
	Resident int64
}

// An OpenFile is a path that a process has open, mapped or as its working folder.
type OpenFile struct {
	Path     string
	Writable bool
}

// Events counts the times that a limit was hit.
type Events struct {
	// OOMKills counts kills for any lack of memory, and MemoryFull only what the box's own limit denied.
	OOMKills, MemoryFull, PidsFull int64
}

// UnlinkedFile returns an empty file that has no name, on the disk of a folder.
func UnlinkedFile(folder string) (*os.File, error) {
	file, err := os.CreateTemp(folder, "")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}
