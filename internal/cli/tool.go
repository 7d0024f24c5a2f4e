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
	// After maxTimeouts in a row the tool is no longer called, because each call would hold up the run as long.
	maxTimeouts = 3
	// outputGrace is how long a call waits for output from processes that the tool left running.
	outputGrace = time.Second
)

// toolOptions describe the user's --tool command.
type toolOptions struct {
	// Command is run by sh, in Dir, once for each result.
	Command, Dir   string
	Timeout        time.Duration
	Stdout, Stderr io.Writer
	// Grace is how long the tool may go on after the context has ended.
	Grace time.Duration
	// Root is the project's folder. Undelivered results are kept in its store.
	Root string
	// MaxKept is the size in bytes of the undelivered results at which Send fails. Zero sets no limit.
	MaxKept int64
	Notice  func(string)
}

// A tool runs the --tool command on one result at a time, in the order in which they were sent.
// The results that the command does not take are kept in a file.
type tool struct {
	toolOptions
	queue chan []byte
	done  chan struct{}
	kept  undeliveredFile
	// slow is set once the queue has been full.
	slow bool
}

// startTool starts to deliver results in the background. The caller must close the tool.
func startTool(ctx context.Context, options toolOptions) *tool {
	t := &tool{toolOptions: options, queue: make(chan []byte, queueLength), done: make(chan struct{})}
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
// Only one goroutine may call it at a time.
func (t *tool) Send(line []byte) error {
	if len(t.queue) == queueLength && !t.slow {
		t.slow = true
		t.Notice("the tool is slower than the results come, so the run waits for it")
	}
	t.queue <- line
	return t.kept.failure()
}

// Close waits until each result in the queue is delivered or kept.
func (t *tool) Close() error {
	close(t.queue)
	<-t.done
	count, name, err := t.kept.close()
	if count > 0 {
		t.Notice(fmt.Sprintf("the tool did not take %d of the results; they are in %s", count, name))
	}
	return err
}

func (t *tool) deliver(ctx context.Context) {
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

func (t *tool) call(ctx context.Context, line []byte) error {
	ctx, cancel := context.WithTimeoutCause(ctx, t.Timeout, errTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, "/bin/sh", "-c", t.Command)
	command.Dir, command.Stdin, command.Stdout, command.Stderr = t.Dir, bytes.NewReader(line), t.Stdout, t.Stderr
	// With its own process group, a whole pipeline can be killed, and Ctrl-C does not reach it in the middle of a result.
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
