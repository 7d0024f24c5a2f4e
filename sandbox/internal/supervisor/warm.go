package main

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"mutbox/sandbox/internal/supervisor/kernel"
	"mutbox/sandbox/internal/wire"
)

// statusWait is how long a server may take to notice that its child was killed. After that it is replaced.
const statusWait = 2 * time.Second

// runWarm hands a request to the server, which it starts if need be.
func (s *supervisor) runWarm(j job) (*outcome, error) {
	if s.server == nil {
		if failure, err := s.startServer(j); failure != nil || err != nil {
			return failure, err
		}
	}
	if err := s.lay(j); err != nil {
		return nil, err
	}
	w, m := s.server, s.newMeter(j.Budget)
	if j.InPlace {
		m.base = nil
		m.cpuBefore = reapedCPU() + m.cpuOf(w.listing)
	}
	// A server that does not read must not block the supervisor. Its silence is dealt with below.
	go func() { _, _ = w.socket.Write(append(bytes.TrimSuffix(j.Request, []byte("\n")), '\n')) }()

	e, err := s.await(m, &w.output, w.lines)
	if err != nil {
		return nil, err
	}
	if j.InPlace {
		return s.endInPlace(m, e), nil
	}
	// The server's pid is untrusted, so it is never signalled. The job is every process that is not in w.base.
	pid, ok := field(e.line, "pid ")
	if ok && pid > 1 && !w.base[pid] {
		if e, err = s.await(m, &w.output, w.lines); err != nil {
			return nil, err
		}
	} else if e.stop == "" || len(s.table.List()) <= len(w.base) {
		return s.serverFailed(m, e, "before it started the job"), nil
	}
	status, ok := field(e.line, "status ")
	var left []kernel.Process
	if e.stop != "" {
		jobSeen := w.hasOthers(s.table.List())
		s.sweep(w.base)
		if ok = w.awaitStatus(); !ok && !jobSeen {
			return s.serverFailed(m, e, "with no job running"), nil
		}
		left = s.sweep(w.base)
	} else if left = s.table.List(); !ok || !isFinal(syscall.WaitStatus(status)) || isAlive(left, pid) {
		return s.serverFailed(m, e, "during the job"), nil
	} else if w.hasOthers(left) {
		left = s.sweep(w.base)
	}
	return s.endWarm(m, left, e.stop, status, ok), nil
}

// endWarm returns a warm job's outcome, and stops the server unless it can take another job.
func (s *supervisor) endWarm(m *meter, left []kernel.Process, stop wire.Ending, status int, goesOn bool) *outcome {
	w := s.server
	w.pipe.drain()
	o := m.finish(left, stop, syscall.WaitStatus(status), &w.output)
	if w.listing = left; !goesOn || !w.baseLives() {
		s.stopServer()
	}
	return o
}

// endInPlace ends a job that the server did itself.
func (s *supervisor) endInPlace(m *meter, e event) *outcome {
	w := s.server
	status, goesOn := field(e.line, "status ")
	if last, retires := field(e.line, "last "); retires {
		status = last
	} else if !goesOn && e.stop == "" {
		return s.serverFailed(m, e, "during the job")
	}
	left := s.table.List()
	if w.hasOthers(left) {
		left = s.sweep(w.base)
	}
	return s.endWarm(m, left, e.stop, status, goesOn)
}

func field(line, prefix string) (int, bool) {
	text, found := strings.CutPrefix(line, prefix)
	n, err := strconv.ParseUint(text, 10, 31)
	return int(n), found && err == nil
}

func isFinal(status syscall.WaitStatus) bool { return status.Exited() || status.Signaled() }

func isAlive(processes []kernel.Process, pid int) bool {
	return slices.ContainsFunc(processes, func(p kernel.Process) bool { return p.PID == pid && !p.Dead })
}

// hasOthers reports whether any of the processes is not the server's own.
func (w *server) hasOthers(processes []kernel.Process) bool {
	return slices.ContainsFunc(processes, func(p kernel.Process) bool { return !w.base[p.PID] })
}

// awaitStatus reports whether the server has seen the end of a job that was killed.
func (w *server) awaitStatus() bool {
	timeout := time.After(statusWait)
	for {
		select {
		case line := <-w.lines:
			if !strings.HasPrefix(line, "pid ") {
				return strings.HasPrefix(line, "status ")
			}
		case <-timeout:
			return false
		}
	}
}

// baseLives is false once a job has ended one of the server's processes, which later jobs would miss.
func (w *server) baseLives() bool {
	for pid := range w.base {
		if !isAlive(w.listing, pid) {
			return false
		}
	}
	return true
}
