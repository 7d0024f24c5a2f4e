package main

import (
	"os"
	"sync"

	"mutbox/sandbox/internal/wire"
)

// runCold runs a program from its start.
func (s *supervisor) runCold(j job) (*outcome, error) {
	if err := s.shared.clear(); err != nil {
		return nil, err
	}
	output := &capture{}
	stdout, stderr, err := s.openOutputs(j, output)
	if err != nil {
		return nil, err
	}
	defer stdout.close()
	defer stderr.close()
	stdin, closeStdin, err := s.openInput(j)
	if err != nil {
		return nil, err
	}
	defer closeStdin()

	m := s.newMeter(j.Budget)
	if err := s.spawn(j.Program, stdin, stdout.theirs, stderr.theirs, nil); err != nil {
		return notStarted(err)
	}
	end, err := s.await(m, output, nil)
	if err != nil {
		return nil, err
	}
	left := s.sweep(nil)
	stdout.drain()
	stderr.drain()
	return m.finish(left, end.stop, s.child.status, output), nil
}

// openOutputs gives both streams one pipe, which keeps their order, unless one of them goes to the host by itself.
func (s *supervisor) openOutputs(j job, output *capture) (stdout, stderr *pipe, err error) {
	open := func(streamed bool, kind wire.Kind) (*pipe, error) {
		if !streamed {
			return newPipe(output.add)
		}
		thinned := &sieve{markers: j.Markers}
		return newPipe(func(chunk []byte) {
			if chunk = thinned.pass(chunk); len(chunk) > 0 {
				_ = s.host.conn.Send(wire.Frame{Kind: kind, Body: chunk}) // the listener notices a host that has gone
			}
		})
	}
	if stdout, err = open(j.StreamStdout || j.StreamBoth, wire.KindStdout); err != nil || j.StreamBoth || !j.StreamStdout && !j.StreamStderr {
		return stdout, stdout, err
	}
	stderr, err = open(j.StreamStderr, wire.KindStderr)
	return stdout, stderr, err
}

func (s *supervisor) openInput(j job) (stdin *os.File, closeStdin func(), err error) {
	if len(j.Input) == 0 && !j.StreamStdin {
		stdin, err = os.Open(os.DevNull)
		return stdin, func() { _ = stdin.Close() }, err
	}
	stdin, ours, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	stop := make(chan struct{})
	var feeding sync.WaitGroup
	feeding.Go(func() { s.host.feed(j, ours, stop) })
	return stdin, func() {
		close(stop)
		_, _ = stdin.Close(), ours.Close()
		feeding.Wait() // so that no request for input follows the result
	}, nil
}
