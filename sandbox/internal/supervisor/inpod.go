package main

import (
	"fmt"
	"os"

	"mutbox/sandbox/internal/supervisor/pod"
	"mutbox/sandbox/internal/wire"
)

// findHost returns the streams to and from the host, and the arguments that are left. It does not return if the
// program is only to help in a pod's link.
func findHost(args []string) (from, to *os.File, rest []string) {
	var err error
	switch {
	case len(args) > 0 && args[0] == wire.PodTests:
		if from, err = pod.AwaitHost(); err == nil {
			return from, from, nil
		}
	case len(args) > 0 && pod.Helpers[args[0]] != nil:
		if err = pod.Helpers[args[0]](args[1:]); err == nil {
			os.Exit(0)
		}
	default:
		return os.Stdin, os.Stdout, args
	}
	fmt.Fprintf(os.Stderr, "%s: %v\n", args[0], err)
	os.Exit(1)
	return nil, nil, nil
}

// overPodLimit returns the limit that a pod has passed, of those that only the supervisor enforces there, or "".
func (s *supervisor) overPodLimit() wire.Ending {
	if s.setup.Pod == nil {
		return ""
	}
	if s.held.Exceeds(s.setup.Pod.Memory) {
		// No process need own that memory, so it may outlast the job.
		s.spoiled = true
		return wire.OutOfMemory
	}
	if info, err := os.Stat(s.setup.Pod.NodeFile); err == nil && info.Size() > s.setup.Limits.Disk {
		return wire.OutOfDisk
	}
	return ""
}

func (s *supervisor) emptyNodeFile() {
	if s.setup.Pod != nil {
		_ = os.Truncate(s.setup.Pod.NodeFile, 0) // if we cannot write it, no job can
	}
}
