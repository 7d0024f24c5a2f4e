package kernel

import (
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// noLimit is below the huge number by which cgroup v1 says that there is none.
const noLimit = 1 << 60

// A Cgroup is the container's control group, of version 1 or 2.
// The zero value, which serves outside containers, has no limits and no events.
type Cgroup struct {
	// Memory and Pids are the limits, or 0.
	Memory int64
	Pids   int
	// LimitsSwap says that swap has a limit, which may be zero.
	LimitsSwap bool

	memoryEvents, pidsEvents *os.File
	failCounts               []*os.File
}

// OpenCgroup finds the supervisor's control group.
func OpenCgroup() *Cgroup {
	membership, _ := os.ReadFile("/proc/self/cgroup")
	return openCgroup("/sys/fs/cgroup", string(membership))
}

func openCgroup(mount, membership string) *Cgroup {
	open := func(controller, name string) *os.File {
		for _, folder := range cgroupFolders(mount, membership, controller) {
			if file, err := os.Open(path.Join(folder, name)); err == nil {
				return file
			}
		}
		return nil
	}
	// limit takes the names that a file has in each version.
	limit := func(controller string, names ...string) (n int64, isSet bool) {
		for _, name := range names {
			file := open(controller, name)
			n, err := strconv.ParseInt(strings.TrimSpace(string(reread(file))), 10, 64)
			if _ = file.Close(); err == nil && n < noLimit {
				return n, true
			}
		}
		return 0, false
	}
	c := &Cgroup{memoryEvents: open("memory", "memory.events"), pidsEvents: open("pids", "pids.events")}
	c.Memory, _ = limit("memory", "memory.max", "memory.limit_in_bytes")
	_, c.LimitsSwap = limit("memory", "memory.swap.max", "memory.memsw.limit_in_bytes")
	pids, _ := limit("pids", "pids.max")
	c.Pids = int(pids)
	if c.memoryEvents == nil {
		c.memoryEvents = open("memory", "memory.oom_control")
		c.failCounts = []*os.File{open("memory", "memory.failcnt"), open("memory", "memory.memsw.failcnt")}
	}
	return c
}

// cgroupFolders lists where a controller's files may be. An engine mounts either the whole hierarchy or only our part.
func cgroupFolders(mount, membership, controller string) []string {
	var unified []string
	for line := range strings.Lines(membership) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		switch {
		case len(fields) < 3:
		case slices.Contains(strings.Split(fields[1], ","), controller):
			return []string{path.Join(mount, controller, fields[2]), path.Join(mount, controller)}
		case fields[1] == "":
			unified = []string{path.Join(mount, fields[2]), mount}
		}
	}
	return unified
}

// Events returns the counts so far.
func (c *Cgroup) Events() Events {
	memory := reread(c.memoryEvents)
	events := Events{OOMKills: valueOf(memory, "oom_kill"), MemoryFull: valueOf(memory, "oom"), PidsFull: valueOf(reread(c.pidsEvents), "max")}
	for _, file := range c.failCounts {
		events.MemoryFull += number(reread(file))
	}
	return events
}

// MachineOOMKills counts the processes that the whole machine has killed for lack of memory.
func MachineOOMKills() int64 {
	counters, _ := os.ReadFile("/proc/vmstat")
	return valueOf(counters, "oom_kill")
}
