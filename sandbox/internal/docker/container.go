package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/mount"
	"github.com/docker/docker/pkg/stdcopy"

	"mutbox/sandbox"
	"mutbox/sandbox/internal/layout"
	"mutbox/sandbox/internal/wire"
)

// callTimeout bounds the calls that go on after the run is cancelled.
const callTimeout = time.Minute

func (r *containerRun) start(ctx context.Context) (*sandbox.Box, error) {
	id, warnings, err := r.create(ctx, r.containerConfig(), r.hostConfig())
	if err != nil {
		return nil, r.engine.failure("create a container", cmp.Or(ctx.Err(), r.engine.explainUnseen(err, r.layout.Mounts())))
	}
	box, err := r.open(ctx, id)
	if err == nil {
		if err = r.unenforced(r.droppedLimits(warnings, box)...); err == nil {
			return box, nil
		}
		_ = box.Close()
	}
	return nil, errors.Join(cmp.Or(ctx.Err(), err), r.remove(ctx, id))
}

// open attaches before it starts the container, so that no output is lost.
func (r *containerRun) open(ctx context.Context, id string) (*sandbox.Box, error) {
	docker := r.engine.docker
	attached, err := docker.ContainerAttach(ctx, id, container.AttachOptions{Stream: true, Stdin: true, Stdout: true, Stderr: true})
	if err != nil {
		return nil, r.engine.failure("attach to a container", err)
	}
	if err := docker.ContainerStart(ctx, id, container.StartOptions{}); err != nil {
		attached.Close()
		return nil, r.engine.failure("start a container", err)
	}
	output := supervisorOutput(attached.Reader)
	return sandbox.OpenBox(ctx, r.cfg, r.layout.Setup(r.image.searchPath()), output, attached.Conn, func() error {
		// The engine holds a removal back while output waits to be read.
		attached.Close()
		_ = output.Close()
		return r.remove(ctx, id)
	})
}

// containerConfig overrides all that an image could bring along.
func (r *containerRun) containerConfig() *container.Config {
	return &container.Config{
		Image: r.image.id, Entrypoint: []string{layout.Supervisor}, Cmd: []string{}, WorkingDir: "/",
		User: r.layout.User.String(), Hostname: "localhost", StopSignal: "SIGKILL",
		Healthcheck: &container.HealthConfig{Test: []string{"NONE"}},
		// StdinOnce closes the input when we die. The supervisor then exits, and AutoRemove does the rest.
		OpenStdin: true, StdinOnce: true, AttachStdin: true, AttachStdout: true, AttachStderr: true,
	}
}

func (r *containerRun) hostConfig() *container.HostConfig {
	memory := layout.HeldMemory(r.cfg)
	host := &container.HostConfig{
		AutoRemove: true, ReadonlyRootfs: true, Init: new(false), Runtime: r.cfg.Runtime,
		CapDrop: []string{"ALL"}, SecurityOpt: r.engine.securityOptions(),
		NetworkMode: container.NetworkMode(r.cfg.Network), IpcMode: container.IPCModePrivate,
		LogConfig: container.LogConfig{Type: "none"},
		Tmpfs:     maps.Clone(r.layout.Tmpfs),
		Resources: container.Resources{
			Memory: memory, MemorySwap: memory, PidsLimit: new(int64(r.cfg.Limits.Pids + wire.SupervisorThreads)),
			Ulimits: []*container.Ulimit{{Name: "core"}},
		},
	}
	for _, m := range r.layout.Mounts() {
		host.Mounts = append(host.Mounts, mount.Mount{
			Type: mount.TypeBind, Source: m.Source, Target: m.Target, ReadOnly: !m.Writable,
			// Older engines would leave the file systems below a read-only bind writable.
			BindOptions: &mount.BindOptions{NonRecursive: !slices.Contains(r.recursive, m.Target)},
		})
	}
	if r.cfg.Network != "host" {
		// A port in TIME_WAIT would fail the next job's test.
		host.Sysctls = map[string]string{"net.ipv4.tcp_max_tw_buckets": "0"}
	}
	if r.engine.isPodman {
		fitToPodman(host)
	}
	if r.dropsSELinuxLabel() {
		host.SecurityOpt = append(host.SecurityOpt, "label=disable")
	}
	return host
}

// create makes a labelled container. Cancelling ctx does not interrupt it, because the engine would finish the call
// anyway and leave a container that nobody knows of.
func (r *containerRun) create(ctx context.Context, config *container.Config, host *container.HostConfig) (id string, warnings []string, err error) {
	if err := ctx.Err(); err != nil {
		return "", nil, err
	}
	limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
	defer cancel()
	config.Labels = map[string]string{runLabel: r.id, ownerLabel: ownerOf(os.Getpid())}
	name := namePrefix(r.id) + strconv.FormatInt(r.serial.Add(1), 10)
	created, err := r.engine.docker.ContainerCreate(limited, config, host, nil, nil, name)
	if err != nil {
		// Only the answer may have been lost. What cannot be removed now, the next run sweeps.
		_ = r.engine.removeContainer(limited, name)
		return "", nil, err
	}
	return created.ID, created.Warnings, nil
}

// remove removes one of the run's containers, even after ctx is cancelled.
func (r *containerRun) remove(ctx context.Context, id string) error {
	return r.engine.removeContainer(context.WithoutCancel(ctx), id)
}

// removeContainer returns when the container is gone, whoever removed it.
func (e *engine) removeContainer(ctx context.Context, id string) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	for {
		err := e.docker.ContainerRemove(ctx, id, container.RemoveOptions{Force: true, RemoveVolumes: true})
		if errdefs.IsNotFound(err) {
			return nil
		}
		if !errdefs.IsConflict(err) {
			return e.failure(fmt.Sprintf("remove the container %.12s", id), err)
		}
		// AutoRemove is removing it. Waiting for the "removed" condition can miss the moment, and then never ends.
		time.Sleep(5 * time.Millisecond)
	}
}

// supervisorOutput returns a container's standard output. If the supervisor crashes, reading fails with what it printed.
func supervisorOutput(multiplexed io.Reader) *io.PipeReader {
	reader, writer := io.Pipe()
	go func() {
		var stderr wire.LastWords
		_, err := stdcopy.StdCopy(writer, &stderr, multiplexed)
		if text := stderr.String(); text != "" {
			err = fmt.Errorf("its supervisor ended, saying %q", text)
		}
		writer.CloseWithError(err)
	}()
	return reader
}
