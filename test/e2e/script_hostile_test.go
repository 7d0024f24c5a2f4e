package e2e

import (
	"crypto/rand"
	"net"
	"os"
	"sync"
	"syscall"

	"github.com/rogpeppe/go-internal/testscript"
)

type baitKey struct {
	script *testscript.TestScript
	name   string
}

// A bait is a socket or FIFO outside the sandbox, which confined code must not be able to reach.
// baits maps each baitKey to a function that reports whether anything has reached it. Nothing is accepted or read
// until then, so the kernel keeps the evidence and no check has to wait.
var baits sync.Map

func bait(ts *testscript.TestScript, args []string) {
	name, kind := args[0], args[1]
	var address string
	var wasReached func() bool
	switch {
	case kind == "tcp":
		address, wasReached = listen(ts, "tcp", "127.0.0.1:0")
	case kind == "abstract":
		address, wasReached = listen(ts, "unix", "@mutbox-test-"+rand.Text())
	case kind == "unix" && len(args) == 3:
		address, wasReached = listen(ts, "unix", ts.MkAbs(args[2]))
	case kind == "fifo" && len(args) == 3:
		address = ts.MkAbs(args[2])
		wasReached = openFIFO(ts, address)
	default:
		ts.Fatalf("usage: bait NAME tcp|abstract|unix PATH|fifo PATH")
	}
	if len(args) == 3 {
		// Only the sandbox may stand in the way, not the file's mode.
		ts.Check(os.Chmod(address, 0o666))
	}
	ts.Setenv(name, address)
	baits.Store(baitKey{ts, name}, wasReached)
	ts.Defer(func() { baits.Delete(baitKey{ts, name}) })
}

func listen(ts *testscript.TestScript, network, address string) (string, func() bool) {
	listener, err := net.Listen(network, address)
	ts.Check(err)
	ts.Defer(func() { _ = listener.Close() })
	raw, err := listener.(syscall.Conn).SyscallConn()
	ts.Check(err)
	return listener.Addr().String(), func() (pending bool) {
		ts.Check(raw.Control(func(fd uintptr) {
			if connection, _, err := syscall.Accept(int(fd)); err == nil {
				pending = true
				_ = syscall.Close(connection)
			}
		}))
		return pending
	}
}

func openFIFO(ts *testscript.TestScript, name string) func() bool {
	ts.Check(syscall.Mkfifo(name, 0o600))
	fd, err := syscall.Open(name, syscall.O_RDWR|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	ts.Check(err)
	ts.Defer(func() { _ = syscall.Close(fd) })
	return func() bool {
		n, _ := syscall.Read(fd, make([]byte, 1))
		return n > 0
	}
}

func reached(ts *testscript.TestScript, negated bool, names []string) {
	if len(names) == 0 {
		ts.Fatalf("usage: [!] reached NAME...")
	}
	for _, name := range names {
		wasReached, ok := baits.Load(baitKey{ts, name})
		if !ok {
			ts.Fatalf("there is no bait %s", name)
		}
		if got := wasReached.(func() bool)(); got == negated {
			ts.Fatalf("%s was reached: %t", name, got)
		}
	}
}
