package sandbox

import (
	"context"
	"os"
	"path/filepath"

	"mutbox/internal/fault"
	"mutbox/sandbox/internal/wire"
)

// prepareFences plans boxes that are private copies, as in the process sandbox, with Landlock around their jobs.
func prepareFences(cfg Config) (starter, error) {
	if err := checkMountsStay(cfg); err != nil {
		return nil, err
	}
	fence := wire.Fence{OpenNetwork: cfg.Network == "host"}
	for _, mount := range cfg.Mounts {
		if _, err := os.Stat(mount.Source); err != nil {
			return nil, fault.Refuse("%q cannot be mounted: %w", mount.Source, err)
		}
		if fence.Shared = append(fence.Shared, mount.Source); mount.Writable {
			fence.Writable = append(fence.Writable, mount.Source)
		}
	}
	return func(ctx context.Context) (*Box, error) {
		return startInFolder(ctx, func(folder string) boxSetup {
			setup := processSetup(cfg, folder)
			setup.Fence = new(fence)
			setup.Fence.SharedMemory = filepath.Join(folder, "shm")
			return setup
		})
	}, nil
}

func tryFence(supervisor string) error { return runTry(supervisorCommand(supervisor, wire.TryFence)) }
