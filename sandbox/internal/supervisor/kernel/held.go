package kernel

import (
	"os"
	"path"
)

// HeldMemory reads how much of a container's memory the kernel cannot drop. The zero value reads none.
type HeldMemory struct{ usage, stat *os.File }

// OpenHeldMemory finds the files of the supervisor's control group.
func OpenHeldMemory() HeldMemory {
	membership, _ := os.ReadFile("/proc/self/cgroup")
	return openHeldMemory("/sys/fs/cgroup", string(membership))
}

func openHeldMemory(mount, membership string) HeldMemory {
	for _, folder := range cgroupFolders(mount, membership, "memory") {
		for _, name := range []string{"memory.current", "memory.usage_in_bytes"} {
			if usage, err := os.Open(path.Join(folder, name)); err == nil {
				stat, _ := os.Open(path.Join(folder, "memory.stat"))
				return HeldMemory{usage, stat}
			}
		}
	}
	return HeldMemory{}
}

// Exceeds reports whether more than limit bytes are held. The total is quick to read, but includes cached files.
func (h HeldMemory) Exceeds(limit int64) bool {
	if number(reread(h.usage)) <= limit {
		return false
	}
	// Version 1 says rss where version 2 says anon.
	stat := reread(h.stat)
	return valueOf(stat, "anon")+valueOf(stat, "rss")+valueOf(stat, "shmem") > limit
}
