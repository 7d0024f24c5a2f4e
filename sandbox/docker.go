package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/network"

	"mutbox/internal/fault"
)

// sweepTimeout bounds the search for orphans, which the end of a run waits for.
const sweepTimeout = 10 * time.Second

// A containerRun has what the containers of one run share, and knows which of them still exist.
type containerRun struct {
	engine *Engine
	cfg    Config
	layout *layout
	image  boxImage
	id     string

	serial   atomic.Int64
	sweeping sync.WaitGroup
	mu       sync.Mutex
	// removers has, by container, a function that removes it once and makes later callers wait for that.
	removers map[string]func() error
}

func (e *Engine) prepareContainers(ctx context.Context, cfg Config) (*containerRun, error) {
	cfg.Network = cmp.Or(cfg.Network, "none")
	r := e.newRun(cfg)
	for _, step := range []func(context.Context) error{r.checkEngine, r.checkNetwork, r.planMounts, r.findImage} {
		if err := step(ctx); err != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
	}
	r.sweeping.Go(func() {
		limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), sweepTimeout)
		defer cancel()
		e.sweep(limited)
	})
	return r, nil
}

func (r *containerRun) checkEngine(context.Context) error {
	e := r.engine
	if r.cfg.Environment.Image == "" && !e.info.Local {
		return fault.Refuse("the engine at %s does not see this machine's files, so it cannot use the host's toolchain", e.endpoint.host).
			WithHint("pass --env build, --image with an image that has the project's dependencies, or --sandbox process for code that you trust")
	}
	if len(r.cfg.Mounts) > 0 && !e.info.Local {
		r.cfg.Notice("the engine is not on this machine: --mount names its paths, not ours")
	}
	if _, ok := e.system.Runtimes[r.cfg.Runtime]; !ok && r.cfg.Runtime != "" {
		return fault.Refuse("the engine has no runtime %q", r.cfg.Runtime).
			WithHint("it has %s", strings.Join(slices.Sorted(maps.Keys(e.system.Runtimes)), ", "))
	}
	return r.unenforced(e.info.Unenforced...)
}

// unenforced says which limits do not hold, or refuses to go on without them.
func (r *containerRun) unenforced(limits ...string) error {
	for _, limit := range limits {
		const remedy = "give the engine that cgroup controller; rootless Docker needs cgroup v2 with systemd"
		if r.cfg.Strict {
			return fault.Refuse("the engine cannot enforce the %s limit, which --untrusted needs", limit).WithHint(remedy)
		}
		r.cfg.Notice(fmt.Sprintf("the engine cannot enforce the %s limit; %s", limit, remedy))
	}
	return nil
}

func (r *containerRun) checkNetwork(ctx context.Context) error {
	if r.cfg.Network == "none" || r.cfg.Network == "host" {
		return nil
	}
	_, err := r.engine.docker.NetworkInspect(ctx, r.cfg.Network, network.InspectOptions{})
	if errdefs.IsNotFound(err) || errdefs.IsInvalidArgument(err) {
		return fault.Refuse("the engine has no network %q", r.cfg.Network).WithHint("choose none, host or one that `docker network ls` shows")
	}
	return r.engine.failure("look at the network "+r.cfg.Network, err)
}

func (r *containerRun) planMounts(context.Context) (err error) {
	user := callerAsUser()
	user.remapped = r.engine.hasSecurity("rootless") || r.engine.hasSecurity("userns")
	if r.layout, err = planLayout(r.cfg, user); err != nil {
		return err
	}
	if r.engine.isPodman {
		r.layout.closePodmansFolders(r.cfg.Limits.Disk)
	}
	if !r.engine.info.Local {
		return nil
	}
	if r.dropsSELinuxLabel() {
		r.cfg.Notice("SELinux labels are off for the containers, which could not read the mounted folders otherwise")
	}
	if err := r.layout.checkReadable(slices.Concat(r.cfg.Environment.Mounts, r.cfg.Mounts)); err != nil {
		return err
	}
	return r.layout.coverAndTell(r.cfg)
}

// dropsSELinuxLabel is the lesser evil: the other way to share a folder relabels the user's own files.
func (r *containerRun) dropsSELinuxLabel() bool {
	return len(r.layout.binds) > 0 && r.engine.hasSecurity("selinux")
}

func (r *containerRun) findImage(ctx context.Context) (err error) {
	if ref := r.cfg.Environment.Image; ref != "" {
		r.image, err = r.derivedImage(ctx, ref)
	} else {
		r.image, err = r.skeletonImage(ctx)
	}
	for _, volume := range slices.Sorted(maps.Keys(r.image.volumes)) {
		if r.layout.coverVolume(volume, r.cfg.Limits.Disk) {
			r.cfg.Notice(fmt.Sprintf("the image's volume %q is empty and read-only in the sandbox, since its size could not be limited", volume))
		}
	}
	return err
}

// removeAll removes the run's containers and waits for the sweep.
func (r *containerRun) removeAll() error {
	r.mu.Lock()
	ids := slices.Collect(maps.Keys(r.removers))
	r.mu.Unlock()
	defer r.sweeping.Wait()
	return inParallel(ids, r.remove)
}

// failure words an error of the engine's. It keeps nil, cancellations and errors that are worded already.
func (e *Engine) failure(action string, err error) error {
	if _, worded := errors.AsType[*fault.Error](err); worded || err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return fault.Fail("the Docker engine could not %s: %w", action, err).WithHint("`mutbox doctor` checks the engine")
}
