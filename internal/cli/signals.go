package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// An interrupt is the cause with which a signal cancels the context.
type interrupt syscall.Signal

func (i interrupt) Error() string {
	if syscall.Signal(i) == syscall.SIGINT {
		return "interrupted"
	}
	return "stopped by a signal: " + syscall.Signal(i).String()
}

func (i interrupt) exitCode() int { return 128 + int(i) }

// WatchSignals returns a context that the first signal cancels, so that containers are removed
// and a partial report is written. A second signal calls exit at once.
func WatchSignals(exit func(code int)) context.Context {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	// Under nohup a hang-up must stay ignored.
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}
	return watch(signals, exit)
}

func watch(signals <-chan os.Signal, exit func(code int)) context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	go func() {
		cancel(interrupt((<-signals).(syscall.Signal)))
		exit(interrupt((<-signals).(syscall.Signal)).exitCode())
	}()
	return ctx
}

// abandonable waits for work that has nothing to clean up and may block, such as reading a pipe.
func abandonable[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		var none T
		return none, context.Cause(ctx)
	}
}
