package syntax

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// cpuBudget measures the calling goroutine's CPU time, for which it keeps that on one thread until stop.
func cpuBudget(limit time.Duration) (isSpent func() bool, stop func()) {
	runtime.LockOSThread()
	started, before := time.Now(), threadTime()
	// The wall clock is much cheaper to read, and is never behind.
	return func() bool { return time.Since(started) >= limit && threadTime()-before >= limit }, runtime.UnlockOSThread
}

func threadTime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now) // Linux and macOS both have this clock
	return time.Duration(now.Nano())
}
