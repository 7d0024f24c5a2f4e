package sandbox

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
	"mutbox/sandbox/internal/wire"
)

// ErrCannotConfine is wrapped by Connect's refusal where the built-in sandbox is due, and the machine allows none.
var ErrCannotConfine = errors.New("the built-in sandbox cannot confine the tests on this machine")

// A confinement is one way in which the built-in sandbox can work.
type confinement struct {
	name string
	// try fails if this machine does not allow it.
	try     func(supervisor string) error
	prepare func(Config) (starter, error)
	// sharesLoopback is true if all boxes listen on the same ports.
	sharesLoopback bool
}

// confinements has the best first.
var confinements = []confinement{
	{name: "namespaces", try: tryRoom, prepare: prepareRooms},
	{name: "Landlock", try: tryFence, prepare: prepareFences, sharesLoopback: true},
}

// builtinEngine takes the first way that works. Settings and versions would not tell: a security module may allow a
// namespace, and then deny every use of it.
func builtinEngine(ctx context.Context, ways []confinement) (*Engine, error) {
	const hint = "install Docker, or, for code that you trust, pass --sandbox process"
	if runtime.GOOS != "linux" {
		return nil, fault.Refuse("%w: it needs Linux", ErrCannotConfine).WithHint(hint)
	}
	e := processEngine()
	discardDamagedSupervisors(func(text string) { e.notices = append(e.notices, text) })
	supervisor, err := supervisorBinary(ctx, runtime.GOOS, runtime.GOARCH)
	if err != nil {
		return nil, err
	}
	var reasons []string
	for _, way := range ways {
		err := way.try(supervisor)
		if err == nil {
			e.info.Kind, e.info.Confinement, e.info.SharesLoopback, e.prepareLocal = "builtin", way.name, way.sharesLoopback, way.prepare
			return e, nil
		}
		reasons = append(reasons, fmt.Sprintf("no %s (%v)", way.name, err))
	}
	return nil, cmp.Or[error](ctx.Err(), fault.Refuse("%w: %s", ErrCannotConfine, strings.Join(reasons, ", and ")).WithHint(hint))
}

// runTry runs a supervisor that only tries a confinement, and returns its own words for a failure.
func runTry(cmd *exec.Cmd) error {
	output, err := cmd.Output()
	if frame, silent := wire.NewConn(bytes.NewReader(output), nil).Receive(); silent == nil && frame.Kind == wire.KindFailure {
		return errors.New(string(frame.Body))
	}
	// The supervisor's long path says nothing about the cause.
	return cmp.Or(errors.Unwrap(err), err)
}
