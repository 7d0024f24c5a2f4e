// Package kernel holds the supervisor's calls to the operating system, about processes, limits and shared state.
package kernel

import (
	"bytes"
	"io"
	"os"
	"strconv"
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

// reread reads a kernel file that is kept open. It is empty for a nil file.
func reread(file *os.File) []byte {
	if file == nil {
		return nil
	}
	content, _ := io.ReadAll(io.NewSectionReader(file, 0, 1<<30))
	return content
}

// number is 0 for anything else, such as "max".
func number(text []byte) int64 {
	n, _ := strconv.ParseInt(string(bytes.TrimSpace(text)), 10, 64)
	return n
}

// valueOf returns the number on the line that starts with key.
func valueOf(lines []byte, key string) int64 {
	for line := range bytes.Lines(lines) {
		if fields := bytes.Fields(line); len(fields) > 1 && string(fields[0]) == key {
			return number(fields[1])
		}
	}
	return 0
}
