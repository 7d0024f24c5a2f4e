package docker

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/network"

	"mutbox/internal/fault"
	"mutbox/sandbox"
	"mutbox/sandbox/internal/layout"
)

// A containerRun holds what the containers of one run share.
type containerRun struct {
	engine *engine
	cfg    sandbox.Config
	layout *layout.Layout
	image  boxImage
	// recursive has the targets of the binds that must take the mounts below them along.
	recursive []string
	// id and serial make up the names of the containers.
	id     string
	serial atomic.Int64
}

func (e *engine) newRun(cfg sandbox.Config) *containerRun {
	cfg.Network = cmp.Or(cfg.Network, "none")
	return &containerRun{engine: e, cfg: cfg, id: strings.ToLower(rand.Text()[:10])}
}

func (e *engine) Prepare(ctx context.Context, cfg sandbox.Config) (sandbox.Launcher, error) {
	r := e.newRun(cfg)
	if err := r.prepare(ctx); err != nil {
		return sandbox.Launcher{}, cmp.Or(ctx.Err(), err)
	}
	var sweeping sync.WaitGroup
	sweeping.Go(func() { e.sweep(context.WithoutCancel(ctx)) })
	launcher := sandbox.Launcher{Start: r.start, Finish: sweeping.Wait}
	launcher.ImageEnv, _ = layout.ImageVariables(r.image.env)
	if cfg.Environment.Image != "" {
		launcher.ImageID = r.image.id
	}
	return launcher, nil
}

func (r *containerRun) prepare(ctx context.Context) error {
	for _, step := range []func(context.Context) error{r.checkEngine, r.checkNetwork, r.planMounts, r.findImage} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *containerRun) checkEngine(context.Context) error {
	e := r.engine
	if r.cfg.Environment.Image == "" && !e.info.SeesHostFiles {
		return fault.Refuse("the engine at %s does not see this machine's files, so it cannot use the host's toolchain", e.endpoint.host).
			WithHint(withoutHostFilesHint)
	}
	if len(r.cfg.Mounts) > 0 && !e.info.SeesHostFiles {
		r.cfg.Notice("the engine is not on this machine: --mount names its paths, not ours")
	}
	if _, ok := e.system.Runtimes[r.cfg.Runtime]; !ok && r.cfg.Runtime != "" {
		return fault.Refuse("the engine has no runtime %q", r.cfg.Runtime).
			WithHint("it has %s", strings.Join(slices.Sorted(maps.Keys(e.system.Runtimes)), ", "))
	}
	return r.unenforced(e.info.Unenforced...)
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

func (r *containerRun) planMounts(ctx context.Context) (err error) {
	// Docker Desktop shares the user's folders, and a remote engine does not.
	if len(r.cfg.Neighbours) > 0 && !r.engine.info.SeesHostFiles && r.engine.lacks(ctx, r.cfg.Neighbours[0].Source) {
		r.cfg.Neighbours = nil
		r.cfg.Notice("the engine does not see this machine's files, so the tests get nothing from outside the project; run from a folder that holds it all, with --cwd")
	}
	user := layout.Caller()
	if r.engine.hasSecurity("rootless") || r.engine.hasSecurity("userns") {
		user = layout.Remapped
	}
	if r.layout, err = layout.Plan(r.cfg, user); err != nil {
		return err
	}
	if r.engine.isPodman {
		closePodmansFolders(r.layout, r.cfg.Limits.Disk)
	}
	if !r.engine.info.SeesHostFiles {
		return nil
	}
	if r.dropsSELinuxLabel() {
		r.cfg.Notice("SELinux labels are off for the containers, which could not read the mounted folders otherwise")
	}
	if err := r.layout.CheckReadable(slices.Concat(r.cfg.Environment.Mounts, r.cfg.Mounts)); err != nil {
		return err
	}
	if user.Remapped {
		if r.recursive, err = r.layout.CoverMountsBelow(r.cfg.Limits.Disk); err != nil {
			return err
		}
	}
	return r.layout.CoverSpecialFiles(r.cfg)
}

// dropsSELinuxLabel reports whether containers must run unlabelled. The only other way to share a folder with them
// would relabel the user's own files.
func (r *containerRun) dropsSELinuxLabel() bool {
	return len(r.layout.Binds) > 0 && r.engine.hasSecurity("selinux")
}

func (r *containerRun) findImage(ctx context.Context) (err error) {
	if ref := r.cfg.Environment.Image; ref != "" {
		r.image, err = r.derivedImage(ctx, ref)
	} else {
		r.image, err = r.skeletonImage(ctx)
	}
	for _, volume := range slices.Sorted(maps.Keys(r.image.volumes)) {
		if r.layout.CoverVolume(volume, r.cfg.Limits.Disk) {
			r.cfg.Notice(fmt.Sprintf("the image's volume %q is empty and read-only in the sandbox, since its size could not be limited", volume))
		}
	}
	return err
}

// failure turns an error of the engine into a message with a hint. It leaves alone nil, cancellations and errors that
// are messages already.
func (e *engine) failure(action string, err error) error {
	if _, worded := errors.AsType[*fault.Error](err); worded || err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return fault.Fail("the Docker engine could not %s: %w", action, err).WithHint("`mutbox doctor` checks the engine")
}
