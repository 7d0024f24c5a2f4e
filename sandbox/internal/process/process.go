// Package process is the back end that confines nothing: each box is a private copy of the project on this machine.
package process

import (
	"context"

	"mutbox/sandbox"
	"mutbox/sandbox/internal/local"
)

// Kind has no Auto, because running unconfined must be the user's own choice.
var Kind = sandbox.Kind{
	Name:    "process",
	Connect: func(context.Context) (sandbox.Backend, error) { return backend{}, nil },
}

type backend struct{}

func (backend) Info() sandbox.Info { return local.Info("process", "plain processes") }

func (backend) Close() error { return nil }

func (backend) Prepare(_ context.Context, cfg sandbox.Config) (sandbox.Launcher, error) {
	launcher, err := local.PrivateCopies(cfg, nil)
	if err == nil {
		cfg.Notice("the process sandbox is no security boundary: tests and mutants run on a copy of the project, " +
			"but with your rights, your files and your network; Docker and the built-in sandbox would confine them")
	}
	return launcher, err
}
