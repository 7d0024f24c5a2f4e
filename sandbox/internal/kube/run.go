package kube

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	"k8s.io/apimachinery/pkg/types"

	"mutbox/internal/fault"
	"mutbox/sandbox"
)

// The values of --network.
const (
	noNetwork      = "none"
	clusterNetwork = "cluster"
)

// A run holds what the pods of one sandbox share.
type run struct {
	*cluster
	cfg sandbox.Config
	// id and serial make up the names of the Jobs.
	id      string
	serial  atomic.Int64
	uploads *semaphore.Weighted
	// proven says that a pod has started, and has no network if it should have none.
	proven atomic.Bool
	// opened says that a pod has taken the project.
	opened atomic.Bool
	// guard is nil if the tests have a network.
	guard *guard
	// first is the pod that was started to look at the image, until it becomes a box.
	first atomic.Pointer[node]
	// imageID is the first pod's, and searchPath is the image's PATH.
	imageID, searchPath string
	// stop ends the work in the background.
	stop       context.CancelFunc
	background sync.WaitGroup

	mu        sync.Mutex
	placement placement
	jobs      map[string]*job
	// running has the pods whose tests run, those of deleted Jobs too.
	running     map[types.UID]bool
	leastEffort time.Duration
	enquired    time.Time
	noticed     map[string]bool
}

func (c *cluster) newRun(cfg sandbox.Config) *run {
	cfg.Network = cmp.Or(cfg.Network, noNetwork)
	return &run{
		cluster: c, cfg: cfg, id: strings.ToLower(rand.Text()[:10]), uploads: semaphore.NewWeighted(uploadsAtOnce),
		placement: placement{image: cfg.Environment.Image}, jobs: map[string]*job{}, running: map[types.UID]bool{}, noticed: map[string]bool{},
	}
}

// Prepare starts the first pod, because only a pod can tell what the image holds.
func (c *cluster) Prepare(ctx context.Context, cfg sandbox.Config) (sandbox.Launcher, error) {
	r := c.newRun(cfg)
	if err := r.check(); err != nil {
		return sandbox.Launcher{}, err
	}
	first, err := r.begin(ctx)
	if err != nil {
		r.finish()
		return sandbox.Launcher{}, cmp.Or(ctx.Err(), err)
	}
	launcher := sandbox.Launcher{Start: r.start, Finish: r.finish, ImageID: strings.Join([]string{r.imageID, first.architecture, r.runtimeClass()}, " ")}
	launcher.ImageEnv, r.searchPath = imageVariables(first.greeting.Env)
	return launcher, nil
}

func (r *run) check() error {
	switch {
	case r.cfg.Strict:
		return fault.Refuse("a pod has no hard limit on processes, which --untrusted needs").WithHint("pass --sandbox docker")
	case r.cfg.Network != noNetwork && r.cfg.Network != clusterNetwork:
		return fault.Refuse("pods cannot have the network %q", r.cfg.Network).WithHint("choose %s or %s", noNetwork, clusterNetwork)
	case len(r.cfg.Mounts) > 0:
		return fault.Refuse("--mount cannot show this machine's files to a pod").WithHint("put them in the project or in the image")
	case len(r.cfg.Neighbours) > 0:
		r.cfg.Notice("pods get nothing from outside the project; run from a folder that holds it all, with --cwd")
	}
	return nil
}

func (r *run) begin(ctx context.Context) (*node, error) {
	var lasting context.Context
	lasting, r.stop = context.WithCancel(context.WithoutCancel(ctx))
	release := context.AfterFunc(ctx, r.stop)
	changes, err := r.openWatch(lasting)
	if release(); err != nil {
		return nil, failure("watch pods", err)
	}
	r.background.Go(func() { r.keepWatching(lasting, changes) })
	r.background.Go(func() { r.keepRenewing(lasting) })
	if r.cfg.Network == noNetwork {
		r.guard = newGuard(r)
		if err := r.guard.raise(ctx); err != nil {
			return nil, err
		}
		r.background.Go(func() { r.guard.watchAnchor(lasting) })
	}
	first, err := insist(ctx, r, r.connect)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	r.imageID = first.imageID()
	r.placement = placement{image: pinned(r.cfg.Environment.Image, r.imageID), architecture: first.architecture}
	r.mu.Unlock()
	r.first.Store(first)
	r.proven.Store(true)
	return first, nil
}

// connect starts a pod that is fit to get the project.
func (r *run) connect(ctx context.Context) (n *node, err error) {
	if r.guard != nil {
		if err := r.guard.checkStands(); err != nil {
			return nil, err
		}
	}
	// A lost witness is replaced first, or the pods that wait for it could take all the room.
	if r.guard != nil && r.proven.Load() {
		if _, err := r.guard.findWitness(ctx); err != nil {
			return nil, err
		}
	}
	err = r.launch(ctx, boxRole, func(pod started) (err error) {
		if err := r.await(pod.job, testsContainer); err != nil {
			return err
		}
		if n, err = r.connectTo(pod); err != nil {
			return err
		}
		if r.proven.Load() && !sameImage(n.imageID(), r.imageID) {
			return &obstacle{what: "has another image of that name", why: n.imageID(), hint: "name the image by its digest"}
		}
		if r.guard != nil {
			return r.guard.prove(ctx, pod.job)
		}
		return nil
	})
	return n, err
}

func (r *run) start(ctx context.Context) (*sandbox.Box, error) {
	return insist(ctx, r, func(ctx context.Context) (box *sandbox.Box, err error) {
		n := r.first.Swap(nil)
		if n == nil {
			if n, err = r.connect(ctx); err != nil {
				return nil, err
			}
		}
		remove := func() error { return r.removeJob(ctx, n.job) }
		err = r.uploading(ctx, func() (err error) {
			box, err = sandbox.OpenBox(ctx, r.cfg, setupOf(r.cfg, r.searchPath), n, n, remove)
			return err
		})
		if err != nil {
			_ = remove()
			if !r.opened.Load() && ctx.Err() == nil && !errors.Is(err, sandbox.ErrTakenAway) {
				err = hopeless{failure("give a pod the project", err)}
			}
			return nil, err
		}
		r.opened.Store(true)
		box.Node = n
		return box, nil
	})
}

func (r *run) finish() {
	ctx := context.Background()
	if r.guard != nil {
		r.guard.stop()
	}
	var removing errgroup.Group
	for _, j := range r.openJobs() {
		if r.guard == nil || j != r.guard.anchor {
			removing.Go(func() error { return r.removeJob(ctx, j) })
		}
	}
	err := removing.Wait()
	if r.guard != nil {
		err = errors.Join(err, r.guard.lower(ctx))
	}
	if err != nil {
		r.cfg.Notice("what is left in the cluster will remove itself within minutes: " + err.Error())
	}
	r.stop()
	r.background.Wait()
}

// noticeOnce gives one notice of each kind, since the cluster words them anew for each pod.
func (r *run) noticeOnce(kind, text string) {
	r.mu.Lock()
	given := r.noticed[kind]
	r.noticed[kind] = true
	r.mu.Unlock()
	if !given {
		r.cfg.Notice(text)
	}
}
