package kube

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/client-go/util/exec"
	"k8s.io/streaming/pkg/httpstream"

	"mutbox/sandbox/internal/wire"
)

// maxLine bounds a line from a pod. The longest holds the image's variables.
const maxLine = 1 << 20

// A stream is a command that runs in a pod. It is always an exec, since what passes through attach is also written to
// the pod's log.
type stream struct {
	in  *io.PipeWriter
	out *bufio.Reader
	// ended is closed once err is set, which is nil if the command exited with 0.
	ended chan struct{}
	err   error
}

// exec starts a command in a Job's pod. The stream lasts until the command ends or the pod is lost.
func (a *api) exec(j *job, container string, command ...string) *stream {
	stdin, in := io.Pipe()
	out, stdout := io.Pipe()
	s := &stream{in: in, out: bufio.NewReader(out), ended: make(chan struct{})}
	pod, _ := j.latest()
	go func() {
		stderr := &wire.LastWords{}
		executor, err := a.executor(pod.Name, container, command)
		if err == nil {
			err = executor.StreamWithContext(j.alive, remotecommand.StreamOptions{Stdin: stdin, Stdout: stdout, Stderr: stderr})
		}
		if said := stderr.String(); err != nil && said != "" {
			err = fmt.Errorf("%w, saying %q", err, said)
		}
		s.err = err
		close(s.ended)
		_, _ = stdin.Close(), stdout.Close()
	}()
	return s
}

// executor tries a WebSocket first, as kubectl does. Older servers and some proxies have only SPDY.
func (a *api) executor(pod, container string, command []string) (remotecommand.Executor, error) {
	request := a.request("POST", pods).Name(pod).SubResource("exec").Param("container", container)
	for _, name := range []string{"stdin", "stdout", "stderr"} {
		request.Param(name, "true")
	}
	for _, word := range command {
		request.Param("command", word)
	}
	webSocket, err := remotecommand.NewWebSocketExecutor(a.config, "GET", request.URL().String())
	if err != nil {
		return nil, err
	}
	spdy, err := remotecommand.NewSPDYExecutor(a.config, "POST", request.URL())
	if err != nil {
		return nil, err
	}
	return remotecommand.NewFallbackExecutor(webSocket, spdy, func(err error) bool {
		return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
	})
}

// line returns the command's next line, or why there is none.
func (s *stream) line() (string, error) {
	var line []byte
	for len(line) < maxLine {
		part, more, err := s.out.ReadLine()
		if err != nil {
			if <-s.ended; s.err == nil {
				return "", io.ErrUnexpectedEOF
			}
			return "", s.err
		}
		if line = append(line, part...); !more {
			return string(line), nil
		}
	}
	return "", bufio.ErrTooLong
}

// wait closes the command's input, and returns how it ends.
func (s *stream) wait() error {
	_ = s.in.Close()
	_, _ = io.Copy(io.Discard, s.out)
	<-s.ended
	return s.err
}

func (s *stream) hasEnded() bool {
	select {
	case <-s.ended:
		return true
	default:
		return false
	}
}

// endWith ends all streams to a Job's pod if ctx ends before the returned function is called.
func endWith(ctx context.Context, j *job) (release func() bool) {
	return context.AfterFunc(ctx, func() { j.lose(context.Cause(ctx)) })
}

// hasExited reports whether a stream's error is the exit status of its command.
func hasExited(err error) bool { return errors.As(err, new(exec.ExitError)) }

func isKilled(err error) bool {
	const killed = 128 + 9
	exit, exited := errors.AsType[exec.ExitError](err)
	return exited && exit.ExitStatus() == killed
}
