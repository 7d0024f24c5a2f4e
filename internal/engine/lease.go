package engine

import "context"

// This file has what a worker does with a pool.

// awaitBox returns at once unless boxes are scarce and the worker has none.
func (w *worker) awaitBox(ctx context.Context) error {
	if w.pool == nil || w.lease != nil {
		return nil
	}
	return w.takeLease(ctx, false, false)
}

func (w *worker) ensureLease(ctx context.Context, unused bool) error {
	if w.lease != nil && (w.spoiled || unused && w.lease.used) {
		w.dropBox()
	}
	if w.lease == nil {
		if err := w.takeLease(ctx, true, unused); err != nil {
			return err
		}
	}
	w.lease.used = true
	return nil
}

func (w *worker) takeLease(ctx context.Context, needy, unused bool) (err error) {
	if w.lease, err = w.pool.take(ctx, needy, unused); err == nil {
		w.box = w.lease.box
		w.boxes++
	}
	return err
}

// spareBox is for a worker that has no work. It reports whether boxes are scarce and the worker is now without one.
func (w *worker) spareBox() bool {
	switch {
	case w.lease == nil:
	case w.spoiled:
		w.dropBox()
	case w.pool.spare(w.lease):
		w.forgetBox()
	}
	return w.pool != nil && w.lease == nil
}

// returnBox gives a scarce box back to the pool.
func (w *worker) returnBox() {
	switch {
	case w.lease == nil:
	case w.spoiled:
		w.dropBox()
	default:
		w.pool.giveBack(w.lease)
		w.forgetBox()
	}
}
