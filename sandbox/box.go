package sandbox

import (
	"bytes"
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

// boxSetup says where a supervisor puts things. All paths are absolute.
//
// In a container the supervisor holds the snapshot's pristine content in memory, outside every tmpfs, and takes
// wire.SupervisorThreads of the process limit. The container's limits must leave room for both.
type boxSetup struct {
	Container                           bool
	Root, Tools, Cache, Home, Tmp, Path string
	// Limits are those of one job.
	Limits     Limits
	Keep       []string
	ExactTimes bool
	// Mounted lists the mounts inside Root that are never watched, scanned or put back. A tmpfs that holds a part of
	// the copy is not one of them.
	Mounted []string
	// Links and Folder are for the process sandbox: symlinks to add to the copy, and what to remove at the end.
	Links    map[string]string
	Folder   string
	Snapshot *Snapshot
	// WritableRoot is for a box in namespaces, whose root only its modes keep closed.
	WritableRoot bool
	// Fence confines the jobs of a private copy.
	Fence *wire.Fence
}

// A Box is one writable copy of the project with its supervisor. It runs one job at a time.
type Box struct {
	conn  *wire.Conn
	paths Paths
	// enforced has the Memory and Pids that the supervisor read from its cgroup; zero where there is no limit.
	enforced Limits
	destroy  func() error
	closed   atomic.Bool
	running  sync.Mutex
}

// openBox sets up the supervisor at the other end of stream. destroy must end that stream; it is called once, by
// Close or when openBox fails.
func openBox(ctx context.Context, stream io.ReadWriter, setup boxSetup, destroy func() error) (*Box, error) {
	b := &Box{
		conn:    wire.NewConn(stream, stream),
		paths:   Paths{Root: setup.Root, Tools: setup.Tools, Cache: setup.Cache, Home: setup.Home, Path: setup.Path},
		destroy: sync.OnceValue(destroy),
	}
	ready, err := converse(ctx, b, func() (wire.Ready, error) { return b.setUp(setup) })
	if err != nil {
		_ = b.Close() // the first error says more
		return nil, err
	}
	b.enforced = Limits{Memory: ready.Enforced.Memory, Pids: ready.Enforced.Pids}
	return b, nil
}

// Paths returns the box's folders as its jobs see them.
func (b *Box) Paths() Paths { return b.paths }

// Close ends the box and everything in it. It may be called again, and during Run.
func (b *Box) Close() error {
	b.closed.Store(true)
	return b.destroy()
}

// Run runs a job and puts the box back as it was. Whatever the job does is a Result; an error is a fault of the
// sandbox or of the caller. Cancelling ctx returns at once and ends the box.
func (b *Box) Run(ctx context.Context, job Job) (Result, error) {
	if err := job.check(); err != nil {
		return Result{}, err
	}
	request := wire.Encode(wire.KindJob, job.message())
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
	return converse(ctx, b, func() (Result, error) { return b.exchange(request, job) })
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

// converse runs talk until ctx ends. A talk that breaks off leaves the stream in an unknown state, and so ends the box.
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
	go func() { _ = b.destroy() }() // Close returns the error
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

func (b *Box) setUp(s boxSetup) (wire.Ready, error) {
	archive, _, err := s.Snapshot.open()
	if err != nil {
		return wire.Ready{}, err
	}
	defer func() { _ = archive.Close() }()
	err = b.conn.Send(wire.Encode(wire.KindSetup, wire.Setup{
		Container: s.Container, Root: s.Root, Tools: s.Tools, Cache: s.Cache, Home: s.Home, Tmp: s.Tmp, Path: s.Path,
		Limits: wire.Limits{Memory: s.Limits.Memory, Disk: s.Limits.Disk, Pids: s.Limits.Pids},
		Keep:   s.Keep, Mounted: s.Mounted, Links: s.Links, Folder: s.Folder, ExactTimes: s.ExactTimes,
		WritableRoot: s.WritableRoot, Fence: s.Fence,
	}))
	if errors.Is(err, wire.ErrTooLarge) {
		return wire.Ready{}, err
	}
	// A supervisor that stops reading has said why, so a failed send goes on to its answer.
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
		case frame.Kind == wire.KindOutput:
			output = frame.Body
		case frame.Kind == wire.KindReport:
			report = frame.Body
		case frame.Kind == wire.KindResult:
			return decodeResult(frame, output, report)
		default:
			err = lost(fmt.Errorf("its supervisor sent a message of kind %d out of turn", frame.Kind))
		}
		if err != nil {
			return Result{}, err
		}
	}
}

func decodeResult(frame wire.Frame, output, report []byte) (Result, error) {
	r, err := wire.Decode[wire.Result](frame)
	if err != nil || !r.Ending.Known() {
		return Result{}, lost(errors.New("its supervisor sent a malformed result"))
	}
	return Result{
		Ending: Ending(r.Ending), ExitCode: r.ExitCode, Output: output, Report: report,
		CPU: r.CPU, Wall: r.Wall, Server: r.Server, Spoiled: r.Spoiled,
		Preparing: r.Preparing, Building: r.Building, Built: Budget(r.Built),
	}, nil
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
