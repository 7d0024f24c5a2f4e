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
		first := (<-signals).(syscall.Signal)
		// Ctrl-C also ends the tee in `mutbox run 2>&1 | tee log`.
		outlivePipes()
		cancel(interrupt(first))
		exit(interrupt((<-signals).(syscall.Signal)).exitCode())
	}()
	return ctx
}

// outlivePipes makes a write to a closed pipe return an error. By default it would end the process.
func outlivePipes() (undo func()) {
	broken := make(chan os.Signal, 1)
	signal.Notify(broken, syscall.SIGPIPE)
	return func() { signal.Stop(broken) }
}
