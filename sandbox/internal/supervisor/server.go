package main

import (
	"bufio"
	"errors"
	"os"
	"reflect"
	"strings"
	"syscall"
	"time"

	"mutbox/sandbox/internal/supervisor/kernel"
	"mutbox/sandbox/internal/wire"
)

const (
	maxServerLine = 256
	// exitWait lets a server that has closed its socket print why, and exit.
	exitWait = time.Second
	// socketClosed stands for the line that never came.
	socketClosed = "\n"
)

// A server is a warm program that forks a process for each job.
type server struct {
	*child
	program wire.Program
	socket  *os.File
	lines   chan string
	stopped chan struct{}
	pipe    *pipe
	output  capture
	// base and ipc hold the processes and System V objects that existed when it got ready.
	// listing holds its processes after the last job.
	base    map[int]bool
	ipc     []kernel.IPCObject
	listing []kernel.Process
}

// canServe reports whether the server runs this program, and has neither ended nor written out of turn.
func (w *server) canServe(program wire.Program) bool {
	return reflect.DeepEqual(w.program, program) && !w.ended && len(w.lines) == 0
}

// startServer returns an outcome only if the server does not get ready.
func (s *supervisor) startServer(j job) (*outcome, error) {
	if err := s.shared.clear(); err != nil {
		return nil, err
	}
	m := s.newMeter(j.Startup)
	if err := s.spawnServer(j.Program); err != nil {
		s.stopServer()
		return notStarted(err)
	}
	s.servers++
	w := s.server
	e, err := s.await(m, &w.output, w.lines)
	if err != nil {
		return nil, err
	}
	if e.line != "ready" {
		return s.serverFailed(m, e, "before it was ready"), nil
	}
	w.base, w.ipc, w.listing = map[int]bool{}, s.ipc.List(), s.table.List()
	var held []kernel.OpenFile
	for _, p := range w.listing {
		if !p.Dead {
			w.base[p.PID] = true
		}
		held = append(held, kernel.OpenFiles(p.PID)...)
	}
	w.pipe.drain()
	w.output.take()
	if err := s.tree.SetBase(held); err != nil {
		o := s.serverFailed(m, event{stop: "left files that cannot be kept"}, "while it started")
		o.explain("%v", err)
		return o, nil
	}
	return nil, nil
}

func (s *supervisor) spawnServer(program wire.Program) (err error) {
	w := &server{program: program, lines: make(chan string, 4), stopped: make(chan struct{})}
	if w.pipe, err = newPipe(w.output.add); err != nil {
		return err
	}
	s.server = w
	stdin, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	defer func() { _ = stdin.Close() }()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return err
	}
	syscall.CloseOnExec(pair[0])
	syscall.CloseOnExec(pair[1])
	if err := syscall.SetNonblock(pair[0], true); err != nil {
		return err
	}
	theirs := os.NewFile(uintptr(pair[1]), "server's socket")
	defer func() { _ = theirs.Close() }()
	w.socket = os.NewFile(uintptr(pair[0]), "socket to the server")
	go w.readLines()
	err = s.spawn(program, stdin, w.pipe.theirs, w.pipe.theirs, theirs)
	w.child = s.child
	return err
}

// readLines sends the server's lines to w.lines. A line that is too long comes in pieces, which then count as out of turn.
func (w *server) readLines() {
	reader := bufio.NewReaderSize(w.socket, maxServerLine)
	for line := ""; line != socketClosed; {
		raw, err := reader.ReadSlice('\n')
		if line = strings.TrimSuffix(string(raw), "\n"); err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			line = socketClosed
		}
		select {
		case w.lines <- line:
		case <-w.stopped:
			return
		}
	}
}

// serverFailed stops the server because of an event that should not have come.
func (s *supervisor) serverFailed(m *meter, e event, when string) *outcome {
	w := s.server
	if e.line == socketClosed {
		for deadline := time.Now().Add(exitWait); !w.ended && time.Now().Before(deadline); s.reap() {
			time.Sleep(time.Millisecond)
		}
	}
	ended := w.ended
	s.stopServer()
	o := m.finish(nil, "", w.status, &w.output)
	switch {
	case e.stop != "":
		o.explain("the server was stopped %s: %s", when, e.stop)
	case e.gotLine && e.line != socketClosed:
		o.explain("the server wrote %q out of turn %s", e.line, when)
	case !ended:
		o.explain("the server closed its socket %s", when)
	case o.Ending == wire.Signalled:
		o.explain("the server died of signal %d %s", o.ExitCode, when)
	default:
		o.explain("the server exited with status %d %s", o.ExitCode, when)
	}
	o.Ending = wire.ServerFailed
	return o
}

// stopServer ends the server, if any. The next putBack takes the files back to the snapshot.
func (s *supervisor) stopServer() {
	w := s.server
	if w == nil {
		return
	}
	s.server = nil
	s.sweep(nil)
	close(w.stopped)
	_ = w.socket.Close()
	w.pipe.close()
	if s.tree.DropBase() != nil {
		s.spoiled = true
	}
}
