package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"mutbox/sandbox"
)

// restartPause keeps a start that fails at once from being tried without end.
const restartPause = 100 * time.Millisecond

// A pool starts scarce boxes ahead of need, and replaces those that are discarded. No box belongs to a worker, so the
// run goes on with as many as come. A worker that holds a plan is served first, and idle workers give their boxes to it.
type pool struct {
	*Options
	// askIdle makes the idle workers call spare.
	askIdle func()
	// stop ends the starts, and closed tells the keepers that no worker holds a box any more.
	stop    context.CancelFunc
	closed  chan struct{}
	keepers sync.WaitGroup

	mu      sync.Mutex
	changed *sync.Cond
	free    []*lease
	// live counts the boxes that are free or in use, and needy the workers that wait with a plan in hand.
	live, needy int
	// discards counts the boxes that are no longer live.
	discards int
	// failure is set once no more boxes can be expected.
	failure error
}

// A lease is one box of a pool.
type lease struct {
	box  Box
	used bool
	// discarded is closed when the box is to be replaced.
	discarded chan struct{}
}

func newPool(ctx context.Context, options *Options, size int, askIdle func()) *pool {
	p := &pool{Options: options, askIdle: askIdle, closed: make(chan struct{})}
	p.changed = sync.NewCond(&p.mu)
	ctx, p.stop = context.WithCancel(ctx)
	for range size {
		p.keepers.Go(func() { p.keepOne(ctx) })
	}
	return p
}

// keepOne keeps one box in the pool until ctx ends.
func (p *pool) keepOne(ctx context.Context) {
	for failures := 0; ctx.Err() == nil; {
		before := p.countDiscards()
		l, err := p.open(ctx)
		if err != nil {
			if failures++; p.hadBoxSince(before) {
				failures = 0
			}
			if ctx.Err() != nil || p.failsFor(err, failures) {
				return
			}
			time.Sleep(restartPause)
			continue
		}
		failures = 0
		p.change(func() { p.live, p.free = p.live+1, append(p.free, l) })
		select {
		case <-l.discarded:
		case <-p.closed:
		}
		p.retire(l)
	}
}

// retire closes a box, unless it is fit for the next run.
func (p *pool) retire(l *lease) {
	select {
	case <-l.discarded:
	default:
		if p.Kept != nil {
			p.Kept.Leave(l.box)
			return
		}
	}
	if err := l.box.Close(); err != nil {
		p.Log.Debug("closing a sandbox", "cause", err)
	}
}

func (p *pool) open(ctx context.Context) (l *lease, err error) {
	l = &lease{discarded: make(chan struct{})}
	if p.Kept != nil {
		l.box = p.Kept.Take(ctx)
	}
	if l.used = l.box != nil; !l.used {
		l.box, err = p.Start(ctx)
	}
	return l, err
}

func (p *pool) countDiscards() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.discards
}

// hadBoxSince reports whether any box has been live since countDiscards gave that number.
func (p *pool) hadBoxSince(discards int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.live > 0 || p.discards > discards
}

// failsFor reports whether a start's error ends the run. inARow counts the failed starts during which the pool had no
// box at all, so that a run outlasts the moment in which its only box is replaced.
func (p *pool) failsFor(err error, inARow int) (fails bool) {
	p.Log.Debug("a sandbox did not start", "cause", err)
	p.change(func() {
		switch {
		case errors.Is(err, sandbox.ErrUnavailable):
			fails = p.live == 0 && inARow > 0
		case errors.Is(err, sandbox.ErrLost):
			fails = p.live == 0 && inARow >= attempts && !errors.Is(err, sandbox.ErrTakenAway)
		default:
			fails = true
		}
		if fails {
			p.failure = cmp.Or(p.failure, err)
		}
	})
	return fails
}

func (p *pool) change(edit func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	edit()
	p.changed.Broadcast()
}

// take waits for a box. needy says that the worker holds a plan, and unused that the plan wants a box where nothing has run.
func (p *pool) take(ctx context.Context, needy, unused bool) (*lease, error) {
	defer context.AfterFunc(ctx, func() { p.change(func() {}) })()
	if needy {
		p.change(func() { p.needy++ })
		defer p.change(func() { p.needy-- })
		p.askIdle()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for {
		if err := cmp.Or(context.Cause(ctx), p.failure); err != nil {
			return nil, err
		}
		at := slices.IndexFunc(p.free, func(l *lease) bool { return !unused || !l.used })
		switch {
		case len(p.free) == 0 || !needy && len(p.free) <= p.needy:
			p.changed.Wait()
		case at >= 0:
			l := p.free[at]
			p.free = slices.Delete(p.free, at, at+1)
			return l, nil
		default:
			// A new box may have to wait for the room that this one takes.
			close(p.free[0].discarded)
			p.free, p.live, p.discards = p.free[1:], p.live-1, p.discards+1
		}
	}
}

// spare takes an idle worker's box if another worker needs it.
func (p *pool) spare(l *lease) (taken bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if taken = p.needy > len(p.free); taken {
		p.free = append(p.free, l)
		p.changed.Broadcast()
	}
	return taken
}

func (p *pool) giveBack(l *lease) { p.change(func() { p.free = append(p.free, l) }) }

// discard has a box closed and replaced, and does not wait for either.
func (p *pool) discard(l *lease) {
	p.change(func() { p.live, p.discards = p.live-1, p.discards+1 })
	close(l.discarded)
}

// close ends the starts that are under way. The workers must have given back or discarded their boxes.
func (p *pool) close() {
	p.stop()
	close(p.closed)
	p.keepers.Wait()
}
