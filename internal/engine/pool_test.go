package engine

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"mutbox/internal/model"
	"mutbox/internal/testkit"
	"mutbox/sandbox"
)

// A cluster has room for some boxes, and lets further starts wait. A box's fate is drawn when it runs a job.
type cluster struct {
	*rig
	room chan struct{}
	// shrinks is how many lost boxes take their room with them.
	shrinks atomic.Int64

	drawing sync.Mutex
	fates   []fate
	// reused counts the jobs in a box that had run one before.
	reused int
}

type fate int

const (
	lives fate = iota
	spoils
	evicted
)

func newCluster(workers, room int, fates ...fate) (*cluster, Options) {
	r, options := newRig(0, -1)
	c := &cluster{rig: r, room: make(chan struct{}, room), fates: fates}
	options.Workers, options.Start, options.Scarce = workers, c.start, true
	return c, options
}

type clusterBox struct {
	Box
	in         *cluster
	used, lost bool
}

func (c *cluster) start(ctx context.Context) (Box, error) {
	select {
	case c.room <- struct{}{}:
		box, err := c.rig.start(ctx)
		return &clusterBox{Box: box, in: c}, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (b *clusterBox) Run(context.Context, sandbox.Job) (sandbox.Result, error) {
	c, next := b.in, lives
	c.drawing.Lock()
	defer c.drawing.Unlock()
	if len(c.fates) > 0 {
		next, c.fates = c.fates[0], c.fates[1:]
	}
	if b.used {
		c.reused++
	}
	if b.used, b.lost = true, b.lost || next == evicted; b.lost {
		return sandbox.Result{}, fmt.Errorf("%w: %w", sandbox.ErrLost, sandbox.ErrTakenAway)
	}
	return sandbox.Result{Spoiled: next == spoils}, nil
}

func (b *clusterBox) Close() error {
	if !b.lost || b.in.shrinks.Add(-1) < 0 {
		<-b.in.room
	}
	return b.Box.Close()
}

func (r *rig) wantRightVerdicts(t testkit.Fataler) {
	t.Helper()
	for number := range 10 {
		if bad, good := r.verdicts[fmt.Sprint("bad", number)], r.verdicts[fmt.Sprint("good", number)]; bad != model.Killed || good != model.Survived {
			t.Fatal("the verdicts are ", r.verdicts)
		}
	}
	if r.openBoxes != 0 {
		t.Fatal(r.openBoxes, " boxes are left open")
	}
}

func TestScarceBoxesLoseNoVerdictAndHoldNoPlan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		workers := rapid.IntRange(1, 30).Draw(t, "workers")
		room := rapid.IntRange(1, workers).Draw(t, "room")
		c, options := newCluster(workers, room, rapid.SliceOfN(rapid.SampledFrom([]fate{lives, spoils, evicted, evicted}), 0, 60).Draw(t, "fates")...)
		c.shrinks.Store(int64(rapid.IntRange(0, room-1).Draw(t, "shrinks")))
		options.Isolate = rapid.Bool().Draw(t, "isolate")
		testkit.Must(t, Run(context.Background(), options))
		c.wantRightVerdicts(t)
		if options.Isolate && c.reused > 0 {
			t.Fatalf("%d isolated plans had a used box", c.reused)
		}
	})
}

func TestARunEndsOnlyIfNoScarceBoxComes(t *testing.T) {
	for boxes, want := range []error{sandbox.ErrUnavailable, nil} {
		r, options := newRig(0, -1)
		var starts atomic.Int64
		working := make(chan struct{})
		options.Scarce, options.Observer = true, firstRecord{r, sync.OnceFunc(func() { close(working) })}
		options.Start = func(ctx context.Context) (Box, error) {
			if starts.Add(1) <= int64(boxes) {
				return r.start(ctx)
			} else if boxes > 0 {
				<-working
			}
			return nil, sandbox.ErrUnavailable
		}
		if err := Run(t.Context(), options); !errors.Is(err, want) {
			t.Fatalf("with %d boxes: %v", boxes, err)
		} else if err == nil {
			r.wantRightVerdicts(t)
		}
	}
}

func TestARunOutlastsTheReplacementOfItsOnlyBox(t *testing.T) {
	for _, failure := range []error{sandbox.ErrUnavailable, sandbox.ErrLost} {
		for _, isolated := range []bool{false, true} {
			r, options := newRig(0, -1)
			var starts atomic.Int64
			taken, waiting, replacing := make(chan struct{}), make(chan struct{}), make(chan struct{})
			// One keeper gets the first box. The other keeps failing, for the last time while that box is being replaced.
			options.Start = func(ctx context.Context) (Box, error) {
				switch starts.Add(1) {
				case 1, attempts + 3:
					return r.start(ctx)
				case attempts + 1:
					close(waiting)
					<-replacing
				case attempts + 2:
					close(replacing)
					<-ctx.Done()
				default:
					<-taken
				}
				return nil, failure
			}
			p := newPool(t.Context(), &options, 2, func() {})
			only, err := p.take(t.Context(), true, false)
			testkit.Must(t, err)
			close(taken)
			<-waiting
			if only.used = true; isolated {
				p.giveBack(only)
			} else {
				p.discard(only)
			}
			if _, err := p.take(t.Context(), true, isolated); err != nil {
				t.Errorf("isolated %v: %v", isolated, err)
			}
			p.close()
		}
	}
}

type firstRecord struct {
	*rig
	came func()
}

func (f firstRecord) Record(record model.Record) error {
	f.came()
	return f.rig.Record(record)
}

func TestRoundsShareScarceBoxes(t *testing.T) {
	c, options := newCluster(5, 1, lives, evicted, spoils)
	soak, err := NewSoak(t.Context(), options)
	testkit.Must(t, err)
	var rounds sync.WaitGroup
	for worker := range options.Workers {
		rounds.Go(func() {
			if verdict, err := soak.Judge(t.Context(), worker, options.Mutants[:1]); err != nil || verdict.Status != model.Killed {
				t.Errorf("got %+v, %v", verdict, err)
			}
		})
	}
	rounds.Wait()
	if soak.Close(); c.openBoxes != 0 {
		t.Errorf("%d boxes are left open", c.openBoxes)
	}
}

func TestScarceBoxesAreKeptForTheNextRun(t *testing.T) {
	c, options := newCluster(3, 1)
	kept := make(chan Box, 1)
	options.Kept = &Kept{Leave: func(box Box) { kept <- box }, Take: func(context.Context) Box {
		select {
		case box := <-kept:
			return box
		default:
			return nil
		}
	}}
	for range 2 {
		if testkit.Must(t, Run(t.Context(), options)); len(kept) != 1 || c.openBoxes != 1 {
			t.Fatalf("%d boxes are kept, of %d", len(kept), c.openBoxes)
		}
	}
}
