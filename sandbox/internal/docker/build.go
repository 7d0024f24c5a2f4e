package docker

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/pkg/stdcopy"
	"github.com/docker/go-units"

	"mutbox/images"
	"mutbox/internal/fault"
	"mutbox/sandbox"
)

const (
	// maxInstalledBytes bounds what an installation writes. No engine has a portable quota, so it is looked at now and then.
	maxInstalledBytes = 20 << 30
	sizeCheckEvery    = 10 * time.Second
	// baseLabel holds the ID of an environment's base image.
	baseLabel = "mutbox.base"
)

func (e *engine) Environment(ctx context.Context, b sandbox.Build) (string, error) {
	tag := environmentRepository + ":" + b.Recipe.Digest()
	base, err := e.docker.ImageInspect(ctx, b.Recipe.Base)
	pulls := errdefs.IsNotFound(err)
	if err != nil && !pulls {
		return "", e.failure("look at the image "+b.Recipe.Base, err)
	}
	if built, err := e.docker.ImageInspect(ctx, tag); err == nil && built.Config != nil && (pulls || built.Config.Labels[baseLabel] == base.ID) {
		return tag, nil
	}
	r := e.newRun(sandbox.Config{Network: b.Network, Strict: b.Strict, Notice: func(string) {}})
	if err := cmp.Or(r.unenforced(e.info.Unenforced...), r.checkNetwork(ctx)); err != nil {
		return "", err
	}
	log, err := b.Begin(pulls)
	if err != nil {
		return "", err
	}
	if pulls {
		if base, err = e.pull(ctx, b.Recipe.Base, log); err != nil {
			return "", cmp.Or(ctx.Err(), err)
		}
	}
	if err := r.install(ctx, b, base, tag, log); err != nil {
		return "", cmp.Or(ctx.Err(), e.failure("build the environment", err))
	}
	e.trimEnvironments(ctx, b.Owner)
	return tag, nil
}

// install runs the recipe in a container, and commits that as an image. A Dockerfile build would have no limits, and
// would keep its arguments in the image's history.
func (r *containerRun) install(ctx context.Context, b sandbox.Build, base image.InspectResponse, tag string, log io.Writer) (err error) {
	docker, limits := r.engine.docker, b.Limits.WithDefaults()
	var inherited boxImage
	if base.Config != nil {
		inherited.env = base.Config.Env
	}
	id, warnings, err := r.create(ctx, &container.Config{
		Image: base.ID, User: fmt.Sprintf("%d:%[1]d", images.InstallUser), WorkingDir: "/",
		// The container enforces the timeout itself, since mutbox may be killed.
		Entrypoint: []string{"timeout", fmt.Sprint(int(b.Timeout.Seconds()) + 1)}, Cmd: b.Recipe.Command(),
		Env:         append(slices.Clone(b.Recipe.Env), "PATH="+strings.Join(append(slices.Clone(b.Recipe.Bins), inherited.searchPath()), ":")),
		Healthcheck: &container.HealthConfig{Test: []string{"NONE"}}, AttachStdout: true, AttachStderr: true,
	}, &container.HostConfig{
		NetworkMode: container.NetworkMode(b.Network), Runtime: b.Runtime, LogConfig: container.LogConfig{Type: "none"},
		CapDrop: []string{"ALL"}, SecurityOpt: r.engine.securityOptions(),
		Resources: container.Resources{Memory: limits.Memory, MemorySwap: limits.Memory, PidsLimit: new(int64(limits.Pids))},
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.remove(ctx, id)) }()
	if err := r.unenforced(warnedLimits(warnings)...); err != nil {
		return err
	}
	archive, err := b.Recipe.Archive(b.Access)
	if err != nil {
		return err
	}
	if err := docker.CopyToContainer(ctx, id, "/", bytes.NewReader(archive), container.CopyToContainerOptions{}); err != nil {
		return err
	}
	limited, cancel := context.WithTimeoutCause(ctx, b.Timeout, fault.Refuse("%w: it took more than the --baseline-timeout of %v", sandbox.ErrInstall, b.Timeout))
	defer cancel()
	if err := r.runToEnd(limited, id, log); err != nil {
		return err
	}
	return r.commit(ctx, id, tag, map[string]string{imageLabel: "environment", baseLabel: base.ID, environmentLabel: tag, projectLabel: b.Owner})
}

func (r *containerRun) runToEnd(ctx context.Context, id string, log io.Writer) error {
	docker := r.engine.docker
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	attached, err := docker.ContainerAttach(ctx, id, container.AttachOptions{Stream: true, Stdout: true, Stderr: true})
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, attached.Close)
	if err := docker.ContainerStart(ctx, id, container.StartOptions{}); err != nil {
		return err
	}
	go r.watchSize(ctx, id, cancel)
	_, _ = stdcopy.StdCopy(log, log, attached.Reader) // the status says how it went
	ended, failed := docker.ContainerWait(ctx, id, container.WaitConditionNotRunning)
	select {
	case err = <-failed:
	case end := <-ended:
		const killed = 128 + 9
		if end.StatusCode == killed {
			err = fault.Refuse("%w: it was killed, perhaps at the limit of --memory", sandbox.ErrInstall)
		} else if end.StatusCode != 0 {
			err = fault.Refuse("%w with status %d", sandbox.ErrInstall, end.StatusCode)
		}
	}
	return cmp.Or(context.Cause(ctx), err)
}

func (r *containerRun) watchSize(ctx context.Context, id string, stop context.CancelCauseFunc) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(sizeCheckEvery):
		}
		if found, _, err := r.engine.docker.ContainerInspectWithRaw(ctx, id, true); err == nil && found.SizeRw != nil && *found.SizeRw > maxInstalledBytes {
			stop(fault.Refuse("%w: it wrote more than %s", sandbox.ErrInstall, units.BytesSize(maxInstalledBytes)))
		}
	}
}

// commit gives the labels as changes, which Podman takes too. It also needs a Config, though an empty one.
func (r *containerRun) commit(ctx context.Context, id, tag string, labels map[string]string) error {
	changes := []string{fmt.Sprintf(`LABEL %s="" %s=""`, runLabel, ownerLabel)}
	for name, value := range labels {
		changes = append(changes, fmt.Sprintf("LABEL %s=%s", name, value))
	}
	_, err := r.engine.docker.ContainerCommit(ctx, id, container.CommitOptions{Reference: tag, Changes: changes, Config: &container.Config{}})
	return err
}
