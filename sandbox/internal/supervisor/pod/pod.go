// Package pod holds the roles that the supervisor's program has in a Kubernetes pod. Package wire describes them.
package pod

import (
	"encoding/json"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"mutbox/sandbox/internal/wire"
)

// The containers of a pod share these abstract sockets. Each takes one connection, before any test runs.
const (
	testsSocket = "@mutbox-tests"
	linkSocket  = "@mutbox-link"
)

// Helpers are the roles that run in the link, by their argument.
var Helpers = map[string]func(args []string) error{wire.PodLink: link, wire.PodRelay: relay, wire.PodListen: listen, wire.PodDial: dial}

// AwaitHost returns the supervisor's connection to the host.
func AwaitHost() (*os.File, error) { return acceptOne(testsSocket) }

func link([]string) error {
	// Once the pod is told to end, nothing more must reach the host: the tests may have been signalled too.
	ended := make(chan os.Signal, 1)
	signal.Notify(ended, syscall.SIGTERM)
	go func() { <-ended; os.Exit(0) }()
	lifeline, err := acceptOne(linkSocket)
	if err == nil {
		_, err = io.Copy(io.Discard, lifeline)
	}
	return err
}

func relay([]string) error {
	lifeline, err := connectWhenReady(linkSocket)
	if err != nil {
		return err
	}
	defer func() { _ = lifeline.Close() }()
	tests, err := connectWhenReady(testsSocket)
	if err != nil {
		return err
	}
	if err := json.NewEncoder(os.Stdout).Encode(wire.Greeting{Env: os.Environ(), Effort: effort()}); err != nil {
		return err
	}
	go func() {
		// If the supervisor has stopped reading, its last words are still to be passed on.
		if pass(tests, os.Stdin) == nil {
			os.Exit(0)
		}
	}()
	_ = pass(os.Stdout, tests) // the host sees that the stream has ended
	return nil
}

// pass hides the files from io.Copy, whose shortcuts could hold a pipe's lock while they wait.
func pass(to io.Writer, from io.Reader) error {
	_, err := io.Copy(struct{ io.Writer }{to}, struct{ io.Reader }{from})
	return err
}

// effort times work that hashes, allocates and branches, as an interpreter does. The best of a few tries varies least.
func effort() time.Duration {
	const tries, numbers = 5, 30_000
	var took []time.Duration
	for range tries {
		before, counts, keys := usedCPU(), map[uint32]int{}, []uint32{}
		for i := range uint32(numbers) {
			key := i * 2654435761 >> 18
			counts[key]++
			keys = append(keys, key)
		}
		slices.Sort(keys)
		took = append(took, usedCPU()-before)
	}
	return slices.Min(took)
}

func usedCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
