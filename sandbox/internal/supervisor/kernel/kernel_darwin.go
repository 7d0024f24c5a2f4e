package kernel

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// PollInterval is how often a running job is measured. Each measure runs ps.
const PollInterval = 100 * time.Millisecond

// A Spawner starts jobs.
type Spawner struct{}

// NewSpawner has nothing to prepare on macOS.
func NewSpawner(bool) (*Spawner, error) { return &Spawner{}, nil }

// spawnedGroups are the process groups started since the last listing. They lead a Table to orphans.
var spawnedGroups []int

// Spawn starts a program in a session of its own.
func (*Spawner) Spawn(program string, argv []string, attr syscall.ProcAttr) (int, error) {
	attr.Sys = &syscall.SysProcAttr{Setsid: true}
	pid, err := syscall.ForkExec(program, argv, &attr)
	if err == nil {
		spawnedGroups = append(spawnedGroups, pid)
	}
	return pid, err
}

// A Table lists the supervisor's descendants. macOS gives orphans to launchd, so they are known by their group.
type Table struct{ groups map[int]bool }

// NewTable returns a table.
func NewTable(bool) *Table { return &Table{groups: map[int]bool{}} }

// List returns the descendants.
func (t *Table) List() []Process {
	ps := exec.Command("/bin/ps", "-axS", "-o", "pid=,ppid=,pgid=,state=,rss=,time=")
	listing, err := ps.Output()
	if err != nil {
		return nil
	}
	for _, group := range spawnedGroups {
		t.groups[group] = true
	}
	var descendants []Process
	ours, groups := map[int]bool{}, map[int]bool{}
	for before := -1; len(descendants) != before; {
		before = len(descendants)
		for line := range strings.Lines(string(listing)) {
			if p, group, ok := parseRow(line); ok && !ours[p.PID] && (ours[p.Parent] || t.groups[group]) {
				ours[p.PID], groups[group], descendants = true, true, append(descendants, p)
			}
		}
	}
	t.groups, spawnedGroups = groups, nil
	return descendants
}

func parseRow(line string) (p Process, group int, ok bool) {
	var state string
	var minutes, seconds float64
	_, err := fmt.Sscanf(strings.TrimSpace(line), "%d %d %d %s %d %f:%f", &p.PID, &p.Parent, &group, &state, &p.Resident, &minutes, &seconds)
	p.Threads, p.Dead, p.Resident = 1, strings.HasPrefix(state, "Z"), p.Resident<<10
	p.CPU = time.Duration((minutes*60 + seconds) * float64(time.Second))
	return p, group, err == nil
}

// Queued is unknown on macOS.
func Queued(Process, map[int]time.Duration) {}

// OwnMemory counts shared pages in full on macOS.
func OwnMemory(p Process) int64 { return p.Resident }

// OpenFiles is unknown on macOS.
func OpenFiles(int) []OpenFile { return nil }

// MemoryFile returns an empty file that has no name.
func MemoryFile(folder string) (*os.File, error) { return UnlinkedFile(folder) }

// Zero clears a file and frees its pages.
func Zero(file *os.File, size int64) error {
	if err := file.Truncate(0); err != nil {
		return err
	}
	return file.Truncate(size)
}
