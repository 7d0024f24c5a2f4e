// The supervisor runs jobs for the host, under budgets, and leaves nothing of one job for the next. It is PID 1 of
// every container, and also serves the built-in and the process sandbox. It speaks package wire on its standard
// streams, and ends, with everything that it started, when its input closes.
//
// It uses only the standard library, so that it compiles anywhere from the source that mutbox embeds.
package main

import (
	"errors"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"sync"
	"syscall"

	"mutbox/sandbox/internal/wire"
)

// spareThreads is more than the supervisor ever needs at once, and with the runtime's own fits wire.SupervisorThreads.
const spareThreads = 9

func main() {
	runtime.GOMAXPROCS(1)
	syscall.Umask(0o022)
	from, to, args := findHost(os.Args[1:])
	hideDescriptors()
	conn := wire.NewConn(from, to)
	if len(args) > 0 {
		if err := confineSelf(args[0]); err != nil {
			fail(conn, err)
		}
		return
	}
	// Go dies of a signal that it does not ask for. A caught signal is also back at its default in a child, which an
	// ignored one is not.
	signal.Notify(make(chan os.Signal, 1))
	reserveThreads()

	s := &supervisor{host: &host{conn: conn}}
	err := s.setUp()
	if err == nil {
		err = s.serve()
	}
	s.shutDown()
	if !errors.Is(err, errHostGone) {
		fail(conn, err)
	}
}

func fail(conn *wire.Conn, err error) {
	_ = conn.Send(wire.Frame{Kind: wire.KindFailure, Body: []byte(err.Error())}) // nobody is left to tell
	os.Exit(1)
}

// hideDescriptors keeps from the jobs whatever the supervisor's own parent leaked.
func hideDescriptors() {
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
}

// reserveThreads starts threads ahead of need: once a job has used up the process limit, asking for one is fatal.
func reserveThreads() {
	var started, done sync.WaitGroup
	started.Add(spareThreads)
	for range spareThreads {
		done.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			started.Done()
			started.Wait()
		})
	}
	done.Wait()
}
