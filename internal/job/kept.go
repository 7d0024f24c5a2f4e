package job

import (
	"context"
	"errors"

	"mutbox/internal/engine"
	"mutbox/sandbox"
)

// kept is what a Session's jobs hand on to each other: the back end, and each suite's sandbox with its idle boxes.
type kept struct {
	backend sandbox.Backend
	// sandboxName is the choice of --sandbox that the back end was connected by.
	sandboxName string
	sandboxes   map[string]*keptSandbox
}

type keptSandbox struct {
	*sandbox.Sandbox
	boxes *engine.Kept
	// first is the snapshot that its boxes start from, and latest any newer one that they are brought up to.
	first, latest *sandbox.Snapshot
}

// prepare returns a suite's sandbox, updated if it can be and otherwise new. It takes over the snapshot unless it fails.
func (k *kept) prepare(ctx context.Context, name string, cfg sandbox.Config) (*keptSandbox, error) {
	old := k.sandboxes[name]
	if old != nil && old.Update(cfg) {
		if old.latest != nil {
			_ = old.latest.Close() // it was only read
		}
		old.latest = cfg.Snapshot
		return old, nil
	}
	if delete(k.sandboxes, name); old != nil {
		if err := old.close(); err != nil {
			cfg.Notice("a sandbox could not be removed: " + err.Error())
		}
	}
	prepared, err := sandbox.Prepare(ctx, k.backend, cfg)
	if err != nil {
		return nil, err
	}
	k.sandboxes[name] = &keptSandbox{Sandbox: prepared, first: cfg.Snapshot, boxes: &engine.Kept{
		Take: func(ctx context.Context) engine.Box {
			if box := prepared.Reuse(ctx); box != nil {
				return box
			}
			return nil
		},
		Leave: func(box engine.Box) { prepared.Keep(box.(*sandbox.Box)) },
	}}
	return k.sandboxes[name], nil
}

func (s *keptSandbox) close() error {
	err := errors.Join(s.Close(), s.first.Close())
	if s.latest != nil {
		err = errors.Join(err, s.latest.Close())
	}
	return err
}

func (k *kept) close() (err error) {
	for _, s := range k.sandboxes {
		err = errors.Join(err, s.close())
	}
	if k.backend != nil {
		_ = k.backend.Close()
	}
	return err
}
