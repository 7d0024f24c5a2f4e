package judge

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"mutbox/internal/model"
)

// A task is work for one worker. It may push further tasks.
type task func(context.Context, *worker) error

// A pool has a queue for each mode, because a box that changes its mode loses its warm process.
type pool struct {
	workers []*worker

	mu      sync.Mutex
	changed *sync.Cond
	queues  [model.Plain + 1][]task
	busy    int
}

func (p *pool) push(mode model.Mode, t task) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.queues[mode] = append(p.queues[mode], t)
	p.changed.Signal()
}

// drain runs tasks until none is left or one fails.
func (p *pool) drain(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, w := range p.workers {
		group.Go(func() error {
			for t := p.take(ctx, w); t != nil; t = p.take(ctx, w) {
				err := t(ctx, w)
				p.finish(err != nil)
				if err != nil {
					return err
				}
			}
			return context.Cause(ctx)
		})
	}
	return group.Wait()
}

// take returns nil once no task is queued and none is running that could queue one.
func (p *pool) take(ctx context.Context, w *worker) task {
	p.mu.Lock()
	defer p.mu.Unlock()
	for ctx.Err() == nil {
		for _, mode := range []model.Mode{w.mode, model.Warm, model.Fresh, model.Plain} {
			if queue := p.queues[mode]; len(queue) > 0 {
				t := queue[0]
				queue[0], p.queues[mode] = nil, queue[1:]
				p.busy++
				return t
			}
		}
		if p.busy == 0 {
			break
		}
		p.changed.Wait()
	}
	return nil
}

func (p *pool) finish(failed bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.busy--
	if failed {
		clear(p.queues[:])
	}
	if p.busy == 0 {
		p.changed.Broadcast()
	}
}

func (p *pool) close() {
	var closing sync.WaitGroup
	for _, w := range p.workers {
		closing.Go(w.dropBox)
	}
	closing.Wait()
}
