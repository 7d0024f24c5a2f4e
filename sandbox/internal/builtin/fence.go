package builtin

import (
	"cmp"

	"mutbox/sandbox"
	"mutbox/sandbox/internal/layout"
	"mutbox/sandbox/internal/local"
	"mutbox/sandbox/internal/wire"
)

// prepareFences launches private copies, as the process back end does, with a fence of Landlock rules around their jobs.
func prepareFences(cfg sandbox.Config) (sandbox.Launcher, error) {
	fence := wire.Fence{OpenNetwork: cfg.Network == "host"}
	for _, mount := range cfg.Mounts {
		if fence.Shared = append(fence.Shared, mount.Source); mount.Writable {
			fence.Writable = append(fence.Writable, mount.Source)
		}
	}
	launcher, err := local.PrivateCopies(cfg, &fence)
	return launcher, cmp.Or(err, layout.CheckExist(cfg.Mounts...))
}

func tryFence(supervisor string) error { return runTry(local.Command(supervisor, wire.TryFence)) }
