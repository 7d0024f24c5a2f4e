//go:build linux

package main

import (
	"os"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// adoptStrays makes this process the parent of whatever a tool leaves behind.
func adoptStrays() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// endStrays ends all children, since a peer's worker in an endless loop would slow the next tool down.
func endStrays() error {
	for found := true; found; {
		found = false
		processes, err := procfs.AllProcs()
		if err != nil {
			return err
		}
		for _, process := range processes {
			if stat, err := process.Stat(); err == nil && stat.PPID == os.Getpid() {
				found = true
				_ = unix.Kill(process.PID, unix.SIGKILL)
				_, _ = unix.Wait4(process.PID, nil, 0, nil)
			}
		}
	}
	return nil
}
