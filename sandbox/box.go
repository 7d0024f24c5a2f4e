package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"sync"
	"sync/atomic"

	"mutbox/internal/fault"
	"mutbox/sandbox/internal/wire"
)

// A Box is one writable copy of the project with its supervisor. It runs one job at a time.
type Box struct {
	// Node, unless nil, is set by a Remote back end before it hands the box out.
	Node Node

	conn  *wire.Conn
	paths Paths
	// ready holds the limits that the supervisor read from its cgroup.
	ready  wire.Ready
	opened *openedLog
	// holds is what the copy was last updated to, or nil, and updates is the number of that update.
	holds   contents
	updates int
	// server is the warm one that has done its last job, and so is likely to be running. isPinned sends each warm job there.
	server   *Program
	isPinned bool
	remove   func() error
	closed   atomic.Bool
	running  sync.Mutex
}

// A Node is the machine of one box, where boxes run on several that others control.
type Node interface {
	// Slowness is how many times as long work takes here as on the run's fastest node. Budgets grow by that much.
	Slowness() float64
	// Vouch returns an error if the box is being taken away, so that a signal in it may not be the job's own.
	Vouch(context.Context) error
}

// OpenBox sends the snapshot to a supervisor, and waits until it is ready. from and to are its standard output and input.
// setup says where things go, and the rest is taken from cfg. remove must end the streams and remove the box. It is called
// once, by Close or when OpenBox fails.
func OpenBox(ctx context.Context, cfg Config, setup wire.Setup, from io.Reader, to io.Writer, remove func() error) (*Box, error) {
	setup.Limits, setup.Keep, setup.ExactTimes = cfg.Limits, cfg.Keep, cfg.ExactTimes
	b := &Box{
		conn:   wire.NewConn(from, to),
		paths:  Paths{Root: setup.Root, Tools: setup.Tools, Cache: setup.Cache, Home: setup.Home, Path: setup.Path},
		remove: sync.OnceValue(remove), opened: &openedLog{},
	}
	ready, err := converse(ctx, b, func() (wire.Ready, error) { return b.setUp(setup, cfg.Snapshot.reader()) })
	if err != nil {
		_ = b.Close() // the first error says more
		return nil, err
	}
	b.ready = ready
	return b, nil
}

// Enforced returns the memory and process limits of the box's cgroup. Zero means that there is no such limit.
func (b *Box) Enforced() Limits { return b.ready.Enforced }

// LimitsSwap reports whether the box's cgroup has a limit for swap.
func (b *Box) LimitsSwap() bool { return b.ready.LimitsSwap }

// Paths returns the box's folders as its jobs see them.
func (b *Box) Paths() Paths { return b.paths }

// Close ends the box and everything in it. It may be called again, and during Run.
func (b *Box) Close() error {
	b.closed.Store(true)
	return b.remove()
}

// Run runs a job and puts the box back as it was. Whatever the job does is a Result; an error is a fault of the
// sandbox or of the caller. Cancelling ctx returns at once and ends the box.
func (b *Box) Run(ctx context.Context, job Job) (Result, error) {
	if err := job.check(); err != nil {
		return Result{}, err
	}
	if b.isPinned && b.server != nil && job.Request != nil {
		job.Program = *b.server
	}
	message := job.message()
	if b.Node == nil {
		return b.send(ctx, message, job)
	}
	message.Stretch = b.Node.Slowness()
	result, err := b.send(ctx, message, job)
	// A shell reports its child's signal as a status above 128.
	if err == nil && (result.Ending == Signalled || result.Ending == Exited && result.ExitCode > 128) {
		if err := b.Node.Vouch(ctx); err != nil {
			_ = b.Close() // Sandbox.Close reports a box that stays
			return Result{}, cmp.Or(ctx.Err(), lost(err))
		}
	}
	return result, err
}

func (b *Box) send(ctx context.Context, message wire.Job, job Job) (Result, error) {
	request := wire.EncodeJob(message)
	if len(request.Body) > wire.MaxJob {
		return Result{}, fault.Fail("a job with its files takes %d MiB, and the limit is %d", len(request.Body)>>20, wire.MaxJob>>20).
			WithHint("mutate fewer files in one run")
	}
	b.running.Lock()
	defer b.running.Unlock()
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	if b.closed.Load() {
		return Result{}, lost(errors.New("it is closed"))
	}
	result, err := converse(ctx, b, func() (Result, error) { return b.exchange(request, job) })
	if b.server = nil; message.Warm && result.Ending == Exited {
		b.server = &message.Program
	}
	return result, err
}

func (j Job) check() error {
	for _, program := range []*Program{&j.Program, j.Prepare, j.Build} {
		switch {
		case program == nil:
		case len(program.Argv) == 0:
			return errors.New("a job has no command")
		case program.Dir != "" && !filepath.IsLocal(program.Dir):
			return fmt.Errorf("a job's folder %q is outside the project", program.Dir)
		}
	}
	if bytes.ContainsRune(bytes.TrimSuffix(j.Request, []byte("\n")), '\n') {
		return errors.New("a job's request is more than one line")
	}
	for path := range j.Files {
		if !filepath.IsLocal(path) {
			return fmt.Errorf("a job's file %q is outside the project", path)
		}
	}
	return nil
}

// converse runs talk, an exchange with the supervisor, until ctx ends. An exchange that breaks off leaves the stream in
// an unknown state, so the box is removed.
func converse[T any](ctx context.Context, b *Box, talk func() (T, error)) (T, error) {
	var answer, none T
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = talk()
		done <- err
	}()
	var err error
	select {
	case err = <-done:
		if err == nil {
			return answer, nil
		}
	case <-ctx.Done():
	}
	b.closed.Store(true)
	go func() { _ = b.remove() }() // Close returns the error
	if ctx.Err() != nil {
		return none, ctx.Err()
	}
	return none, err
}

func lost(cause error) error {
	if errors.Is(cause, io.EOF) {
		cause = errors.New("its supervisor ended")
	}
	return fmt.Errorf("%w: %w", ErrLost, cause)
}

func (b *Box) receive() (wire.Frame, error) {
	frame, err := b.conn.Receive()
	if err != nil {
		return frame, lost(err)
	}
	if frame.Kind == wire.KindFailure {
		return frame, lost(errors.New(string(frame.Body)))
	}
	return frame, nil
}

func (b *Box) setUp(setup wire.Setup, archive io.Reader) (wire.Ready, error) {
	err := b.conn.Send(wire.Encode(wire.KindSetup, setup))
	if errors.Is(err, wire.ErrTooLarge) {
		return wire.Ready{}, err
	}
	// A supervisor that stops reading sends its reason first, so after a failed send we still read its answer.
	for chunk := make([]byte, wire.MaxChunk); err == nil; {
		n, readErr := io.ReadFull(archive, chunk)
		if readErr != nil && !errors.Is(readErr, io.EOF) && !errors.Is(readErr, io.ErrUnexpectedEOF) {
			return wire.Ready{}, fmt.Errorf("reading the snapshot: %w", readErr)
		}
		err = b.conn.Send(wire.Frame{Kind: wire.KindData, Body: chunk[:n]})
		if n == 0 {
			break
		}
	}
	frame, err := b.receive()
	if err != nil {
		return wire.Ready{}, err
	}
	ready, err := wire.Decode[wire.Ready](frame)
	if err != nil || frame.Kind != wire.KindReady {
		return ready, lost(errors.New("its supervisor did not get ready"))
	}
	return ready, nil
}

func (b *Box) exchange(request wire.Frame, job Job) (Result, error) {
	if err := b.conn.Send(request); err != nil {
		return Result{}, lost(err)
	}
	input := &stdinFeed{conn: b.conn, from: job.Stdin}
	defer input.stop()
	if job.Combined != nil {
		job.Stdout = job.Combined
	}
	var output, report []byte
	for {
		frame, err := b.receive()
		switch {
		case err != nil:
		case b.closed.Load():
			err = lost(errors.New("it is closed"))
		case frame.Kind == wire.KindWantStdin && job.Stdin != nil:
			go input.sendChunk()
		case frame.Kind == wire.KindStdout && job.Stdout != nil:
			_, err = job.Stdout.Write(frame.Body)
		case frame.Kind == wire.KindStderr && job.Stderr != nil:
			_, err = job.Stderr.Write(frame.Body)
		case frame.Kind == wire.KindProgress && job.Progress != nil:
			if progress, err := wire.Decode[wire.Progress](frame); err == nil {
				job.Progress(int(progress.Done), int(progress.Total))
			}
		case frame.Kind == wire.KindOpened:
			b.opened.add(frame.Body, false)
		case frame.Kind == wire.KindOutput:
			output = frame.Body
		case frame.Kind == wire.KindReport:
			report = frame.Body
		case frame.Kind == wire.KindResult:
			if result, err := wire.Decode[Result](frame); err == nil && result.Ending.Known() {
				result.Output, result.Report = output, report
				b.opened.add(nil, result.OpeningsMissed)
				return result, nil
			}
			err = lost(errors.New("its supervisor sent a malformed result"))
		default:
			err = lost(fmt.Errorf("its supervisor sent a message of kind %d out of turn", frame.Kind))
		}
		if err != nil {
			return Result{}, err
		}
	}
}

// A stdinFeed sends a job its input. A read from a terminal may outlast the job, and must not reach the next one.
type stdinFeed struct {
	conn    *wire.Conn
	from    io.Reader
	sending sync.Mutex
	stopped bool
}

func (f *stdinFeed) sendChunk() {
	chunk := make([]byte, 32<<10)
	n, _ := io.ReadAtLeast(f.from, chunk, 1) // an error ends the input, as an empty chunk
	f.sending.Lock()
	defer f.sending.Unlock()
	if !f.stopped {
		_ = f.conn.Send(wire.Frame{Kind: wire.KindStdin, Body: chunk[:n]}) // the receiver notices a broken stream
	}
}

func (f *stdinFeed) stop() {
	f.sending.Lock()
	defer f.sending.Unlock()
	f.stopped = true
}
