// Package builtin is the back end that confines the tests without Docker, by Linux namespaces or by Landlock.
// It guards against accidents, and is no security boundary.
package builtin

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"

	"mutbox/internal/fault"
	"mutbox/sandbox"
	"mutbox/sandbox/internal/local"
	"mutbox/sandbox/internal/wire"
)

// Kind always offers itself to --sandbox auto, which so never falls through to a back end that confines nothing.
var Kind = sandbox.Kind{
	Name: "builtin", Traits: sandbox.Confines, Auto: func() bool { return true },
	Connect: func(ctx context.Context) (sandbox.Backend, error) { return Connect(ctx, Confinements...) },
}

// A Confinement is one way in which the built-in sandbox can work.
type Confinement struct {
	Name string
	// try fails if this machine does not allow the confinement.
	try     func(supervisor string) error
	prepare func(sandbox.Config) (sandbox.Launcher, error)
	// sharesLoopback is true if all boxes listen on the same ports.
	sharesLoopback bool
}

// Confinements has the best one first.
var Confinements = []Confinement{
	{Name: "namespaces", try: tryRoom, prepare: prepareRooms},
	{Name: "Landlock", try: tryFence, prepare: prepareFences, sharesLoopback: true},
}

type backend struct {
	way Confinement
	// notices arose while connecting, and wait for a run to show them.
	notices []string
}

// Connect tries each confinement and takes the first that works. Reading the machine's settings would not be
// enough: a security module may allow a namespace, and then deny every use of it.
func Connect(ctx context.Context, ways ...Confinement) (sandbox.Backend, error) {
	const hint = "install Docker, or, for code that you trust, pass --sandbox process"
	if runtime.GOOS != "linux" {
		return nil, fault.Refuse("%w: it needs Linux", sandbox.ErrCannotConfine).WithHint(hint)
	}
	var notices, reasons []string
	sandbox.DiscardDamagedSupervisors(func(text string) { notices = append(notices, text) })
	supervisor, err := local.Supervisor(ctx)
	if err != nil {
		return nil, err
	}
	for _, way := range ways {
		err := way.try(supervisor)
		if err == nil {
			return backend{way, notices}, nil
		}
		reasons = append(reasons, fmt.Sprintf("no %s (%v)", way.Name, err))
	}
	return nil, cmp.Or[error](ctx.Err(), fault.Refuse("%w: %s", sandbox.ErrCannotConfine, strings.Join(reasons, ", and ")).WithHint(hint))
}

func (b backend) Info() sandbox.Info {
	info := local.Info(Kind.Name+b.way.Name, "built-in sandbox ("+b.way.Name+")")
	info.Traits, info.SharesLoopback = Kind.Traits, b.way.sharesLoopback
	return info
}

func (b backend) Prepare(_ context.Context, cfg sandbox.Config) (sandbox.Launcher, error) {
	for _, text := range b.notices {
		cfg.Notice(text)
	}
	return b.way.prepare(cfg)
}

func (backend) Close() error { return nil }

// runTry runs a supervisor that only tries a confinement, and returns its own words for a failure.
func runTry(cmd *exec.Cmd) error {
	output, err := cmd.Output()
	if frame, silent := wire.NewConn(bytes.NewReader(output), nil).Receive(); silent == nil && frame.Kind == wire.KindFailure {
		return errors.New(string(frame.Body))
	}
	// The supervisor's long path says nothing about the cause.
	return cmp.Or(errors.Unwrap(err), err)
}
