package kernel

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	// clockTick is USER_HZ, which is 100 on every architecture that Go supports.
	clockTick = 10 * time.Millisecond
	// strangersTrusted is far less than the time in which process ids can come round again.
	strangersTrusted = time.Second
)

// A Table lists the supervisor's descendants.
type Table struct {
	self      int
	container bool
	// strangers are the other processes of the last listing, which need not be read again.
	strangers map[int]bool
	listed    time.Time
}

// NewTable returns a table. In a container every other process counts as a descendant.
func NewTable(container bool) *Table { return &Table{self: os.Getpid(), container: container} }

// List returns the descendants, parents mostly first.
func (t *Table) List() []Process {
	if time.Since(t.listed) > strangersTrusted {
		t.strangers = nil
	}
	t.listed = time.Now()
	strangers := make(map[int]bool, len(t.strangers))
	var open []Process
	for _, pid := range numbersIn("/proc") {
		if t.strangers[pid] {
			strangers[pid] = true
		} else if pid == t.self {
			continue
		} else if p, ok := parseStat(pid, readSmall(procPath(pid, "stat"))); ok {
			open = append(open, p)
		}
	}
	if t.container {
		return open
	}
	t.strangers = strangers
	// A process whose parent has just gone is neither ours nor a stranger, and is read again next time.
	var descendants []Process
	ours := map[int]bool{t.self: true}
	for before := -1; len(open) != before; {
		before = len(open)
		open = slices.DeleteFunc(open, func(p Process) bool {
			if ours[p.Parent] {
				ours[p.PID], descendants = true, append(descendants, p)
			} else if p.Parent == 0 || strangers[p.Parent] {
				strangers[p.PID] = true
			}
			return ours[p.PID] || strangers[p.PID]
		})
	}
	return descendants
}

func parseStat(pid int, stat []byte) (Process, bool) {
	// The name comes first, and may hold anything.
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	const state, parent, userTime, systemTime, reapedUser, reapedSystem, threads, resident = 0, 1, 11, 12, 13, 14, 17, 21
	if len(fields) <= resident {
		return Process{}, false
	}
	field := func(i int) int64 { return number(fields[i]) }
	return Process{
		PID: pid, Parent: int(field(parent)), Threads: int(field(threads)),
		Dead:      bytes.ContainsAny(fields[state], "ZX") && field(threads) <= 1,
		CPU:       time.Duration(field(userTime)+field(systemTime)) * clockTick,
		ReapedCPU: time.Duration(field(reapedUser)+field(reapedSystem)) * clockTick,
		Resident:  field(resident) * int64(os.Getpagesize()),
	}, true
}

// Queued adds to waits how long each thread of a process has waited for a CPU.
func Queued(p Process, waits map[int]time.Duration) {
	threads := []int{p.PID}
	if p.Threads > 1 {
		threads = numbersIn(procPath(p.PID, "task"))
	}
	for _, thread := range threads {
		if fields := bytes.Fields(readSmall(procPath(thread, "schedstat"))); len(fields) > 1 {
			waits[thread] = time.Duration(number(fields[1]))
		}
	}
}

// OwnMemory returns a process's share of the memory that cannot be dropped. It is slow.
func OwnMemory(p Process) int64 {
	rollup := readSmall(procPath(p.PID, "smaps_rollup"))
	if bytes.Contains(rollup, []byte("Pss_Anon:")) {
		return (valueOf(rollup, "Pss_Anon:") + valueOf(rollup, "Pss_Shmem:") + valueOf(rollup, "SwapPss:")) << 10
	}
	if len(rollup) > 0 {
		return valueOf(rollup, "Pss:") << 10
	}
	return valueOf(readSmall(procPath(p.PID, "status")), "RssAnon:") << 10
}

// OpenFiles lists what a process holds, as far as it lets itself be inspected.
func OpenFiles(pid int) []OpenFile {
	var files []OpenFile
	if folder, err := os.Readlink(procPath(pid, "cwd")); err == nil {
		files = append(files, OpenFile{Path: folder})
	}
	for _, fd := range numbersIn(procPath(pid, "fd")) {
		if target, err := os.Readlink(procPath(pid, "fd/"+strconv.Itoa(fd))); err == nil {
			files = append(files, OpenFile{Path: target})
		}
	}
	maps, _ := os.ReadFile(procPath(pid, "maps"))
	for line := range strings.Lines(string(maps)) {
		if start := strings.IndexByte(line, '/'); start > 0 {
			shared := strings.HasSuffix(strings.Fields(line)[1], "s")
			files = append(files, OpenFile{Path: strings.TrimSuffix(line[start:], "\n"), Writable: shared})
		}
	}
	return files
}

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

func numbersIn(folder string) []int {
	file, err := os.Open(folder)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	names, _ := file.Readdirnames(-1)
	numbers := make([]int, 0, len(names))
	for _, name := range names {
		if name[0] <= '9' {
			numbers = append(numbers, int(number([]byte(name))))
		}
	}
	return numbers
}

// readSmall reads a short file in three system calls, as it runs several times for each job. It is nil on failure.
func readSmall(name string) []byte {
	fd, err := syscall.Open(name, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = syscall.Close(fd) }()
	buffer := make([]byte, 2048)
	n, _ := syscall.Read(fd, buffer)
	return buffer[:max(n, 0)]
}
