package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"mutbox/sandbox/internal/wire"
)

var errHostGone = errors.New("the host has gone")

// host is the supervisor's end of the protocol.
type host struct {
	conn *wire.Conn
	jobs chan job
	gone chan struct{}
}

// A job is what the host asked for, with the chunks of its streamed input.
type job struct {
	wire.Job
	stdin chan []byte
}

func (h *host) receive(kind wire.Kind) (wire.Frame, error) {
	frame, err := h.conn.Receive()
	if err == nil && frame.Kind != kind {
		err = fmt.Errorf("got a message of kind %d in place of %d", frame.Kind, kind)
	}
	return frame, err
}

// listen reads the host's frames in the background. It never waits for a job, so it sees at once when the host has gone.
func (h *host) listen(container bool) {
	h.jobs, h.gone = make(chan job, 1), make(chan struct{})
	leave := sync.OnceFunc(func() { close(h.gone) })
	if container {
		// When PID 1 exits, the kernel ends all other processes. Signals are ignored, since a job could send them.
		leave = func() { os.Exit(0) }
	} else {
		stop := make(chan os.Signal, 1)
		signal.Notify(stop, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT)
		go func() { <-stop; leave() }()
	}
	go func() {
		defer leave()
		var stdin chan []byte
		for {
			frame, err := h.conn.Receive()
			if err != nil {
				return
			}
			if frame.Kind == wire.KindStdin {
				select {
				case stdin <- frame.Body:
				default: // it is for a job that has ended
				}
				continue
			}
			message, err := wire.DecodeJob(frame)
			if err != nil || frame.Kind != wire.KindJob || len(message.Program.Argv) == 0 && message.Update == nil {
				return
			}
			stdin = make(chan []byte, 1)
			h.jobs <- job{message, stdin}
		}
	}()
}

// snapshotReader joins the Data frames that follow the setup.
type snapshotReader struct {
	host  *host
	chunk []byte
	ended bool
}

func (r *snapshotReader) Read(into []byte) (int, error) {
	if len(r.chunk) == 0 && !r.ended {
		frame, err := r.host.receive(wire.KindData)
		if err != nil {
			return 0, fmt.Errorf("it was cut short: %w", err)
		}
		r.chunk, r.ended = frame.Body, len(frame.Body) == 0
	}
	if r.ended {
		return 0, io.EOF
	}
	n := copy(into, r.chunk)
	r.chunk = r.chunk[n:]
	return n, nil
}

// feed writes a job's input to its pipe until either ends.
func (h *host) feed(j job, pipe io.WriteCloser, stop <-chan struct{}) {
	defer func() { _ = pipe.Close() }()
	for chunk := j.Input; ; {
		if _, err := pipe.Write(chunk); err != nil || !j.StreamStdin || h.conn.Send(wire.Frame{Kind: wire.KindWantStdin}) != nil {
			return
		}
		select {
		case chunk = <-j.stdin:
			if len(chunk) == 0 {
				return
			}
		case <-stop:
			return
		}
	}
}
