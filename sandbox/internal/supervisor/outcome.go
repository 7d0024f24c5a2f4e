package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"mutbox/sandbox/internal/supervisor/kernel"
	"mutbox/sandbox/internal/wire"
)

// fullDiskBytes is the free space under which a disk counts as full. Some writers give up before the last page.
const fullDiskBytes = 64 << 10

// An outcome is a result on its way to the host.
type outcome struct {
	wire.Result
	diskFilled bool
	// opened has the paths of the copy that no earlier job had opened.
	opened []string
}

func (o *outcome) failed() bool { return o.Ending != wire.Exited || o.ExitCode != 0 }

func (o *outcome) diedOf(signal syscall.Signal) bool {
	return o.Ending == wire.Signalled && o.ExitCode == int(signal)
}

func (o *outcome) explain(format string, args ...any) {
	if len(o.Output) > 0 && o.Output[len(o.Output)-1] != '\n' {
		o.Output = append(o.Output, '\n')
	}
	o.Output = fmt.Appendf(o.Output, "mutbox: %.1000s\n", fmt.Sprintf(format, args...))
}

func (o *outcome) frames() (all []wire.Frame) {
	for names := range slices.Chunk(o.opened, wire.MaxOpened) {
		all = append(all, wire.Frame{Kind: wire.KindOpened, Body: []byte(strings.Join(names, "\x00"))})
	}
	return append(all, wire.Frame{Kind: wire.KindOutput, Body: o.Output}, wire.Frame{Kind: wire.KindReport, Body: o.Report}, wire.Encode(wire.KindResult, o.Result))
}

// blameLimits changes a job's ending to the limit that caused it. It returns an error if the machine itself ran out of
// memory or disk, because that must give no verdict.
func (s *supervisor) blameLimits(o *outcome) error {
	before := s.events
	s.events = s.cgroup.Events()
	oomKilled, pidsFull := s.events.OOMKills > before.OOMKills, s.events.PidsFull > before.PidsFull
	s.spoiled = s.spoiled || oomKilled || pidsFull
	o.diskFilled = o.diskFilled || s.diskIsFull()

	var limit wire.Ending
	switch {
	case oomKilled && s.events.MemoryFull > before.MemoryFull:
		limit = wire.OutOfMemory
	case o.Ending == wire.OutOfMemory:
	case oomKilled, s.cgroup.Memory == 0 && o.diedOf(syscall.SIGKILL) && s.machineKilled():
		return errors.New("the machine ran out of memory")
	case !o.failed():
	case o.diskFilled && !s.setup.Container:
		return fmt.Errorf("the disk that holds %s is full", s.setup.Folder)
	case pidsFull:
		limit = wire.OutOfProcesses
	case o.diskFilled, o.diedOf(syscall.SIGXFSZ):
		limit = wire.OutOfDisk
	}
	if limit != "" && o.Ending == wire.ServerFailed {
		o.explain("the server was %s", limit)
	} else if limit != "" {
		o.Ending = limit
	}
	return nil
}

func (s *supervisor) machineKilled() bool {
	before := s.machineOOMKills
	s.machineOOMKills = kernel.MachineOOMKills()
	return s.machineOOMKills > before
}

func (s *supervisor) diskIsFull() bool {
	for _, folder := range s.disks {
		var disk syscall.Statfs_t
		if syscall.Statfs(folder, &disk) != nil {
			continue
		}
		// A file system with no limit gives a total of 0.
		if disk.Blocks > 0 && disk.Bavail*uint64(disk.Bsize) < fullDiskBytes || disk.Files > 0 && disk.Ffree == 0 {
			return true
		}
	}
	return false
}
