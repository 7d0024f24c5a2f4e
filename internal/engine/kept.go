package engine

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"mutbox/internal/model"
)

// ErrStopped ends a run whose Options.Stop was closed.
var ErrStopped = errors.New("the run was stopped")

// Kept holds the boxes of one suite from run to run.
type Kept struct {
	// Take returns a box that an earlier run has left, or nil. Leave takes one that is fit for the next run.
	Take  func(context.Context) Box
	Leave func(Box)

	mu sync.Mutex
	// cold has the times of the first plain baseline, which had to fill its box's caches.
	cold model.Outcome
	// traced is the time of the last traced baseline.
	traced model.Duration
}

// BaselineTime returns about how long a baseline takes, or 0 if none has run in these boxes yet.
func (k *Kept) BaselineTime() model.Duration {
	k.mu.Lock()
	defer k.mu.Unlock()
	return cmp.Or(k.cold.Wall, k.traced)
}

func (k *Kept) noteTraced(baseline model.Outcome) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.traced = baseline.Wall
}

// asInNewBox gives a plain baseline at least the times of the first. The budgets follow from those, and must
// also suit a box that replaces a kept one, and has yet to fill its caches.
func (k *Kept) asInNewBox(baseline *model.Outcome) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if baseline.Finished && !baseline.LoadFailed && k.cold.Wall == 0 {
		k.cold = model.Outcome{CPU: baseline.CPU, Wall: baseline.Wall, Built: baseline.Built}
	}
	baseline.CPU, baseline.Wall = max(baseline.CPU, k.cold.CPU), max(baseline.Wall, k.cold.Wall)
	baseline.Built.CPU, baseline.Built.Wall = max(baseline.Built.CPU, k.cold.Built.CPU), max(baseline.Built.Wall, k.cold.Built.Wall)
}
