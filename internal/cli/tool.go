package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

const (
	// queueLength is how many results may wait for the tool before the run waits too.
	queueLength = 64
	// maxTimeouts in a row end the calls: each further one would hold the run up as long.
	maxTimeouts = 3
	// outputGrace is how long a call waits for output from what the tool left running.
	outputGrace = time.Second
)

// Options describe a tool.
type Options struct {
	// Command is run by sh, in Dir, once for each result.
	Command, Dir   string
	Timeout        time.Duration
	Stdout, Stderr io.Writer
	// Grace is how long the tool may go on after the context has ended.
	Grace time.Duration
	// Root is the project, in whose store the results that the tool does not take are kept.
	Root string
	// MaxKept, unless zero, is the number of bytes of those at which Send fails.
	MaxKept int64
	Notice  func(string)
}

// A Tool gets one result at a time, in the order in which they were sent.
type Tool struct {
	Options
	queue chan []byte
	done  chan struct{}
	kept  keeper
	// slow is set once the queue has been full.
	slow bool
}

// Start returns a tool that must be closed.
func Start(ctx context.Context, options Options) *Tool {
	t := &Tool{Options: options, queue: make(chan []byte, queueLength), done: make(chan struct{})}
	t.kept.root, t.kept.limit = options.Root, options.MaxKept
	calls, cancel := context.WithCancel(context.Background())
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(options.Grace, cancel) })
	go func() {
		defer close(t.done)
		defer cancel()
		defer stop()
		t.deliver(calls)
	}()
	return t
}

// Send queues a line, and waits only if the queue is full. It fails once results cannot be kept.
// It is for one goroutine at a time.
func (t *Tool) Send(line []byte) error {
	if len(t.queue) == queueLength && !t.slow {
		t.slow = true
		t.Notice("the tool is slower than the results come, so the run waits for it")
	}
	t.queue <- line
	return t.kept.failure()
}

// Close waits for the results in the queue.
func (t *Tool) Close() error {
	close(t.queue)
	<-t.done
	count, name, err := t.kept.close()
	if count > 0 {
		t.Notice(fmt.Sprintf("the tool did not take %d of the results; they are in %s", count, name))
	}
	return err
}

func (t *Tool) deliver(ctx context.Context) {
	timeouts, reported := 0, false
	for line := range t.queue {
		if ctx.Err() != nil || timeouts == maxTimeouts {
			t.kept.add(line)
			continue
		}
		err := t.call(ctx, line)
		if timeouts++; !errors.Is(err, errTimeout) {
			timeouts = 0
		}
		if err == nil {
			continue
		}
		name := t.kept.add(line)
		if !reported && ctx.Err() == nil {
			reported = true
			t.Notice(fmt.Sprintf("the tool failed (%v); the results that it does not take go to %s", err, name))
		}
		if timeouts == maxTimeouts {
			t.Notice(fmt.Sprintf("the tool ran out of time %d times in a row, and is not called again; raise --tool-timeout if it is only slow", timeouts))
		}
	}
}

var errTimeout = errors.New("it ran past --tool-timeout")

func (t *Tool) call(ctx context.Context, line []byte) error {
	ctx, cancel := context.WithTimeoutCause(ctx, t.Timeout, errTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, "/bin/sh", "-c", t.Command)
	command.Dir, command.Stdin, command.Stdout, command.Stderr = t.Dir, bytes.NewReader(line), t.Stdout, t.Stderr
	// In a group of its own, a whole pipeline can be ended, and Ctrl-C does not cut a result short.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error {
		if err := syscall.Kill(-command.Process.Pid, syscall.SIGKILL); !errors.Is(err, syscall.ESRCH) {
			return err
		}
		return os.ErrProcessDone
	}
	command.WaitDelay = outputGrace
	err := command.Run()
	switch {
	case command.ProcessState != nil && command.ProcessState.Success():
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return err
}
